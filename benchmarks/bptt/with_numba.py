"""Numba's `fastmath`, with the matrix products left to BLAS. Rows are steps by sequences."""

from __future__ import annotations

import numpy as np
from numba import njit

from benchmarks.bptt.job import BETA2, CLEARVAL, EPSILON, MOMENTUM, Job, outcome

jit = njit(fastmath=True, error_model="numpy", cache=True)


@jit
def product(rows, matrix, out):
    if len(rows) == 1:
        np.dot(rows[0], matrix, out[0])
    else:
        np.dot(rows, matrix, out)


@jit
def gradient(weights, wed, symbols, dense, targets, batch, room):
    from_input, from_context, hidden_bias, from_hidden, output_bias = weights
    states, delta, error, carried = room
    rows, nhidden = delta.shape
    hidden = states[batch:]
    if not len(symbols):
        np.dot(dense, from_input, hidden)
    for first in range(0, rows, batch):
        product(states[first : first + batch], from_context, carried)
        for k in range(batch):
            row = first + k
            sent = from_input[symbols[row]] if len(symbols) else hidden[row]
            for j in range(nhidden):
                hidden[row, j] = 1 / (1 + np.exp(-(sent[j] + hidden_bias[j] + carried[k, j])))
    np.dot(hidden, from_hidden, error)
    loss = 0.0
    for row in range(rows):
        net, largest, total = error[row], -1e300, 0.0
        for j in range(len(net)):
            net[j] += output_bias[j]
            largest = max(largest, net[j])
        for j in range(len(net)):
            net[j] = np.exp(net[j] - largest)
            total += net[j]
        loss -= np.log(net[targets[row]] / total)
        for j in range(len(net)):
            net[j] /= -total
        net[targets[row]] += 1
    np.dot(error, from_hidden.T, delta)
    carried[:] = 0
    for first in range(rows - batch, -1, -batch):
        for k in range(batch):
            row = first + k
            for j in range(nhidden):
                slope = hidden[row, j] * (1 - hidden[row, j])
                delta[row, j] = (delta[row, j] + carried[k, j]) * slope
        if first:
            product(delta[first : first + batch], from_context.T, carried)
    if len(symbols):
        for row in range(rows):
            for j in range(nhidden):
                wed[0][symbols[row], j] += delta[row, j]
    else:
        np.dot(dense.T, delta, wed[0])
    np.dot(states[:rows].T, delta, wed[1])
    np.dot(hidden.T, error, wed[3])
    for row in range(rows):
        for j in range(nhidden):
            wed[2][j] += delta[row, j]
        for j in range(error.shape[1]):
            wed[4][j] += error[row, j]
    return loss


@jit
def update(weight, wed, mean, square, lrate, adam, updates):
    if adam:
        rate, scale = lrate / (1 - MOMENTUM**updates), 1 / (1 - BETA2**updates)
        for j in range(len(weight)):
            mean[j] = MOMENTUM * mean[j] + (1 - MOMENTUM) * wed[j]
            square[j] = BETA2 * square[j] + (1 - BETA2) * wed[j] * wed[j]
            weight[j] += rate * mean[j] / (np.sqrt(scale * square[j]) + EPSILON)
            wed[j] = 0
    else:
        for j in range(len(weight)):
            mean[j] = MOMENTUM * mean[j] + lrate * wed[j]
            weight[j] += mean[j]
            wed[j] = 0


@jit
def run(epochs, updates, weights, wed, flat, patterns, batch, room, lrate, adam):
    symbols, dense, targets = patterns
    tce = 0.0
    for _ in range(epochs):
        tce = 0.0
        for k in range(len(targets)):
            tce += gradient(weights, wed, symbols[k], dense[k], targets[k], batch, room)
            updates += 1
            update(*flat, lrate, adam, updates)
    return tce, updates


class Runner:
    def __init__(self, job: Job) -> None:
        parts = job.weights()
        weight = np.concatenate([part.ravel() for part in parts])
        flat = (weight, *np.zeros((3, len(weight))))
        edges = np.cumsum([part.size for part in parts])[:-1]
        self.weights, wed = (
            tuple(map(np.reshape, np.split(each, edges), map(np.shape, parts))) for each in flat[:2]
        )
        inputs, targets = job.batches()
        count, rows = len(targets), job.steps * job.batch
        symbols = inputs.reshape(count, rows) if job.words else np.zeros((count, 0), int)
        dense = np.zeros((count, 0, 0)) if job.words else inputs.reshape(count, rows, -1)
        room = (
            np.full((rows + job.batch, job.hidden), CLEARVAL),
            *map(np.zeros, [(rows, job.hidden), (rows, job.outputs), (job.batch, job.hidden)]),
        )
        patterns = (symbols, dense, targets.reshape(count, rows))
        self.arguments = (wed, flat, patterns, job.batch, room, job.lrate, job.optimizer == "adam")
        self.updates = 0.0

    def run(self, epochs: int) -> None:
        self.tce, self.updates = run(epochs, self.updates, self.weights, *self.arguments)

    def outcome(self) -> list[np.ndarray]:
        return outcome(self.tce, self.weights)


start = Runner
