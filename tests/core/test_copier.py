"""`copier` keeps a network as it was at one moment."""

import pickle

import numpy as np

import pdptool_py as pdp


def test_copies_are_of_that_moment_and_independent():
    net = pdp.example("gsm")
    net.train(2)
    net.lesion("hidden", frompool="input", fraction=0.3, seed=1)
    copier = net.copier()
    later = net.train(3).tss
    for make in (copier, copier, pickle.loads(pickle.dumps(copier))):
        copy = make()
        assert copy.epochno == 2
        assert np.array_equal(copy.train(3).tss, later)
