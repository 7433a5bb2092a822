"""Scripts drive the network as Python does."""

import numpy as np
from numpy.testing import assert_array_equal

import pdptool_py as pdp


def test_exercise_matches_the_same_steps_in_python(run, capsys):
    made = run("""
rng(4); gsm
for k = 1:3
    runprocess('process','train','granularity','epoch','count',1,'fastrun',1);
    runprocess('Process', 'test');
    errors(k) = net.tss;
    acts(k, :) = net.pool(5).activation;
end
""")
    assert capsys.readouterr().out == ""
    pdp.rng(4)
    net = pdp.example("gsm")
    for k in range(3):
        net.runprocess(process="train", fastrun=True)
        net.runprocess(process="test")
        assert made["errors"][k] == net.tss
        assert_array_equal(made["acts"][k], net.pool[4].activation)
    assert made["net"].epochno == 30


def test_xor_is_an_example_alone_and_a_function_with_arguments(run):
    made = run("xor; runprocess; clear all; n = net.epochno; b = xor(1, 0);")
    assert (made["n"], made["b"]) == (289, True)


def test_copied_example_does_not_hide_the_function(run):
    assert run("b = xor([1 0], [1 1]);", {"xor.m": "loadscript('xor.net');"})["b"].tolist() == [
        0,
        1,
    ]


def test_reading_copies_and_assigning_takes_effect(run):
    made = run("""
gsm
before = net.pool(4).proj(2).weight;
scratch = net.pool(4).proj(2).weight; scratch(:) = 7;
net.pool(4).proj(2).weight(1, :) = 0;
net.pool(4).proj(2).weight(end, end) = 5;
net.pool(4).proj(2).weight(2, [1 2]) = [8 9];
net.pool(end).proj(1).weight = ones(7, 1);
net.pool(5).proj(2).lrate = 0;
net.trainopts.lrate = 0.25;
field = 'momentum'; net.trainopts.(field) = 0.5;
for p = 2:numel(net.pool), net.pool(p).unames = num2cell(char(96 + (1:net.pool(p).nunits))); end
""")
    net, expected = made["net"], made["before"].copy()
    assert expected.all()
    expected[0], expected[-1, -1], expected[1, :2] = 0, 5, [8, 9]
    assert_array_equal(net.pool[3].proj[1].weight, expected)
    assert_array_equal(net.pool[4].proj[0].weight, np.ones((7, 1)))
    assert (net.pool[4].proj[1].lrate, net.trainopts.lrate, net.trainopts.momentum) == (
        0,
        0.25,
        0.5,
    )
    assert net.pool[3].unames == ("a", "b", "c")


def test_parts_of_the_network_are_structs(run):
    made = run("""
gsm
sizes = [net.pool.nunits]; names = {net.pool(2:3).name};
pool = net.pool(4); pool.proj(2).weight(:) = 1; untouched = net.pool(4).proj(2).weight(1);
net.pool(4) = pool;
known = isfield(net, 'tss') && isfield(net.pool(2), 'activation') && exist('net', 'var');
""")
    assert (made["sizes"].tolist(), made["names"]) == ([1, 7, 3, 3, 7], ["input", "context"])
    assert made["untouched"] != 1
    assert made["known"]
    assert (made["net"].pool[3].proj[1].weight == 1).all()


def test_a_kept_network_comes_back_whole(run):
    made = run("""
gsm; runprocess; saved = net;
runprocess; first = net.tss;
net = saved; epoch = net.epochno;
runprocess; second = net.tss;
""")
    assert (made["epoch"], made["first"]) == (10, made["second"])


def test_functions_reach_the_network(run):
    files = {
        "lesion.m": "function net = lesion(net)\nnet.pool(5).proj(2).weight(1, :) = 0;",
        "restart.m": "function restart\nglobal net\nxor\nnet.trainopts.lrate = 0.125;",
    }
    made = run(
        "gsm; net = lesion(net); w = net.pool(5).proj(2).weight; restart; name = net.name;", files
    )
    assert made["w"].any(axis=1).tolist() == [False] + [True] * 6
    assert (made["name"], made["net"].trainopts.lrate) == ("xor", 0.125)


