"""JAX: the whole run under one `jit`, with `scan` over patterns and `vmap` over an ensemble."""

from __future__ import annotations

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np

from benchmarks.backprop.job import NET_LIMIT, Job, outcome


def present(job: Job, state, context, inputs, target):
    """One pattern, or one from every sequence if they have a row each."""
    weights, changes = state
    pools, names = job.pools(), [name for name, (_, senders) in job.pools().items() if senders]
    cut = job.inputs - job.verbal
    a = {"input": inputs, "percept": inputs[..., :cut], "word": inputs[..., cut:]}
    a["context"], sent = context, {}
    for name, (matrix, bias) in zip(names, weights, strict=True):
        x = sent[name] = jnp.concatenate([a[sender] for sender in pools[name][1]], axis=-1)
        net = (matrix @ x if x.ndim == 1 else x @ matrix.T) + bias
        a[name] = jax.nn.sigmoid(jnp.clip(net, -NET_LIMIT, NET_LIMIT))
    error = target - a["output"]
    if job.last_target_only:
        error = jnp.where(target < 0, 0, error)
    if job.context:
        context = a[job.context] + job.mu * context if job.mu else a[job.context]
    if job.process == "test":
        return state, context, jnp.vdot(error, error)

    errors, gradients = {"output": error}, {}
    for name, (matrix, _), layer in reversed(list(zip(names, weights, job.layers(), strict=True))):
        linear = name == "output" and job.errmeas == "cee"
        delta, x = errors[name] if linear else errors[name] * a[name] * (1 - a[name]), sent[name]
        if layer.passes_error_back:
            edges = np.cumsum([pools[sender][0] for sender in pools[name][1]])[:-1]
            errors |= zip(pools[name][1], jnp.split(delta @ matrix, edges, axis=-1), strict=True)
        online = x.ndim == 1
        gradients[name] = (jnp.outer(delta, x), delta) if online else (delta.T @ x, delta.sum(0))

    def change(wed, weight, dweight):
        step = job.lrate * wed + job.momentum * dweight
        return step - job.wdecay * weight if job.wdecay else step

    changes = jax.tree.map(change, [gradients[name] for name in names], weights, changes)
    return (jax.tree.map(jnp.add, weights, changes), changes), context, jnp.vdot(error, error)


def run(job: Job, state, orders, inputs, targets, epochs):
    online = job.online
    cleared = jnp.full((job.ncontext,) if online else (job.sequences, job.ncontext), job.clearval)

    def step(carry, pattern):
        state, context, tss = carry
        state, context, pss = present(job, state, context, *pattern)
        return (state, context, tss + pss), None

    def sequence(carry, patterns):
        (state, _, tss), _ = jax.lax.scan(step, (carry[0], cleared, carry[1]), patterns)
        return state, tss

    def epoch(number, carry):
        carry = (carry[0], 0.0)
        if not online:
            return sequence(carry, (inputs, targets))
        order = orders[number % len(orders)]
        return jax.lax.scan(
            lambda c, s: (sequence(c, (inputs[s], targets[s])), None), carry, order
        )[0]

    if job.process == "test":
        return epoch(0, (state, 0.0))[1]
    return jax.lax.fori_loop(0, epochs, epoch, (state, 0.0))


class Runner:
    def __init__(self, job: Job) -> None:
        jax.config.update("jax_enable_x64", job.precision == "double")
        self.job = job
        members = [(member.weights(), member.orders()) for member in job.members()]
        function = partial(run, job)
        if job.networks > 1:
            weights, orders = jax.tree.map(lambda *parts: np.stack(parts), *members)
            shared_order = job.trainmode == "strain"
            orders = orders[0] if shared_order else orders
            function = jax.vmap(
                function, in_axes=(0, None if shared_order else 0, None, None, None)
            )
        else:
            weights, orders = members[0]
        patterns = job.patterns()
        if not job.online:
            patterns = [part.transpose(1, 0, 2).copy() for part in patterns]
        self.function = jax.jit(function)
        self.state = jax.device_put((weights, jax.tree.map(np.zeros_like, weights)))
        self.data = jax.device_put((orders, *patterns))

    def run(self, epochs: int) -> None:
        if self.job.process == "train":
            done = self.function(self.state, *self.data, epochs)
            self.state, self.tss = jax.block_until_ready(done)
        else:
            # Inside one compiled loop, XLA would notice that every test gives the same result.
            for _ in range(epochs):
                self.tss = jax.block_until_ready(self.function(self.state, *self.data, 1))

    def outcome(self) -> list[np.ndarray]:
        tss, weights = jax.device_get((self.tss, self.state[0]))
        if self.job.networks == 1:
            return outcome(tss, weights)
        return [
            part
            for k in range(self.job.networks)
            for part in outcome(tss[k], [(matrix[k], bias[k]) for matrix, bias in weights])
        ]


start = Runner
