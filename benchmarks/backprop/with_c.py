"""Runs plain.c."""

from __future__ import annotations

from ctypes import Structure, addressof, byref, c_double, c_long, c_void_p
from pathlib import Path

import numpy as np

from benchmarks.backprop.job import Job, Layer, OneByOne, outcome, unflattened
from benchmarks.native import C_TYPES, aligned, compiled


def fields(kind: type, names: str) -> list[tuple[str, type]]:
    return [(name, kind) for name in names.split()]


class CLayer(Structure):
    _fields_ = fields(c_long, " ".join(Layer._fields)) + fields(c_void_p, "weight dweight wed")


class CNetwork(Structure):
    _fields_ = (
        fields(c_long, "nlayers ninputs ncontext copied_layer nsequences nsteps norders")
        + fields(c_long, "learns batch cross_entropy")
        + fields(c_double, "lrate momentum wdecay mu clearval")
        + fields(c_void_p, "layers inputs targets activation delta orders")
    )


class Single:
    def __init__(self, job: Job, flags: str) -> None:
        flags = f"{flags} -Dreal={C_TYPES[job.precision]}"
        self.library = compiled(Path(__file__).with_name("plain.c"), flags)
        self.library.run.restype = c_double
        self.layers = job.layers()
        self.c_layers = (CLayer * len(self.layers))()
        self.state = []
        for k, (matrix, bias) in enumerate(job.weights()):
            weight = np.append(matrix, bias)
            arrays = [aligned(weight), aligned(0 * weight), aligned(0 * weight)]
            self.state.append(arrays)
            self.c_layers[k] = CLayer(*self.layers[k], *(array.ctypes.data for array in arrays))
        units = np.zeros(self.layers[-1].units.stop, job.precision)
        self.arrays = [*job.patterns(), aligned(units), aligned(units), job.orders()]
        self.network = CNetwork(
            *(len(self.layers), job.inputs, job.ncontext, job.copied_layer),
            *(job.sequences, job.steps, job.checked_epochs),
            *(job.process == "train", job.lgrain == "epoch", job.errmeas == "cee"),
            *(job.lrate, job.momentum, job.wdecay, job.mu, job.clearval),
            addressof(self.c_layers),
            *(array.ctypes.data for array in self.arrays),
        )

    def run(self, epochs: int) -> None:
        self.tss = self.library.run(byref(self.network), c_long(epochs))

    def outcome(self) -> list[np.ndarray]:
        return outcome(self.tss, unflattened([arrays[0] for arrays in self.state], self.layers))


def start(job: Job, flags: str) -> OneByOne:
    return OneByOne([Single(member, flags) for member in job.members()])
