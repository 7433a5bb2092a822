"""Pattern files, and what the programs refuse."""

import numpy as np
import pytest

import pdptool_py as pdp

TIMED = """first
  hard   cue    0 2    1 0
  soft   answer 0 1    0.5 0 -0.5
  target answer 1.5 1  0 1 1
end
empty
end
"""


@pytest.fixture
def timed():
    net = pdp.Network("rbp", seed=1)
    net.add_pool("cue", 2, "input")
    net.add_pool("answer", 3, "output", unames=["yes", "hard", "no"])
    net.connect("cue", "answer")
    return net


def load(net, folder, text):
    (folder / "given.pat").write_bytes(text.encode())
    return net.loadpattern(folder / "given.pat")


@pytest.mark.parametrize(
    "text",
    [
        TIMED,
        "\ufeff% title\r\n\r\n" + TIMED.replace("\n", "\r\n").replace("   ", ",\t"),
        TIMED.replace("hard   cue", "HARD Cue").replace("end", "End"),
        TIMED.replace("0 1 1\nend", "\n . +\n+ end").replace("empty\n", "empty "),
        TIMED.replace("0 1 1", "no Hard"),
    ],
)
def test_timed_patterns_as_users_type_them(timed, tmp_path, text):
    patterns = load(timed, tmp_path, text)
    events = [
        [(*e[:4], e.values.tolist()) for e in each] for each in patterns.events.in_patterns([0, 1])
    ]
    assert patterns.names == ("first", "empty")
    assert events == [
        [
            ("hard", "cue", 0, 2, [1, 0]),
            ("soft", "answer", 0, 1, [0.5, 0, -0.5]),
            ("target", "answer", 1.5, 1, [0, 1, 1]),
        ],
        [],
    ]
    target = timed.test(patterns["first"]).target
    assert np.flatnonzero(~np.isnan(target[:, 0])).tolist() == [6, 7, 8, 9]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("first\n", "my own patterns\nfirst\n", "line 1: a pattern starts with its name"),
        ("cue   ", "clue  ", "line 2: there is no pool 'clue'. Did you mean 'cue'"),
        ("1 0\n", "1 0 1\n", "line 2: pool 'cue' needs 2 values, not 3"),
        ("1 0\n", "1 o\n", "line 2: 'o' is not a number"),
        ("0 2 ", "-1 2 ", "line 2: An event's start must be"),
        ("0 2 ", "0 long ", "line 2: An event's duration must be"),
        ("0.5 0", "NaN 0", "line 3: A soft event cannot have NaN"),
        ("0 1 1", "maybe", "line 4: There is no unit 'maybe'"),
        ("end\nempty", "empty", "line 5: .* a pattern finishes with 'end'"),
        ("empty\nend", "empty", "line 6: pattern 'empty' has no 'end'"),
        ("hard ", "target ", "Nothing projects to pool 'cue'"),
        (TIMED, "% nothing\n", "no patterns"),
    ],
)
def test_faults_in_timed_patterns(timed, tmp_path, old, new, message):
    with pytest.raises(pdp.FileError, match=message):
        load(timed, tmp_path, TIMED.replace(old, new))
    assert not timed.patterns


def test_an_event_that_covers_no_tick_is_refused(timed, tmp_path):
    load(timed, tmp_path, TIMED)
    timed.train(1)
    timed.settrainopts(nintervals=1)
    with pytest.raises(pdp.PatternError, match=r"'first', the target event that starts at 1\.5"):
        timed.train(1)
    with pytest.raises(pdp.PatternError, match="Raise nintervals"):
        timed.test()
    assert timed.epochno == 1


def test_unit_patterns(tmp_path):
    net = pdp.example("cube")
    text = f"% two ways\r\nnamed  LFUL 1, right.Rbll -\r\nlisted + {'0 ' * 13} -1 .\r\nnone\r\n"
    patterns = load(net, tmp_path, text)
    expected = np.eye(16)[0] - np.eye(16)[14]
    assert patterns.inputs.tolist() == [expected.tolist()] * 2 + [[0] * 16]
    net.test(range=1)
    assert (net.cpname, net.pool["left"].extinput[0]) == ("named", 1)
    with pytest.raises(pdp.OptionError, match="patterns would replace this input"):
        net.setinput(Lful=1)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("a Ken", "pairs of a unit and its input"),
        ("a 1 0 0 1", "each of the 68 units"),
        ("a Kenn 1", "Did you mean 'Ken'"),
        ("a Ken 1 name.Ken 2", "given twice"),
        ("a Ken inf", "must be a number"),
        ("a " + "nan " * 68, "cannot be NaN"),
    ],
)
def test_faults_in_unit_patterns(tmp_path, line, message):
    with pytest.raises(pdp.FileError, match=f"line 2: .*{message}"):
        load(pdp.example("jets"), tmp_path, f"fine Ken 1\n{line}\n")


