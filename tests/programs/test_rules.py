"""Each program against the rules of its manual page, in plain NumPy."""

import numpy as np
import pytest
import random_programs
from plain_backprop import logistic
from plain_programs import Plain
from random_programs import close, damaged

pytestmark = pytest.mark.usefixtures("kernel")


def networks(make):
    """Plain ones, and then some with lesions, masks and frequencies."""
    yield from map(make, range(1, 25))
    yield from (damaged(make(seed), seed) for seed in range(25, 41))


def associate(plain, pattern, random, learns):
    """`learns` multiplies the change in the weights."""
    o, outputs = plain.net.trainopts, plain.types == "output"
    x, t = plain.patterns.inputs[pattern], plain.patterns.targets[pattern]
    if o.noise:
        x, t = (each + o.noise * (2 * random.rand(len(each)) - 1) for each in (x, t))
    a = np.concatenate([[1], x, 0 * t]) * plain.alive
    net = (plain.w @ a)[outputs]
    chance = logistic(net / o.temp) if o.temp else 1.0 * (net > 0)
    out = {"linear": net, "threshold": 1.0 * (net > 0)}.get(o.actfunction, chance)
    if o.actfunction == "stochastic":
        out = 1.0 * (random.rand(len(t)) < chance)
    out = out * plain.alive[outputs]
    signal = learns * (t if o.lrule == "hebb" else t - out) * plain.alive[outputs]
    plain.w[outputs] += plain.lrate[outputs] * np.outer(signal, a)
    lengths = np.linalg.norm(t) * np.linalg.norm(out)
    measures = [t @ out / len(t), np.sqrt(out @ out / len(t)), t @ out / lengths if lengths else 0]
    return [sum((t - out) ** 2), *measures, *a[1 : 1 + len(x)], *out]


def test_pa():
    for net in networks(random_programs.pa):
        plain, learns = Plain(net), net.trainopts.lflag
        plain.check_training(
            lambda p=plain, learns=learns: sum(
                f * associate(p, k, p.random, learns * f)[0] for k, f in p.order()
            )
        )
        random, result = np.random.RandomState(net.seed + 1), net.test()
        rows = np.array([associate(plain, k, random, False) for k in range(7)])
        close(np.transpose([result.pss, result.ndp, result.nvl, result.vcor]), rows[:, :4])
        close(result.output, rows[:, -net.pool.width("output") :])
        close([net.pss, net.ndp, net.nvl, net.vcor, *plain.vector("activation")[1:]], rows[-1])


def compete(plain, pattern, learns):
    a, pss, winners = np.append(1, plain.patterns.inputs[pattern]), 0, []
    a, lrange = a * plain.alive[: len(a)], plain.net.trainopts.lrange
    for each in plain.net.pool.projections():
        place = plain.span[each.receiver.name], plain.span[each.frompool]
        w, x, alive = plain.w[place], a[place[1]], plain.alive[place[0]]
        winner = np.argmax(np.where(alive, w @ x, -1))
        near, positions = np.eye(len(w))[winner], each.receiver.positions
        if lrange:
            near = np.exp(-np.sum((positions - positions[winner]) ** 2, axis=1) / (2 * lrange**2))
        winners.append(near * alive)
        if x.any() and alive.any():
            gap = x / x.sum() - w
            pss += gap[winner] @ gap[winner]
            w += learns * plain.lrate[place] * winners[-1][:, None] * gap
    return [pss, *np.concatenate(winners)]


def test_cl():
    for net in networks(random_programs.cl):
        first = net.pool.projections()[0]
        drawn = np.random.RandomState(net.seed).rand(*first.shape[::-1]).T
        live = 1 if first.live is None else first.live
        close(first.weight, drawn / drawn.sum(axis=1, keepdims=True) * live)
        plain = Plain(net)
        plain.check_training(lambda p=plain: sum(compete(p, k, True)[0] for k, _ in p.order()))
        result = net.test()
        close(np.c_[result.pss, result.output], [compete(plain, k, False) for k in range(9)])


def test_iac():
    for net in networks(random_programs.iac):
        plain, o, rows = Plain(net), net.testopts, []
        for outside in o.estr * plain.patterns.inputs:
            a = o.rest * plain.alive[1:]
            for _ in range(o.ncycles):
                senders = np.append(1, a.clip(min=0))
                up = o.alpha * plain.w[1:].clip(min=0) @ senders + outside.clip(min=0)
                down = o.gamma * plain.w[1:].clip(max=0) @ senders + outside.clip(max=0)
                change = (up + down) * np.where(up + down > 0, o.max - a, a - o.min)
                if o.actfunction == "grossberg":
                    change = up * (o.max - a) + down * (a - o.min)
                a = np.clip(a + change - o.decay * (a - o.rest), o.min, o.max) * plain.alive[1:]
                rows.append(a)
        close(np.hstack(list(net.test().activation.values())), rows)
        shown = [plain.vector(name)[1:] for name in ("excitation", "inhibition", "netinput")]
        close(shown, [up, down, up + down])


def relax(plain, a, outside, temperature):
    o, w, bias = plain.net.testopts, plain.w[1:, 1:], plain.w[1:, 0]
    clamped = (outside != 0) & o.clamp
    a[clamped] = outside[clamped] > 0
    a *= plain.alive[1:]
    for _ in range(o.nupdates):
        if clamped[i := int(plain.random.rand() * len(a))] or not plain.alive[i + 1]:
            continue
        net = o.istr * (w[i] @ a + bias[i]) + o.estr * outside[i]
        if o.actfunction == "schema":
            a[i] = np.clip(a[i] + net * (1 - a[i] if net > 0 else a[i]), 0, 1)
        else:
            a[i] = plain.random.rand() < (logistic(net / temperature) if temperature else net > 0)
    inside = a @ w @ a / 2 + bias @ a
    return inside if o.clamp else o.istr * inside + o.estr * outside @ a


def test_cs():
    for net in networks(random_programs.cs):
        plain, o, rows = Plain(net), net.testopts, []
        for outside in plain.patterns.inputs:
            a = np.zeros(plain.n - 1)
            for cycle in range(o.ncycles):
                temperature = np.interp(cycle, *o.annealsched.T)
                rows.append([cycle + 1, temperature, relax(plain, a, outside, temperature), *a])
        result = net.test()
        measures = [result.cycleno, result.temperature, result.goodness]
        close(np.column_stack([*measures, *result.activation.values()]), rows)
        close([net.cycleno, net.temperature, net.goodness], rows[-1][:3])


def test_schema_units_that_were_set_out_of_range_follow_the_same_rule():
    net = random_programs.cs(2)
    net.settestopts(testset="")
    plain = Plain(net)
    for pool in net.pool[1:]:
        pool.activation = np.linspace(-1, 2, pool.nunits)
    a = plain.vector("activation")[1:]
    close(net.test().goodness, [relax(plain, a, 0 * a, 1) for _ in range(6)])
    close(plain.vector("activation")[1:], a)
