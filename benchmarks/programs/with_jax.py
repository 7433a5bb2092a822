"""rbp in JAX: the whole run under one `jit`, with a batch's patterns as rows of one matrix."""

from __future__ import annotations

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np

from benchmarks.programs.jobs import NET_LIMIT, Rbp


def gradient(job: Rbp, down, up, values, clamped):
    """By hand: `grad` would add to the weights' gradients at every tick, which is slower."""
    v, dt = len(down), 1 / job.nticks
    hidden = [(0, 0)] * (values.ndim - 1) + [(0, job.hidden)]
    values, clamped = jnp.pad(values, hidden), jnp.pad(clamped, hidden)
    is_visible = jnp.arange(v + job.hidden) < v

    def state(net, tick):
        held = clamped & (tick <= job.clamped_ticks)
        a = jnp.where(held, values, jax.nn.sigmoid(jnp.clip(net, -NET_LIMIT, NET_LIMIT)))
        return jnp.where(held, NET_LIMIT * (2 * values - 1), net), a

    def forward(before, tick):
        net, a = before
        drive = jnp.concatenate([a[..., v:] @ down.T, a @ up.T], -1)
        after = state(net + dt * (drive + job.bias - net), tick)
        return after, after[1]

    def backward(later, step):
        (g, tss), (tick, a) = later, step
        back = (g[..., v:] @ up).at[..., v:].add(g[..., :v] @ down)
        error = jnp.where(is_visible & (tick >= job.first_target_tick), values - a, 0)
        g = dt * a * (1 - a) * back + (1 - dt) * g + error
        g = jnp.where(clamped & (tick <= job.clamped_ticks), 0, g)
        return (g, tss + jnp.vdot(error, error)), g

    ticks, first = jnp.arange(1, job.ticks + 1), state(jnp.full_like(values, job.bias), 0)
    _, a = jax.lax.scan(forward, first, ticks)
    last = (jnp.zeros_like(values), jnp.zeros((), job.precision))
    (_, tss), g = jax.lax.scan(backward, last, (ticks, a), reverse=True)
    sent = jnp.concatenate([first[1][None], a[:-1]]).reshape(-1, v + job.hidden)
    g = g.reshape(sent.shape)
    return (g[:, :v].T @ sent[:, v:], g[:, v:].T @ sent), tss


def run(job: Rbp, state, batches, epochs):
    def learn(state, batch):
        weights, changes = state
        wed, tss = gradient(job, *weights, *batch)
        rate = job.lrate / job.nticks
        changes = jax.tree.map(lambda old, new: job.momentum * old + rate * new, changes, wed)
        return (jax.tree.map(jnp.add, weights, changes), changes), tss

    def epoch(_, carry):
        state, tss = jax.lax.scan(learn, carry[0], batches)
        return state, tss.sum()

    return jax.lax.fori_loop(0, epochs, epoch, (state, jnp.zeros((), job.precision)))


class Runner:
    def __init__(self, job: Rbp) -> None:
        jax.config.update("jax_enable_x64", job.precision == "double")
        weights = tuple(part.astype(job.precision) for part in job.weights())
        self.state = jax.device_put((weights, jax.tree.map(np.zeros_like, weights)))
        self.batches = jax.device_put(job.batches())
        self.function = jax.jit(partial(run, job))

    def run(self, epochs: int) -> None:
        done = self.function(self.state, self.batches, epochs)
        self.state, self.tss = jax.block_until_ready(done)

    def outcome(self) -> list[np.ndarray]:
        return [np.atleast_1d(self.tss), *map(np.asarray, self.state[0])]


start = Runner
