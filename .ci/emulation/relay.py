"""Hands a checkpoint of each program from platform to platform, in the middle of an epoch.

`start` saves them, each `continue` runs them further, and `check` compares the outcome with
that of networks which never left this platform.
"""

import sys

import numpy as np

import pdptool_py as pdp

EXAMPLES = ["xor", "gsm", "rule78", "jets_cl", "semantic", "jets", "cube"]
LEGS = 3


def advance(net):
    if net.program.learns:
        net.train(2)
    net.runprocess(mode="step", granularity="pattern" if net.program.learns else "cycle", count=3)
    return net


def fresh(name):
    net = pdp.example(name)
    net.setseed(7)
    return net


def state(net):
    weights = [proj.weight.ravel() for pool in net.pool for proj in pool.proj]
    return np.concatenate([*weights, *(pool.activation for pool in net.pool)])


for name in EXAMPLES:
    file = f"{name} é.npz"
    if sys.argv[1] == "start":
        advance(fresh(name)).save_checkpoint(file)
    elif sys.argv[1] == "continue":
        advance(pdp.load_checkpoint(file)).save_checkpoint(file)
    else:
        stayed = fresh(name)
        for _ in range(LEGS):
            advance(stayed)
        moved = pdp.load_checkpoint(file)
        np.testing.assert_allclose(state(moved), state(stayed), rtol=0, atol=1e-10)
        print(name, "differs by", abs(state(moved) - state(stayed)).max())
