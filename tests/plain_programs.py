"""A network of pa, cl, rbp, iac or cs as plain NumPy arrays, and rbp's rules on them."""

import numpy as np
from plain_backprop import UNITS, alive, gaussians
from random_programs import close

LIMIT = 15.935773


class Plain:
    """A network as one matrix over all its units, the bias first."""

    def __init__(self, net):
        self.net, self.patterns = net, net.patterns_for(1)
        edges = np.cumsum([0, *(pool.nunits for pool in net.pool)])
        self.span = {pool.name: slice(*edges[pool.index : pool.index + 2]) for pool in net.pool}
        self.types = np.repeat([pool.type for pool in net.pool], np.diff(edges))
        self.n = edges[-1]
        self.w = self.matrix(lambda each: each.weight)
        self.alive = np.concatenate([alive(pool) for pool in net.pool])
        self.random = np.random.RandomState(net.seed)
        if net.program.learns:
            self.random.rand(sum(each.weight.size for each in net.pool.projections()))
            usual = net.trainopts.lrate
            self.live = self.matrix(lambda each: 1 if each.live is None else each.live)
            self.lrate = self.live * self.matrix(
                lambda each: usual if np.isnan(each.lrate) else each.lrate
            )

    def matrix(self, value):
        whole = np.zeros((self.n, self.n))
        for each in self.net.pool.projections():
            whole[self.span[each.receiver.name], self.span[each.frompool]] = value(each)
        return whole

    def vector(self, name):
        return np.concatenate([getattr(pool, name) for pool in self.net.pool])

    def order(self):
        """An epoch's patterns, each with what multiplies it."""
        count, mode = len(self.patterns), self.net.trainopts.trainmode
        frequency = np.ones(count) if self.patterns.frequency is None else self.patterns.frequency
        if mode == "rtrain":
            draws = self.random.rand(count) * frequency.sum()
            return [(k, 1) for k in np.searchsorted(frequency.cumsum(), draws, "right")]
        order = np.argsort(self.random.rand(count)) if mode == "ptrain" else range(count)
        return [(k, frequency[k]) for k in order]

    def check_training(self, epoch, epochs=3):
        close([epoch() for _ in range(epochs)], self.net.train(epochs).tss)
        close(self.matrix(lambda each: each.weight), self.w)


def logit(value):
    value = value.clip(1e-9, 1 - 1e-9)
    return np.log(value / (1 - value)).clip(-LIMIT, LIMIT)


NETINPUT_GIVING = {
    "logistic": logit,
    "tanh": lambda a: logit((1 + a) / 2) / 2,
    "linear": lambda a: a,
    "relu": lambda a: a,
    "softmax": lambda a: np.log(a.clip(min=1e-9)).clip(min=-LIMIT),
}


