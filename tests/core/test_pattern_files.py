"""Pattern files as people and spreadsheets write them: read rightly, or refused with the cause."""

import tracemalloc
from pathlib import Path

import numpy as np
import pytest

import pdptool_py as pdp

NAN = np.nan
TABLE = [[0, 0.5, 0], [0.25, 1, 1], [1, 0, 1]]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def load(net, text):
    Path("a.pat").write_bytes(text if isinstance(text, bytes) else text.encode())
    return net.loadpattern("a.pat", usefor="test")


def rows(patterns):
    return np.hstack([patterns.inputs, patterns.targets])


def spelled(patterns):
    return [
        " ".join(patterns.labels[at] for at in (each.symbols.inputs[0], *each.symbols.targets))
        for each in patterns
    ]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("a\t0\t0,5\t0\nb\t0,25\t1\t1\nc\t1\t0\t1\n", "a b c"),
        ("sep=;\nMy data\n\nname;x;y;z\na;0;0,5;0\nb;0,25;1;1\nc;1;0;1\n", "a b c"),
        ('a,0,"0,5",0\nb,"0,25",1,1\nc,1,0,1\n', "a b c"),
        ("a 0,.5 0\nb .25,1 1\nc 1,0 1\n", "a b c"),
        ("a,0,.5,,0,\nb,.25,1,,1,\n,,,,,\nc,1,0,,1,\n", "a b c"),
        ("name,0,1,2\na,0,.5,0\nb,.25,1,1\nc,1,0,1\n", "a b c"),
        (",0,1,0\n0,0,.5,0\n1,.25,1,1\n2,1,0,1\n", "0 1 2"),
        ("0,1,2\n0,.5,0\n.25,1,1\n1,0,1\n", "p1 p2 p3"),
        ("# x y z\n0 .5 0\n.25 1 1\n1 0 1", "p1 p2 p3"),
        ("z,y,x\n0,.5,0\n1,1,.25\n1,0,1\n", "p1 p2 p3"),
        ("a 0 .5 0 # one\n#x 1 1 1\n // y 1 1 1\nb .25 1 1 // two\nc 1 0 1\r\n\x1a", "a b c"),
        (b"% caf\xe9\na 0 .5 0 # \x93\nb .25 1 1\nc 1 0 1\n\x1a\n", "a b c"),
        ('"a_% ""1""" 0 .5 0\n\'b_c d\' .25 1 1\n"#c" 1 0 1\n', 'a_%_"1" b_c_d #c'),
        ("big dog,0,.5,0\nb,.25,1,1\nold cat\t1\t0\t1\n", "big_dog b old_cat"),
    ],
)
def test_one_table_in_many_forms(text, names):
    patterns = load(pdp.bp(["x", "y"], 2, ["z"]), text)
    assert rows(patterns).tolist() == TABLE
    assert [name.replace(" ", "_") for name in patterns.names] == names.split()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,0,,1\nb,1,1,0\n", "Line 1 has an empty cell"),
        ("0 0 0\n0 1 1\n1 0\n1 1 0\n", "line 3: this row has 2 values"),
        ("0,0,0\n0,1,1\n#N/A,0,1\n1,1,0\n", "line 3: '#N/A' is not a number"),
        ("0 0 0 1\n0 1 1 0\n1 0 1 0\n", "line 1: the first column looks like values"),
        ("0,.25,\n.5,1,\n1,0,\n1,1,\n", "line 1: .* each row has 2 values"),
        ("a 0 1 0\nb 1 0 1\nTotal 1 1 1\n", "line 3: this row is the total"),
        ("1 0 0\n2 0 1\n3 1 0\n", "line 1: the first column numbers the rows"),
        ("a 1 2 3\nb 2 2 4\n", "line 1: this could be a pattern, or column numbers"),
        (b"a 0 0 0\ncaf\xe9 0 1 1\n", "line 2: this is not UTF-8"),
        ("a 0 0 0\n".encode("utf-16"), "line 1: this is not UTF-8"),
        ("a 0 0 0\nb\0 0 1 1\n", "line 2: .* control character"),
        ("the dog runs\nthe cat sleeps\n", "line 1: there are no numbers here"),
        ("a frequency=-1 0 0 0\n", "line 1: .* 0 or more, not '-1'"),
        ("a 0\nfrequency=2 0 0\n", "line 2: a frequency goes straight after"),
        ("name,frequency,x,y,z\na,2,0,0,0\nb,,0,1,1\n", "line 3: with a frequency column"),
    ],
)
def test_unclear_tables_are_refused(text, cause):
    with pytest.raises(pdp.FileError, match=cause):
        load(pdp.bp(2, 2, 1), text)