def test_a_net_input_called_net_leaves_the_network_alone(run):
    made = run("xor; net = [1 2] * [3; 4]; runprocess; twice = 2 * net;")
    assert (made["twice"], pdp.current().epochno) == (22, 289)


def test_saved_network_gives_its_weights_back(run):
    made = run(
        "xor; runprocess; save model net; newstart; load model; runprocess('process','test');"
    )
    assert made["net"].tss < 0.04 and made["net"].epochno == 289


def test_commands_find_files_on_the_path(run):
    source = """
addpath('more'); xor
loadpattern('file', 'and.pat', 'usefor', 'test');
setoutputlog('log.txt', 'process', 'test', 'frequency', 'pattern', 'objects', {'patno'; 'pss'});
options = {'process', 'test', 'range', [2 3]}; runprocess(options{:});
rows = load('log.txt'); n = helper();
loadscript gsm.net
"""
    files = {
        "more/and.pat": "a 0 0 0\nb 0 1 0\nc 1 1 1\n",
        "more/helper.m": "function n = helper\nn = 3;",
    }
    made = run(source, files)
    assert (made["rows"][:, 0].tolist(), made["n"], made["net"].name) == ([2, 3], 3, "gsm")


def test_hooks_see_every_call(run):
    seen = []

    def watch(command, *pairs, **keywords):
        seen.append(keywords or pairs)
        return command(*pairs, **keywords)

    source = "xor; inner; eval('runprocess(''nepochs'', 2)');"
    source += "feval('runprocess', 'nepochs', 3); r = rand;"
    hooks = {"runprocess": watch, "settrainopts": watch, "rand": lambda _: 0.5}
    made = run(source, {"inner.m": "function inner\nrunprocess('nepochs', 1);"}, hooks=hooks)
    assert seen == [
        {"lgrain": "epoch", "ecrit": 0.04},
        {"nepochs": 1},
        {"nepochs": 2},
        ("nepochs", 3),
    ]
    assert (made["r"], made["net"].epochno) == (0.5, 6)


def test_launchnet_does_not_block_without_a_display(run, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    assert run("gsm; loadtemplate('gsm.tem'); launchnet; pause; x = 1;")["x"] == 1


def test_weights_given_to_a_function_stay_as_they_were_while_it_trains(run):
    source = """
xor; settrainopts('nepochs', 5); first = net.pool(3).proj(2).weight;
moved = change_from(net.pool(3).proj(2).weight); second = net.pool(3).proj(2).weight;
back = net.pool(3).proj(2).weight - trained();

function d = change_from(before)
d = trained() - before;
end
function w = trained()
global net
runprocess('process', 'train'); w = net.pool(3).proj(2).weight;
end
"""
    made = run(source)
    assert made["moved"].any()
    assert (made["moved"] == made["second"] - made["first"]).all()
    assert (made["back"] == made["second"] - made["net"].pool[2].proj[1].weight).all()


def test_net_follows_a_function_that_loads_another_through_a_third(run):
    files = {"outer.m": "function outer\ninner();", "inner.m": "function inner\ngsm;"}
    made = run("xor; a = net.name; outer; b = net.name; eval('c1 = net.pool(5).name;');", files)
    assert (made["a"], made["b"], made["c1"]) == ("xor", "gsm", "output")


def test_net_follows_a_handle_that_loads_another(run):
    source = """
makers = {@make, 0}; xor; a = net.name; k = makers{1}(); b = net.name;
xor; c = net.name; k = use(makers); d = net.name;

function k = make()
gsm; k = 1;
end
function k = use(makers)
k = makers{1}();
end
"""
    made = run(source)
    assert [made[x] for x in "abcd"] == ["xor", "gsm", "xor", "gsm"]