def test_a_title_is_not_taken_for_a_pattern_with_no_input(tmp_path):
    with pytest.raises(pdp.FileError, match="line 1: 'Probes' could be a title"):
        load(pdp.example("jets"), tmp_path, "Probes\nken Ken 1\n")


def test_a_name_in_two_pools_needs_its_pool():
    net = pdp.Network("iac")
    net.add_pool("first", 2, unames=["a", "A"])
    net.add_pool("second", 1, unames=["a"])
    with pytest.raises(pdp.PatternError, match=r"Write first\.a or second\.a"):
        net.setinput("a", 1)
    net.setinput("A", 2, "second.a", 3)
    assert [pool.extinput.tolist() for pool in net.pool[1:]] == [[0, 2], [3]]


@pytest.mark.parametrize(
    ("name", "command", "message"),
    [
        ("xor", lambda _: pdp.Network("tdbp"), "temporal-difference program, is not supported"),
        ("xor", lambda net: net.setinput("a", 1), "bp has no external input"),
        ("gsm", lambda net: net.runprocess(granularity="cycle"), "granularity cannot be 'cycle'"),
        ("xor", lambda net: net.test(pdp.Patterns.from_events([[]])), "are for rbp"),
        ("jets", lambda net: net.train(), "iac does not learn"),
        ("jets", lambda net: net.settrainopts(lrate=1), "with settestopts"),
        ("jets", lambda net: net.runprocess(nepochs=3), "ncycles"),
        ("jets", lambda net: net.loadpattern([{}], usefor="train"), "does not learn"),
        ("jets", lambda net: net.test(["Ken"]), "is a dictionary"),
        ("jets", lambda net: net.test(pdp.Patterns([[1, 0]])), "takes 68 inputs"),
        ("jets", lambda net: net.setinput("Ken"), "in pairs"),
        ("jets", lambda net: (net.settestopts(rest=-1), net.test()), "between min and max"),
        ("jets", lambda net: net.connect("age", "gang", "linked"), "no linked projections"),
        ("jets", lambda net: (net.add_pool("vast", 10**6), net.test()), "GB of memory"),
        ("cube", lambda net: net.settestopts(annealsched=[[5, 1], [2, 1]]), "times rising"),
        ("cube", lambda net: net.settestopts(annealsched=[0, 1, 2]), "rows of a time"),
        ("cube", lambda net: net.settestopts(annealsched="hot"), "rows of a time"),
        ("rule78", lambda net: net.add_pool("hidden", 2, "hidden"), "type cannot be 'hidden'"),
        ("rule78", lambda net: net.connect("output", "output"), "from input pools"),
        ("rule78", lambda net: net.test(pdp.Patterns([[1] * 8], [[np.nan] * 8])), "don't-care"),
        ("rule78", lambda net: (net.settrainopts(actfunction="linear"), net.train()), "diverged"),
        ("jets_cl", lambda net: net.connect("bias", "output"), "just one projection"),
        ("jets_cl", lambda net: net.test(pdp.Patterns([[-1] * 14])), "negative"),
        ("jets_cl", lambda net: net.settrainopts(lrate=2), "from 0 to 1"),
        ("semantic", lambda net: net.connect("name", "name", "copyback"), "no copyback"),
        ("semantic", lambda net: net.test(pdp.Patterns([[1]], [[1]])), "from_events"),
        ("semantic", lambda net: net.test([[("hard", "name", 0, 1, [1])]]), "has 1 values"),
        ("semantic", lambda net: net.test([[("hard", "bias", 0, 1, [1])]]), "no pool 'bias'"),
        ("semantic", lambda net: net.test([("hard", "name", 0, 1, [1])]), "An event is"),
    ],
)
def test_refusals(name, command, message):
    with pytest.raises(pdp.PDPError, match=message):
        command(pdp.example(name))


def test_a_program_has_only_its_own_quantities():
    net = pdp.example("jets")
    assert not (hasattr(net, "tss") or hasattr(net.test(), "pss") or hasattr(net.pool[1], "delta"))
    assert list(pdp.example("rule78").train(1).keys()) == ["epoch", "tss"]
