"""Stepping, stopping, saving, logging and sweeping work alike for all the programs."""

import pickle

import numpy as np
import pytest
from random_programs import LEARNING, SETTLING, close
from support import ROOT, ctrl_c_after

import pdptool_py as pdp

EXAMPLES = ["rule78", "jets_cl", "semantic", "jets", "cube"]


def state(net):
    parts = [getattr(p, name) for p in net.pool.projections() for name in net.program.matrices]
    if not net.program.learns:
        parts += [getattr(pool, name) for pool in net.pool for name in net.program.vectors]
    return np.concatenate([part.ravel() for part in parts]).tolist()


def step(net, count, **more):
    return net.runprocess(mode="step", granularity=net.program.units[0], count=count, **more)


@pytest.mark.parametrize("make", LEARNING)
def test_forty_calls_give_the_bits_of_one_with_or_without_tests(make, kernel):
    for whole in map(make, range(1, 7)):
        pieces = whole.copy()
        for tss in whole.runprocess(nepochs=40, fastrun=True).tss:
            assert pieces.runprocess(nepochs=1).tss.tolist() == [tss]
            step(pieces, 3, process="test")
            assert pieces.pool.projections()[0].weight.size
        assert state(pieces) == state(whole)


@pytest.mark.parametrize("make", SETTLING)
@pytest.mark.parametrize("has_patterns", [False, True])
def test_forty_cycles_give_the_bits_of_one_call(make, has_patterns, kernel):
    for whole in map(make, range(1, 7)):
        whole.settestopts(testset="")
        whole.pool[1].extinput = 1
        whole.settestopts(ncycles=15, testset="patterns" * has_patterns)
        pieces = whole.copy()
        rows = step(whole, 40)["hidden0"]
        for row in rows:
            assert step(pieces, 1)["hidden0"][-1].tolist() == row.tolist()
            assert all(getattr(pieces, name) > -1e9 for name in pieces.program.quantities)
            state(pieces)
        assert len(rows) == 40 and state(pieces) == state(whole)


@pytest.mark.parametrize("make", LEARNING)
def test_stepping_changes_only_rounding(make):
    for whole in map(make, range(1, 9)):
        stepped = whole.copy()
        while stepped.epochno < 2:
            step(stepped, 5)
        stepped.train(1)
        whole.train(stepped.epochno)
        close([stepped.tss, *state(stepped)], [whole.tss, *state(whole)])


def test_rbp_shows_each_tick_and_learns_at_the_last():
    net = pdp.example("semantic")
    net.settrainopts(trainmode="strain")
    result, before = net.test(range=1), state(net)
    for tick in range(1, 28):
        step(net, 1)
        assert (net.tickno, net.tss) == (tick, 0) and state(net) == before
        close(net.pool["hidden"].activation, result["hidden"][tick - 1])
        close(net.pss, result.pss[:tick].sum())
    step(net, 1)
    assert net.tss == pytest.approx(result.tss) and state(net) != before


@pytest.mark.parametrize("make", LEARNING + SETTLING)
def test_a_checkpoint_or_a_pickle_goes_on_bit_for_bit(make, tmp_path):
    for net in map(make, range(1, 9)):
        if net.program.learns:
            step(net, 11)
        step(net, 2, process="test")
        net.save_checkpoint(tmp_path / "net.npz")
        twins = [pdp.load_checkpoint(tmp_path / "net.npz"), pickle.loads(pickle.dumps(net))]
        outcomes = []
        for each in (net, *twins):
            quantities = [getattr(each, name) for name in each.program.quantities]
            last = each.runprocess(process="test")[each.pool[-1].name][-1].tolist()
            history = each.train(2).tss.tolist() if each.program.learns else []
            outcomes.append((quantities, last, history, state(each)))
        assert outcomes[0] == outcomes[1] == outcomes[2]


@pytest.mark.parametrize("make", LEARNING + SETTLING)
def test_reset_repeats_the_run(make):
    net, outcomes = make(3), []
    for _ in range(2):
        step(net, 20)
        outcomes.append((net.test()[net.pool[-1].name].tolist(), state(net)))
        net.reset()
    assert outcomes[0] == outcomes[1]


@pytest.mark.parametrize("make", LEARNING + SETTLING)
def test_net_files_and_weight_files_carry_a_network(make, tmp_path):
    net = make(2)
    step(net, 30)
    net.savescript(tmp_path / "saved.net")
    net.saveweights(tmp_path / "saved.wt")
    twin = pdp.loadscript(tmp_path / "saved.net")
    net.reset()
    net.loadweights(tmp_path / "saved.wt")
    twin.setseed(net.seed)
    twin.loadweights(tmp_path / "saved.wt")
    last, patterns = net.pool[-1].name, net.patterns["patterns"]
    assert twin.test(patterns)[last].tolist() == net.test()[last].tolist()


@pytest.mark.parametrize("name", EXAMPLES)
def test_ctrl_c_leaves_a_run_that_can_go_on(name):
    net = pdp.example(name)
    with pytest.raises(KeyboardInterrupt), ctrl_c_after(0.02):
        step(net, 10**15)
    clock = "epochno" if net.program.learns else "cycleno"
    before = getattr(net, clock)
    net.runprocess(mode="step", count=2)
    assert getattr(net, clock) == before + 2