class PlainRbp(Plain):
    def by_pool(self, rule, *rows):
        """`rule(pool, ...)` on each pool's part of the rows, joined again."""
        parts = [rule(x, *(row[self.span[x.name]] for row in rows)) for x in self.net.pool]
        return np.concatenate(parts)

    def noise(self, field, moment):
        def of_pool(pool):
            path = (self.net.seed, *moment, 2 * pool.index + field.endswith("actnoise"))
            deviation = getattr(pool, field)
            return deviation * gaussians(path, pool.nunits) if deviation else np.zeros(pool.nunits)

        return self.by_pool(of_pool)

    def events_of(self, pattern, ticks):
        nticks = self.net.trainopts.nticks
        given = {kind: np.full((ticks + 1, self.n), np.nan) for kind in ("hard", "soft", "target")}
        events = next(self.patterns.events.in_patterns([pattern]))
        for kind, pool, start, duration, values in events:
            first, last = (int(time * nticks + 0.5) for time in (start, start + duration))
            given[kind][first + 1 : last + 1, self.span[pool]] = values
        given["hard"][0] = given["hard"][1]
        for pool in self.net.pool:
            if not pool.proj:
                part = given["hard"][:, self.span[pool.name]]
                part[np.isnan(part)] = pool.type == "bias"
        return given.values()

    def unroll(self, pattern, noise_pass, position):
        """One pattern's activations, errors and cross-entropy by tick, and its wed."""
        o, w = self.net.trainopts, self.w
        ticks, dt, prefix = o.nintervals * o.nticks, 1 / o.nticks, "test" * (noise_pass % 2)
        hard, soft, target = self.events_of(pattern, ticks)
        free, a, clean, net = np.isnan(hard), np.zeros_like(hard), np.zeros_like(hard), w[:, 0]
        for t in range(ticks + 1):
            moment, noise = (noise_pass, position * ticks + t - 1), 0
            if t:
                net = dt * (w @ a[t - 1] + np.nan_to_num(soft[t])) + (1 - dt) * net
                net += self.noise(f"{prefix}netnoise", moment)
                noise = self.noise(f"{prefix}actnoise", moment)
            clean[t] = self.by_pool(lambda pool, x: UNITS[pool.actfunction][0](x), net)
            a[t] = (np.where(free[t], clean[t], hard[t]) + noise) * self.alive
            held = self.by_pool(lambda pool, v: NETINPUT_GIVING[pool.actfunction](v), hard[t])
            net = np.where(free[t], net, held)

        kinds = self.by_pool(lambda pool: [pool.actfunction] * pool.nunits)
        logistic, softmax = kinds == "logistic", kinds == "softmax"
        softened = np.where(target == 1, o.tmax, np.where(target == 0, 1 - o.tmax, target))
        target = np.where(logistic, softened, target)
        cared = free & np.where(logistic | softmax, target >= 0, ~np.isnan(target))
        target = np.where(cared, target, 0)
        error = np.where(cared & (abs(target - a) >= o.errmargin), target - a, 0)
        v = np.where(self.alive, clean, 1 / (1 + np.exp(LIMIT))).clip(1e-300, 1 - 1e-9)
        entropy = cared * -(
            (logistic | softmax) * target * np.log(v) + logistic * (1 - target) * np.log(1 - v)
        )

        def gradient(pool, a, back, error, target):
            through = UNITS[pool.actfunction][1]
            if pool.actfunction == "softmax":
                return through(a, back) + target - a * target.sum()
            return through(a, back) + (error if o.errmeas == "cee" else through(a, error))

        g, wed = np.zeros(self.n), np.zeros_like(w)
        for t in range(ticks, -1, -1):
            now = self.by_pool(gradient, clean[t], dt * w.T @ g, error[t], target[t])
            g = free[t] * self.alive * (now + (1 - dt) * g)
            wed += dt * np.outer(g, a[t - 1]) if t else np.outer(g, np.eye(self.n)[0])
        return a[1:], error[1:], entropy[1:], wed * (self.lrate > 0)

    def updates(self):
        """A generator that is sent each update's wed."""
        o, updates = self.net.trainopts, 0
        sign = self.matrix(lambda x: {"prandom": 1, "nrandom": -1}.get(x.constraint_type, 0))
        change, mean, square, gain = 0 * self.w, 0, 0, 1 + 0 * self.w
        while True:
            wed, updates = (yield), updates + 1
            if o.optimizer == "adam":
                mean = o.momentum * mean + (1 - o.momentum) * wed
                square = 0.999 * square + 0.001 * wed**2
                root = np.sqrt(square / (1 - 0.999**updates))
                change = self.lrate * mean / (1 - o.momentum**updates) / (root + 1e-8)
            else:
                if o.optimizer == "dbd":
                    gain = np.select(
                        [wed * change > 0, wed * change < 0], [gain + 0.1, gain * 0.9], gain
                    )
                length = max(1, np.linalg.norm(wed)) if o.optimizer == "dougs" else 1
                change = self.lrate * gain * wed / length + o.momentum * change
            change = (change - o.wdecay * self.w) * (self.lrate > 0)
            self.w += change
            self.w[self.w * sign < 0] = 0

    def epochs(self):
        """Yields each epoch's tss."""
        o, wed, waiting, updates = self.net.trainopts, 0, 0, self.updates()
        next(updates)
        for epoch in range(1000):
            tss, order = 0, self.order()
            for position, (pattern, frequency) in enumerate(order):
                _, error, _, more = self.unroll(pattern, 2 * epoch, position)
                tss, wed = tss + frequency * np.sum(error**2), wed + frequency * more
                waiting += o.lgrain == "pattern" or position == len(order) - 1
                if waiting == o.lgrainsize:
                    updates.send(wed)
                    wed = waiting = 0
            yield tss
