"""JAX: the whole run under one `jit`. Only the recurrence is inside a sequence's `scan`."""

from __future__ import annotations

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np

from benchmarks.bptt.job import BETA2, CLEARVAL, EPSILON, MOMENTUM, Job, Weights, outcome


def flat(array):
    return array.reshape(-1, array.shape[-1])


def forward(job: Job, w: Weights, inputs, targets):
    """The log likelihood, and the states and log outputs that gave it."""

    def step(context, drive):
        hidden = jax.nn.sigmoid(drive + context @ w.from_context)
        return hidden, (context, hidden)

    drives = (w.from_input[inputs] if job.words else inputs @ w.from_input) + w.hidden_bias
    cleared = jnp.full_like(drives[0], CLEARVAL)
    _, (contexts, hidden) = jax.lax.scan(step, cleared, drives, unroll=True)
    logs = jax.nn.log_softmax(flat(hidden) @ w.from_hidden + w.output_bias)
    return jnp.take_along_axis(logs, targets.reshape(-1, 1), 1).sum(), (contexts, hidden, logs)


def gradient(job: Job, w: Weights, inputs, targets):
    """`grad` is the quickest for one sequence, and a backward pass by hand for a batch of words."""
    if job.batch == 1 or not job.words:
        both = jax.value_and_grad(partial(forward, job), has_aux=True)
        (likelihood, _), wed = both(w, inputs, targets)
        return wed, -likelihood

    def backward(later, step):
        hidden, error = step
        delta = (error + later @ w.from_context.T) * hidden * (1 - hidden)
        return delta, delta

    likelihood, (contexts, hidden, logs) = forward(job, w, inputs, targets)
    error = (targets.reshape(-1, 1) == jnp.arange(job.outputs)) - jnp.exp(logs)
    steps = (hidden, (error @ w.from_hidden.T).reshape(hidden.shape))
    _, delta = jax.lax.scan(backward, jnp.zeros_like(hidden[0]), steps, reverse=True, unroll=True)
    delta = flat(delta)
    from_input = jnp.zeros_like(w.from_input).at[inputs.ravel()].add(delta)
    wed = Weights(
        from_input, flat(contexts).T @ delta, delta.sum(0), flat(hidden).T @ error, error.sum(0)
    )
    return wed, -likelihood


def learn(job: Job, state, batch):
    weights, mean, square, updates = state
    wed, loss = gradient(job, weights, *batch)
    updates += 1
    if job.optimizer == "adam":
        mean = jax.tree.map(lambda m, g: MOMENTUM * m + (1 - MOMENTUM) * g, mean, wed)
        square = jax.tree.map(lambda v, g: BETA2 * v + (1 - BETA2) * g * g, square, wed)
        rate, scale = job.lrate / (1 - MOMENTUM**updates), 1 / (1 - BETA2**updates)
        step = jax.tree.map(lambda m, v: rate * m / (jnp.sqrt(scale * v) + EPSILON), mean, square)
    else:
        step = mean = jax.tree.map(lambda m, g: MOMENTUM * m + job.lrate * g, mean, wed)
    return (jax.tree.map(jnp.add, weights, step), mean, square, updates), loss


def run(job: Job, state, batches, epochs):
    def epoch(_, carry):
        state, losses = jax.lax.scan(partial(learn, job), carry[0], batches)
        return state, losses.sum()

    return jax.lax.fori_loop(0, epochs, epoch, (state, jnp.zeros((), job.precision)))


class Runner:
    def __init__(self, job: Job) -> None:
        jax.config.update("jax_enable_x64", job.precision == "double")
        weights = job.weights()
        zeros = jax.tree.map(np.zeros_like, weights)
        square = zeros if job.optimizer == "adam" else None
        self.state = jax.device_put((weights, zeros, square, np.zeros((), job.precision)))
        # Without an axis of one sequence, the recurrence is a matrix times a vector.
        batches = job.batches() if job.batch > 1 else job.patterns()
        self.batches = jax.device_put(batches)
        self.function = jax.jit(partial(run, job))

    def run(self, epochs: int) -> None:
        done = self.function(self.state, self.batches, epochs)
        self.state, self.tce = jax.block_until_ready(done)

    def outcome(self) -> list[np.ndarray]:
        return outcome(self.tce, self.state[0])


start = Runner
