"""NumPy. Runs that do not depend on each other, as in iac and cs, go through as one batch."""

from __future__ import annotations

import numpy as np
from scipy.linalg.blas import dger
from scipy.special import expit

from benchmarks.backprop.with_numpy import squash
from benchmarks.programs.jobs import NET_LIMIT, SEED, Cl, Cs, Iac, Pa, Rbp
from benchmarks.programs.peer import Peer


def logistic(x: np.ndarray) -> np.ndarray:
    return expit(np.minimum(np.maximum(x, -NET_LIMIT), NET_LIMIT))


def pa(job: Pa) -> Peer:
    weights = np.zeros((job.targets.shape[1], job.inputs.shape[1]), order="F")
    random = np.random.RandomState(SEED)
    random.rand(job.skipped_draws)

    def work(epochs: int) -> float:
        for _ in range(epochs):
            tss, draws = 0.0, random.rand(*job.targets.shape)
            for inputs, target, draw in zip(job.inputs, job.targets, draws, strict=True):
                error = target - (draw < logistic(weights @ inputs / job.temp))
                tss += error @ error
                dger(job.lrate, error, inputs, a=weights, overwrite_a=True)
        return tss

    return Peer(work, (weights,))


def cl(job: Cl) -> Peer:
    weights, shares = job.weights(), job.inputs / job.inputs.sum(axis=1, keepdims=True)

    def work(epochs: int) -> float:
        for _ in range(epochs):
            tss = 0.0
            for inputs, share in zip(job.inputs, shares, strict=True):
                winner = weights[(weights @ inputs).argmax()]
                gap = share - winner
                tss += gap @ gap
                winner += job.lrate * gap
        return tss

    return Peer(work, (weights,))


def rbp(job: Rbp) -> Peer:
    (down, up), batches = job.weights(), job.batches()
    down_change, up_change = np.zeros_like(down), np.zeros_like(up)
    v, dt, ticks, judged = len(down), 1 / job.nticks, job.ticks, job.first_target_tick
    shape = (*batches[0].shape[1:-1], v + job.hidden)
    a, g = np.zeros((2, ticks + 2, *shape))
    drive = np.zeros(shape)

    def learn(target: np.ndarray, clamped: np.ndarray) -> float:
        net, held_net = np.full(shape, job.bias), NET_LIMIT * (2 * target - 1)
        for t in range(ticks + 1):
            if t:
                np.matmul(a[t - 1, ..., v:], down.T, out=drive[..., :v])
                np.matmul(a[t - 1], up.T, out=drive[..., v:])
                net += dt * (drive + job.bias - net)
            a[t] = net
            squash(a[t])
            if t <= job.clamped_ticks:
                np.copyto(a[t, ..., :v], target, where=clamped)
                np.copyto(net[..., :v], held_net, where=clamped)
        error, slopes = target - a[judged : ticks + 1, ..., :v], dt * a * (1 - a)
        for t in range(ticks, 0, -1):
            back = g[t + 1, ..., v:] @ up
            back[..., v:] += g[t + 1, ..., :v] @ down
            g[t] = slopes[t] * back + (1 - dt) * g[t + 1]
            if t >= judged:
                g[t, ..., :v] += error[t - judged]
            if t <= job.clamped_ticks:
                np.copyto(g[t, ..., :v], 0, where=clamped)
        deltas, sent = (rows.reshape(-1, shape[-1]) for rows in (g[1 : ticks + 1], a[:ticks]))
        for weights, change, wed in (
            (down, down_change, deltas[:, :v].T @ sent[:, v:]),
            (up, up_change, deltas[:, v:].T @ sent),
        ):
            change *= job.momentum
            change += job.lrate * dt * wed
            weights += change
        return np.vdot(error, error)

    def work(epochs: int) -> float:
        for _ in range(epochs):
            tss = sum(map(learn, *batches))
        return tss

    return Peer(work, (down, up))


def iac(job: Iac) -> Peer:
    scaled = np.where(job.weights > 0, job.alpha, job.gamma) * job.weights
    outside = job.estr * job.inputs

    def work(repeats: int) -> np.ndarray:
        for _ in range(repeats):
            a = np.full(outside.shape, job.rest)
            for _ in range(job.ncycles):
                net = np.maximum(a, 0) @ scaled.T + outside
                a += net * np.where(net > 0, job.max - a, a - job.min) - job.decay * (a - job.rest)
                np.clip(a, job.min, job.max, out=a)
        return a[-1]

    return Peer(work)


def cs(job: Cs) -> Peer:
    random, n, runs = np.random.RandomState(SEED), len(job.bias), np.arange(job.runs)

    def work(repeats: int) -> np.ndarray:
        for _ in range(repeats):
            a = np.zeros((job.runs, n))
            draws = random.rand(job.runs, job.ncycles * n, 1 + job.boltzmann).T
            picks, temperatures = (draws[0] * n).astype(int), job.temperatures().repeat(n)
            for unit, draw, temperature in zip(picks, draws[-1], temperatures, strict=True):
                net = job.istr * (np.einsum("ij,ij->i", job.weights[unit], a) + job.bias[unit])
                if job.boltzmann:
                    a[runs, unit] = draw < logistic(net / temperature)
                else:
                    old = a[runs, unit]
                    a[runs, unit] = (old + net * np.where(net > 0, 1 - old, old)).clip(0, 1)
        return a[-1]

    return Peer(work)


def start(job: Pa | Cl | Rbp | Iac | Cs) -> Peer:
    return {Pa: pa, Cl: cl, Rbp: rbp, Iac: iac, Cs: cs}[type(job)](job)