def test_empty_targets_in_a_sequence_are_dont_care():
    patterns = load(pdp.srn(3, 2, 3), "s1,1,0,0,,,\n,0,1,0,,,\n,0,0,1,1,0,0,end\n")
    expected = [[1, 0, 0, NAN, NAN, NAN], [0, 1, 0, NAN, NAN, NAN], [0, 0, 1, 1, 0, 0]]
    np.testing.assert_array_equal(rows(patterns), expected)
    spaced = load(pdp.srn(2, 2, 1), "s1,1,0,,1,\n,0,1,,0,end\ns2,1,1,,0,end,,\n")
    assert rows(spaced).tolist() == [[1, 0, 1], [0, 1, 0], [1, 1, 0]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("s1\t0,1\t0,9\t0,1\t0,9\t0,1\t0,1\tend\n", "line 1: '0,1' could be two numbers"),
        ("s1,1,,,,1,\n,,1,,,,1\n,,,1,1,,,end\n", "line 1: it is not clear what the empty cells"),
        ("SeqLocal a b c\ns1 a b\nc a b\n", "line 3: 'c' is a label, in a name's place"),
    ],
)
def test_unclear_sequences_are_refused(text, cause):
    with pytest.raises(pdp.FileError, match=cause):
        load(pdp.srn(3, 2, 3), text)


@pytest.mark.parametrize(
    ("labels", "text", "expected"),
    [
        (3, "SeqLocal a b c\ns1 a b\n   c a\n#s2 a a\n# s3 a a\ns4 b a\n", ["a b c a", "b a"]),
        (3, "SeqLocal,a,b,c\ns1,a,b,\n,c,a,\n", ["a b c a"]),
        (3, 'SeqLocal a ; "b c"\n"a" a ; "b c"\n', ["a ; b c"]),
        ("a b c", "SeqLocal C b A\ns1 a b c\n", ["a b c"]),
        ("a b c", "SeqLocal c a\ns1 a c\n", ["a c"]),
        ("a b c", "ABC\n% none\n#AA\ncb\n", ["a b c", "c b"]),
        ("0 1", "0110\n10\n11\n00\n101\n", ["0 1 1 0", "1 0", "1 1", "0 0", "1 0 1"]),
        ("dog runs . ,", "Dog runs , dog .\n\ndog runs % two\n", ["dog runs , dog .", "dog runs"]),
    ],
)
def test_symbol_files(labels, text, expected):
    net = pdp.srn(labels, 2)
    patterns = load(net, text)
    assert spelled(patterns) == expected
    assert patterns.labels == net.pool["input"].unames


def test_plain_text_blames_the_line_of_an_unknown_word():
    with pytest.raises(pdp.FileError, match=r"line 3: 'dogg' is no unit's name.*mean 'dog'"):
        load(pdp.srn("dog runs", 2), "dog runs\ndog runs\ndogg runs\n")


def test_a_test_file_is_matched_to_the_training_files_labels():
    net = pdp.srn(3, 5, seed=1)
    Path("train.pat").write_text("SeqLocal a b c\ns1 a b c a b c\n")
    net.loadpattern("train.pat")
    net.train(50)
    expected = net.test().tss
    load(net, "SeqLocal c b A\ns1 a b c a b c\n")
    assert net.test().tss == expected
    with pytest.raises(pdp.FileError, match="'d' is not a label"):
        load(net, "SeqLocal c b d\ns1 b c\n")


@pytest.mark.parametrize(
    "text",
    [
        "a frequency=2.5 1 0 0 1\nb 0 1 1 0\n",
        "a Frequency=2.5\n 1 0 0 1\nend\nb 0 1 1 0 end\n",
        "name,Frequency,i,j,k,l\na,2.5,1,0,0,1\nb,1,0,1,1,0\n",
        "i,j,k,l,frequency\n1,0,0,1,2.5\n0,1,1,0,1\n",
        ",i,j,k,l,frequency\n0,1,0,0,1,2.5\n1,0,1,1,0,1\n",
        "SeqLocal x y\na frequency=2.5 x y\nb y x\n",
        "frequency=2.5 xy\nyx\n",
    ],
)
def test_frequencies_in_files(text):
    patterns = load(pdp.bp("xy", 2, "xy"), text)
    assert patterns.frequency.tolist() == [2.5, 1]
    assert rows(patterns).tolist() == [[1, 0, 0, 1], [0, 1, 1, 0]]


def test_comments_and_decimal_commas_in_the_other_programs_files():
    patterns = load(pdp.example("jets"), "ken\tKen\t0,5\r\n#art Art 1\r\n\x1a")
    assert patterns.names == ("ken",) and patterns.inputs.sum() == 0.5


def test_a_small_file_takes_little_memory():
    net = pdp.bp(2, 2, 1)
    tracemalloc.start()
    load(net, "a 0 0 0\n")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**7
