"""Features that each work alone also work together."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import pdptool_py as pdp

XOR = pdp.Patterns([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def xor(**options):
    net = pdp.bp(2, 4, 1, seed=1, **options)
    net.loadpattern(XOR)
    return net


def srn(**options):
    net = pdp.srn("a b c", 4, seed=1, clearval=-1, **options)
    net.loadpattern(["abca", "bcb"])
    return net


def last(net):
    return net.pool["output"].proj_from("hidden")


def weights(net):
    return np.hstack([each.ravel() for each in net.get_weights()])


@pytest.mark.parametrize(
    "change",
    [
        lambda net: net.settrainopts(lrate=0.01),
        lambda net: net.settrainopts(precision="single"),
        lambda net: net.lesion("hidden", [1]),
        lambda net: setattr(last(net), "lrate", 0),
    ],
)
def test_a_change_in_on_progress_takes_effect_at_once(change):
    net, twin, epochs = xor(), xor(), []

    def once(net, _):
        observer.close()
        epochs.append(net.epochno)
        change(net)

    observer = net.observe(on_progress=once)
    net.train(5000)
    assert epochs[0] < 5000 == net.epochno
    twin.train(epochs[0])
    change(twin)
    twin.train(5000 - epochs[0])
    assert_array_equal(weights(net), weights(twin))


@pytest.mark.parametrize(
    "change",
    [
        lambda net: net.reset(),
        lambda net: net.restore(net.copy()),
        lambda net: net.settrainopts(precision="single"),
        lambda net: net.loadpattern(XOR[:3], usefor="test"),
    ],
)
def test_a_test_is_not_cut_short_in_silence(change):
    net = xor()
    with pytest.raises(pdp.PDPError, match="between tests"):
        net.test(granularity="pattern", count=2, callback=change)
    assert len(net.test().pss) == len(net.patterns_for("test"))


def test_prepare_leaves_a_write_for_the_next_run():
    nets = srn(), srn()
    for net in nets:
        net.pool["hidden"].activation = 0.25
        if net is nets[0]:
            net.prepare("train")
        net.test()
        net.train(1)
    assert_array_equal(*map(weights, nets))


def test_single_precision_rounds_whether_or_not_anyone_looks():
    net = xor(precision="single")
    net.lesion(last(net), fraction=0.5, seed=1)
    assert_array_equal(weights(net), weights(xor(precision="single")))
    net = xor()
    net.train(3)
    rounded = weights(net).astype(np.float32)
    net.settrainopts(precision="single")
    net.settrainopts(precision="double")
    assert_array_equal(weights(net), rounded)


def checkpointed(net):
    net.save_checkpoint("net.npz")
    return pdp.load_checkpoint("net.npz")


@pytest.mark.parametrize("seed", range(24))
def test_copies_between_any_commands_change_nothing(seed):
    commands = [
        lambda net: net.train(1),
        lambda net: net.runprocess(process="train", mode="step", granularity="pattern", count=2),
        lambda net: net.test(),
        lambda net: net.lesion(last(net), fraction=0.4, seed=len(net.lesions)),
        lambda net: net.lesion("hidden", [1]),
        lambda net: net.heal(),
        lambda net: (net.present("a", start=True), net.learn("b")),
        lambda net: last(net).weight[0].fill(0.3),
        lambda net: net.settrainopts(precision="single"),
        lambda net: net.settrainopts(precision="double"),
    ]
    copies = [pdp.Network.copy, checkpointed, lambda net: pickle.loads(pickle.dumps(net))]
    options = {"optimizer": ["adam", "dbd", "dougs"][seed % 3], "bptt": 1, "lgrain": "sequence"}
    plain, copied, rng = srn(**options), srn(**options), np.random.default_rng(seed)
    plain.pool["hidden"].netnoise = copied.pool["hidden"].netnoise = 0.1
    for command in [*rng.choice(commands, 8), commands[0]]:
        command(plain)
        command(copied := rng.choice(copies)(copied))
    assert_array_equal(weights(plain), weights(copied))


def test_a_softmax_of_one_unit_is_refused():
    with pytest.raises(pdp.NetworkError, match="always be 1"):
        xor(actfunction="logistic softmax")


def test_numbers_that_look_like_flags_are_refused():
    with pytest.raises(pdp.OptionError, match="True and False"):
        xor().lesion("hidden", [1, 0, 0, 1])


def test_a_lesion_studys_samples_start_from_one_context():
    net = srn()
    net.present("b")
    study = pdp.lesion_study(net, "hidden", 0, 3, measure=lambda net: net.present("a"))
    assert_array_equal(study.values["value"][0], [net.present("a")] * 3)


def test_a_lesion_studys_samples_have_their_own_noise():
    def noisy(net):
        net.pool["hidden"].testactnoise = 0.3
        return [net.test().tss, net.present("a", start=True)[0]]

    def settled(net):
        net.test()
        return net.pool[1].activation @ 2.0 ** np.arange(net.pool[1].nunits)

    values = pdp.lesion_study(srn(), "hidden", 0, 3, measure=noisy).values["value"]
    assert len(np.unique(values)) == 6
    cube = pdp.example("cube")
    cube.settestopts(actfunction="boltzmann", annealsched=[0, 5])
    assert len(np.unique(pdp.lesion_study(cube, 1, 0, 4, measure=settled).values["value"])) > 1


def test_a_sweep_keeps_what_the_networks_lrate_freezes():
    net = xor()
    net.train(50)
    net.settrainopts(lrate=0)
    net.pool["hidden"].proj_from("input").lrate = 0.5
    (run,) = pdp.sweep(net, [2], nepochs=1).networks
    assert_array_equal(last(run).weight, last(net).weight)
    assert not np.allclose(weights(run), weights(net), atol=0.1)


def test_a_scripts_saved_net_keeps_its_lesions():
    net = xor()
    net.train(50)
    intact = net.test().tss
    net.lesion("hidden", [1])
    net.lesion(last(net), fraction=0.5, seed=1)
    net.lesion(last(net), fraction=0.75, seed=1)
    damaged = net.test().tss
    Path("out.m").write_text("global net\nsave('net.mat', 'net');\n")
    Path("in.m").write_text("global net\nload('net.mat');\n")
    pdp.run_script("out.m")
    other = xor()
    other.lesion("hidden", [0])
    pdp.run_script("in.m")
    assert len(other.lesions) == 3 and other.test().tss == damaged
    other.heal()
    assert other.test().tss == intact