def test_without_patterns_each_run_goes_on_from_the_last():
    net, heard = pdp.example("jets"), []
    net.settestopts(ncycles=10)
    net.setinput(Ken=1)
    assert net.runprocess().cycleno.tolist() == list(range(1, 11))
    assert len(net.runprocess(mode="step", granularity="pattern", count=2)) == 20
    net.runprocess(count=4, callback=lambda net: heard.append(net.cycleno))
    assert (heard, net.cycleno, net.patno, net.cpname) == ([34, 38], 40, 0, "")


def test_a_new_start_keeps_the_weights_and_input_of_a_network_that_does_not_learn():
    net = pdp.example("jets")
    net.setinput({"gang.sharks": 0.5})
    net.runprocess()
    net.pool["gang"].proj_from("gang").weight[0, 1] = -3
    net.pool["age"].proj_from("instance").weight = 0
    for restart in (net.reset, net.newstart, net.reset):
        restart()
    assert net.pool["gang"].proj_from("gang").weight.tolist() == [[0, -3], [-1, 0]]
    assert not net.pool["age"].proj_from("instance").weight.any()
    assert net.pool["name"].proj_from("instance").weight.tolist() == np.eye(27).tolist()
    assert net.pool["gang"].extinput.tolist() == [0, 0.5]
    assert (net.cycleno, net.pool["gang"].activation.tolist()) == (0, [-0.1, -0.1])


def test_rest_moves_activations_only_before_the_first_cycle():
    net = pdp.example("jets")
    net.settestopts(rest=-0.05)
    assert net.pool["gang"].activation.tolist() == [-0.05, -0.05]
    step(net, 1)
    net.settestopts(rest=0)
    assert net.add_pool("more", 1).activation == 0
    close(net.pool["gang"].activation, -0.05)


def test_goodness_follows_what_is_assigned():
    net = pdp.example("cube")
    net.pool["left"].activation[:] = 1
    assert net.goodness == pytest.approx(6.4)
    net.pool["left"].proj_from("bias").weight = 0
    net.settestopts(istr=1)
    assert net.goodness == pytest.approx(12)


@pytest.mark.parametrize("ticks", [3, 30])
def test_a_pass_starts_again_if_its_patterns_change_length(ticks):
    net = pdp.example("semantic")
    step(net, ticks)
    step(net, ticks, process="test")
    net.settrainopts(nintervals=9, trainmode="strain")
    for each in (net.copy(), net):
        step(each, 1, process="test")
        assert (each.patno, each.tickno) == (1, 1)
        trained = each.copy()
        step(trained, 1)
        assert (trained.patno, trained.tickno) == (1, 1)
    result = net.runprocess(process="test")
    assert len(result) == 48 * 36 and result.tss == net.test().tss
    assert result.name[36] == "robin_verbal" and result.step[37] == 1


def test_logs_use_each_programs_own_units(tmp_path):
    cube = pdp.example("cube")
    cube.setoutputlog(file=tmp_path / "cube.txt")
    result = cube.runprocess()
    close(np.loadtxt(tmp_path / "cube.txt"), np.c_[result.cycleno, result.goodness])
    semantic, objects = pdp.example("semantic"), ["tickno", "hidden.activation"]
    semantic.setoutputlog(tmp_path / "ticks.txt", process="test", frequency="tick", objects=objects)
    result = semantic.test(range=[1, 2])
    close(np.loadtxt(tmp_path / "ticks.txt"), np.c_[result.step + 1, result["hidden"]])
    rule = pdp.example("rule78")
    rule.setoutputlog(tmp_path / "rule.txt", process="test", frequency="pattern", objects="vcor")
    close(rule.test().vcor, np.loadtxt(tmp_path / "rule.txt"))


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_sweep_gives_each_seeds_own_run(name):
    net = pdp.example(name)
    learns = net.program.learns
    runs = pdp.sweep(net, seeds=[4, 5], workers=1, **({"nepochs": 2} if learns else {})).runs
    for run in runs:
        net.setseed(run.seed)
        net.train(2) if learns else net.test()
        assert state(run.network) == state(net)


def test_a_script_drives_iac(tmp_path):
    script = tmp_path / "ken.m"
    script.write_text(
        "jets\nsetinput('Ken', 1);\nrunprocess('granularity', 'cycle', 'count', 10);\n"
        "ken = net.pool(2).activation(22);\nreset;\nnet.pool(2).extinput(22) = 0;\n"
        "runprocess;\nquiet = max(net.pool(2).activation);\ncycles = net.cycleno;\n"
        "cube\nsettestopts('annealsched', [0 2; 20 0.5]);\nhot = net.temperature;\n"
    )
    found = pdp.run_script(script)
    values = [found[name] for name in ("ken", "quiet", "cycles", "hot")]
    assert values == pytest.approx([0.806, -0.1, 100, 2], abs=0.001)


@pytest.mark.parametrize(("name", "total"), [("pa", 62.0), ("rbp", 24.976263063), ("cs", 101.0)])
def test_the_first_releases_checkpoints_go_on(name, total):
    net = pdp.load_checkpoint(ROOT / "tests" / "programs" / "version1" / f"{name}.npz")
    net.runprocess(mode="step")
    assert net.test()[net.pool[-1].name].sum() == pytest.approx(total)
