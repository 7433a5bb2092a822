"""bp and srn in obvious NumPy, and random networks to compare them on."""

import collections
import functools

import numpy as np

import pdptool_py as pdp


def logistic(x):
    return 1 / (1 + np.exp(-np.clip(x, -15.935773, 15.935773)))


def softmax(x):
    return np.exp(x - x.max()) / np.exp(x - x.max()).sum()


# The activation from the net input, and the net input's gradient from the activation's.
UNITS = {
    "logistic": (logistic, lambda a, e: e * a * (1 - a)),
    "tanh": (np.tanh, lambda a, e: e * (1 - a * a)),
    "linear": (lambda x: x, lambda a, e: e),
    "relu": (lambda x: np.maximum(x, 0), lambda a, e: e * (a > 0)),
    "softmax": (softmax, lambda a, e: (np.diag(a) - np.outer(a, a)) @ e),
}


def splitmix(key, index):
    z = (key + (index + 1) * 0x9E3779B97F4A7C15) % 2**64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
    return z ^ z >> 31


def gaussians(path, count):
    key = functools.reduce(splitmix, path)
    u, v = (np.array([divmod(splitmix(key, i), 2**32) for i in range(count)]).T + 0.5) / 2**32
    return np.sqrt(-2 * np.log(u)) * np.sin(np.pi * (v - 0.5))


def alive(pool):
    return np.ones(pool.nunits) if pool.silenced is None else 1.0 - pool.silenced


class Plain:
    """Starts from a new network's weights, and presents one pattern at a time."""

    def __init__(self, net):
        self.net, self.options = net, dict(net.trainopts)
        self.groups = net.pool.weight_groups()
        self.w = {p: group[0].weight.copy() for group in self.groups for p in group[:1]}
        self.owner = {p: group[0] for group in self.groups for p in group}
        self.live = {p: 1.0 if p.live is None else p.live for p in self.w}
        self.dw, self.wed, self.m, self.v = ({p: 0 * w for p, w in self.w.items()} for _ in "1234")
        self.gain = {p: 1 + 0 * w for p, w in self.w.items()}
        self.last_wed, self.gcor, self.pending, self.updates = None, 0.0, 0, 0
        self.stream = np.random.RandomState()
        self.stream.set_state(net._simulation.stream.state.get_state())
        self.act = self.last_target = None
        self.trail = []  # the steps that error can still reach
        self.epochs = self.tests = 0

    def noise(self, pool, field):
        deviation = getattr(pool, field if self.training else f"test{field}")
        path = (self.net.seed, *self.moment, 2 * pool.index + (field == "actnoise"))
        return deviation * gaussians(path, pool.nunits) if deviation else 0

    def altered(self, pool, activation):
        return (activation + self.noise(pool, "actnoise")) * alive(pool)

    def forward(self, pool, act):
        if pool not in act:
            terms = [self.w[self.owner[p]] @ self.forward(p.sender, act) for p in pool.proj]
            self.netinput[pool] = sum(terms) + self.noise(pool, "netnoise")
            self.clean[pool] = UNITS[pool.actfunction][0](self.netinput[pool])
            act[pool] = self.altered(pool, self.clean[pool])
        return act[pool]

    def score(self, pool, t, o):
        """An output pool's error, delta and cross-entropy."""
        kind, a, clean = pool.actfunction, self.act[pool], self.clean[pool]
        if kind == "logistic":
            t = np.where(t == 1, o["tmax"], np.where(t == 0, 1 - o["tmax"], t))
        cares = t >= 0 if kind in ("logistic", "softmax") else t == t
        error = np.where(cares & (abs(t - a) >= o["errmargin"]), t - a, 0)
        delta, entropy, t = UNITS[kind][1](clean, error), 0, np.where(cares, t, 0)
        if kind == "logistic":
            p = np.where(alive(pool), clean, logistic(-np.inf))
            entropy = -np.sum(cares * (t * np.log(p) + (1 - t) * np.log(1 - p)))
            delta = error if o["errmeas"] == "cee" else delta
        if kind == "softmax":
            delta, entropy = t - a * t.sum(), -t @ np.log(a)
        return error, delta * alive(pool), entropy

    def backward(self, clean, own, later):
        """The gradients for activations and for net inputs, at one step."""

        @functools.cache
        def back(pool):
            out = [p for p in self.owner if p.sender is pool]
            through = [self.w[self.owner[p]].T @ delta(p.receiver) for p in out]
            return sum(through, np.zeros(pool.nunits)) + later.get(pool, 0)

        @functools.cache
        def delta(pool):
            slope = UNITS[pool.actfunction][1]
            return own.get(pool, 0) + slope(clean[pool], back(pool) * alive(pool))

        return {pool: back(pool) for pool in self.net.pool}, {pool: delta(pool) for pool in clean}

    def split(self, row, kind):
        pools = self.net.pool.of_type(kind)
        return dict(zip(pools, np.split(row, np.cumsum([p.nunits for p in pools])), strict=False))

    def present(self, x, t, first, o):
        act, self.netinput, self.clean = self.split(x, "input"), {}, {}
        clearval = o.get("clearval", 0.5)
        clears = self.act is None or (first and clearval >= 0)
        for pool in filter(lambda pool: pool.is_context, self.net.pool):
            if clears:
                act[pool] = np.full(pool.nunits, clearval if clearval >= 0 else 0.5)
            else:
                act[pool] = self.act[pool.proj[0].sender] + o["mu"] * self.act[pool]
        act = {pool: self.altered(pool, values) for pool, values in act.items()}
        act[self.net.pool[0]] = np.ones(1)
        for pool in self.net.pool:
            self.forward(pool, act)
        self.act = act
        if clears or not self.options.get("bptt"):
            self.trail = []
        self.trail.append((act, self.clean))
        scores = {pool: self.score(pool, t, o) for pool, t in self.split(t, "output").items()}
        errors, self.own, entropies = ({p: s[i] for p, s in scores.items()} for i in range(3))
        self.pss, self.pce = sum(e @ e for e in errors.values()), sum(entropies.values())
        back, self.delta = self.backward(self.clean, self.own, {})
        self.error = {pool: back[pool] + errors.get(pool, 0) for pool in self.clean}

    def add_gradient(self, frequency, mu):
        """The last step's error alone, passed back through every step that it can reach."""
        own, later = self.own, {}
        for act, clean in reversed(self.trail):
            back, delta = self.backward(clean, own, later)
            for p, owner in self.owner.items():
                if p.lrate != 0:
                    gradient = np.outer(delta[p.receiver], act[p.sender])
                    self.wed[owner] += frequency * gradient * self.live[owner]
            own, later = {}, collections.defaultdict(float)
            for pool in filter(lambda pool: pool.is_context, self.net.pool):
                later[pool.proj[0].sender] += back[pool] * alive(pool)
                later[pool] += mu * back[pool] * alive(pool)

    def change(self, p, length):
        o, wed, t = self.options, self.wed[p], self.updates
        lrate, momentum = o["lrate"] if np.isnan(p.lrate) else p.lrate, o["momentum"]
        if o["optimizer"] == "adam":
            self.m[p] = momentum * self.m[p] + (1 - momentum) * wed
            self.v[p] = 0.999 * self.v[p] + 0.001 * wed**2
            root = np.sqrt(self.v[p] / (1 - 0.999**t))
            return lrate * self.m[p] / (1 - momentum**t) / (root + 1e-8)
        if o["optimizer"] == "dbd":
            self.gain[p][wed * self.dw[p] > 0] += 0.1
            self.gain[p][wed * self.dw[p] < 0] *= 0.9
        if o["optimizer"] == "dougs":
            wed = wed / max(1, length)
        return lrate * self.gain[p] * wed + momentum * self.dw[p]

    def update(self):
        o, learning = self.options, [p for p in self.w if p.lrate != 0]
        wed = np.concatenate([np.zeros(1), *(self.wed[p].ravel() for p in learning)])
        if o["follow"]:
            norms = (
                0 if self.last_wed is None else np.linalg.norm(wed) * np.linalg.norm(self.last_wed)
            )
            self.gcor, self.last_wed = (wed @ self.last_wed / norms if norms else 0.0), wed
        self.updates, self.trail = self.updates + 1, []
        for p in learning:
            self.dw[p] = self.change(p, np.linalg.norm(wed)) - o["wdecay"] * self.w[p]
            limits = {"prandom": (0, np.inf), "nrandom": (-np.inf, 0)}
            self.w[p] = np.clip(self.w[p] + self.dw[p], *limits.get(p.rule[0], (-np.inf, np.inf)))
            self.wed[p] = 0 * self.wed[p]

    def count(self, grain):
        if self.options["lflag"] and self.options["lgrain"] == grain:
            self.pending = (self.pending + 1) % self.options["lgrainsize"]
            if self.pending == 0:
                self.update()

    def schedule(self, patterns):
        """The pass's sequences, and what multiplies each."""
        count, mode = len(patterns), self.options["trainmode"]
        frequency = np.ones(count) if patterns.frequency is None else patterns.frequency
        if not self.training:
            return range(count), np.ones(count)
        if mode == "rtrain":
            draws = self.stream.rand(count) * frequency.sum()
            return np.searchsorted(frequency.cumsum(), draws, "right"), np.ones(count)
        return np.argsort(self.stream.rand(count)) if mode == "ptrain" else range(count), frequency

    def steps(self, patterns, training):
        """Yields after each pattern of one pass."""
        o = self.options if training else dict(self.net.testopts)
        inputs, targets, self.training = patterns.inputs, patterns.targets, training
        order, frequency = self.schedule(patterns)
        self.tests += not training
        self.moment = [2 * self.epochs if training else 2 * self.tests + 1, 0]
        self.epochs += training
        self.tss, self.tce, self.trail = 0, 0, []
        kinds = [p.actfunction for p in self.net.pool.of_type("output") for _ in range(p.nunits)]
        signed = ~np.isin(kinds, ["logistic", "softmax"])
        for position, sequence in enumerate(order, 1):
            start, end = patterns.starts[sequence : sequence + 2]
            self.frequency = frequency[sequence]
            for row in range(start, end):
                x, t, continues = inputs[row], targets[row], np.isnan(inputs[row, 0])
                if continues:
                    x = targets[-1] if self.last_target is None else self.last_target
                self.present(x, t, row == start and not continues, o)
                self.last_target = t
                self.tss += self.frequency * self.pss
                self.tce += self.frequency * self.pce
                self.moment[1] += 1
                if training:
                    if o["lflag"]:
                        self.add_gradient(self.frequency, o.get("mu"))
                    if o["idleupdate"] or ((t >= 0) | (signed & (t < 0))).any():
                        self.count("pattern")
                    if row == end - 1:
                        self.count("sequence")
                        if position == len(order):
                            self.count("epoch")
                yield


def random_network(seed, widest=45, by_pattern=False):
    """Any feed-forward graph, with contexts, constraints, options and patterns drawn at random."""
    rng = np.random.default_rng(seed)

    def pick(*choices):
        return choices[rng.integers(len(choices))]

    def size():
        return int(rng.integers(1, pick(4, 9, 18, widest) + 1))

    layout, plain = pick("symbols", "dense", "sparse"), rng.random() < 0.6 or by_pattern
    net = pdp.Network("srn", seed=seed)
    senders = [net.add_pool(f"in{i}", size() + 1, "input") for i in range(pick(1, 1, 2))]
    width = net.pool.width("input")
    sizes = [size() for _ in range(pick(0, 1, 1, 1, 2, 3))]
    computed = [net.add_pool(f"h{i}", n) for i, n in enumerate(sizes)]
    sizes = (
        pick([width], [1, width - 1])
        if layout == "symbols"
        else [size() for _ in range(pick(1, 1, 2))]
    )
    computed += [net.add_pool(f"out{i}", n, "output") for i, n in enumerate(sizes)]
    for i in range(pick(0, 1, 1, 1, 2)):
        source = pick(*computed, *computed, *senders)
        senders.append(net.add_pool(f"context{i}", source.nunits))
        net.connect(source, senders[-1], "copyback")
    for pool in computed:
        chosen = [s for s in [net.pool[0], *senders] if s is senders[-1] or rng.random() < 0.7]
        for sender in chosen:
            kind = pick("random", "random", "scalar")
            kind = kind if plain else pick(kind, kind, "prandom", "nrandom", "linked", "linked")
            label = f"{pool.nunits}x{sender.nunits}" if kind == "linked" else 0.25
            lrate = np.nan if kind == "linked" else pick(np.nan, np.nan, np.nan, 0, 0.07)
            net.connect(sender, pool, kind, label, (lrate or np.nan) if by_pattern else lrate)
        senders.append(pool)
    randomise_options(net, rng, plain)
    net.loadpattern(random_patterns(net, rng, layout))
    return net


def randomise_options(net, rng, online):
    choices = {
        "lrate": (0.02, 0.05, 0.05, 0.1, 0),
        "momentum": (0, 0.5, 0.9, 0.9),
        "wdecay": (0, 0, 0.003),
        "wrange": (0.5, 1, 1, 2),
        "trainmode": ("strain", "ptrain"),
        "tmax": (1, 1, 0.9),
        "errmeas": ("sse", "cee"),
        "errmargin": (0, 0, 0.2),
        "mu": (0, 0.5),
        "clearval": (0.5, 0, -1),
        "idleupdate": (1, 1, 0),
    }
    if not online:
        choices |= {
            "lgrain": ("pattern", "sequence", "epoch"),
            "lgrainsize": (1, 1, 2, 5, 30),
            "follow": (0, 1),
            "lflag": (1,) * 9 + (0,),
        }
    chosen = {name: values[rng.integers(len(values))] for name, values in choices.items()}
    net.settrainopts({name: value for name, value in chosen.items() if name in net.trainopts})


def random_patterns(net, rng, layout, sequences=8):
    nin, nout = net.pool.width("input"), net.pool.width("output")
    lengths = rng.integers(1, 8, rng.integers(1, sequences + 1))
    if layout == "symbols":
        strings = [rng.integers(nin, size=n + 1).astype(str).tolist() for n in lengths]
        strings = [["#", *s[1:]] if rng.random() < 0.3 else s for s in strings]
        return pdp.Patterns.from_symbols(strings, [str(i) for i in range(nin)])
    pairs, silent = [], rng.choice([0, 0.6])
    for n in lengths:
        inputs = rng.uniform(-1, 1, (n, nin)) * (layout == "dense" or rng.random((n, nin)) < 0.15)
        targets = rng.choice([0, 0, 1, 1, 0.3, -1, np.nan], (n, nout))
        targets[rng.random(n) < silent] = np.nan
        pairs.append((inputs, targets))
    return pdp.Patterns.from_sequences(pairs)


def random_extended_network(seed, widest=45, by_pattern=False):
    """The same, with unit types, frequencies, bptt, optimisers, masks, lesions and noise."""
    net, rng = random_network(seed, widest, by_pattern), np.random.default_rng([seed, 1])
    options, outputs = net.trainopts, net.pool.of_type("output")
    # So that some networks have few features, and so suit the accelerators.
    typed, noisy, silenced, cut, weighted, batched = rng.random(6) < [0.7, 0.3, 0.3, 0.3, 0.4, 0.5]
    for pool in net.pool[1:]:
        is_computed = bool(pool.proj) and not pool.is_context
        if typed and is_computed:
            pool.actfunction = str(
                rng.choice(list(UNITS)[: 4 + (pool in outputs and pool.nunits > 1)])
            )
        is_softmax = pool.actfunction == "softmax"
        for field in ("actnoise", "netnoise", "testactnoise", "testnetnoise"):
            has_site = is_computed if "net" in field else not is_softmax
            if noisy and has_site and rng.random() < (0.4 if is_computed else 0.15):
                setattr(pool, field, rng.uniform(0.05, 0.3))
        if silenced and not is_softmax and rng.random() < (0.5 if is_computed else 0.2):
            net.lesion(pool, fraction=0.3, seed=seed)
        for projection in pool.proj:
            if cut and projection.has_weights and rng.random() < 0.3:
                net.lesion(projection, fraction=0.4, seed=seed)
            elif cut and projection.has_weights and rng.random() < 0.3:
                projection.density = 0.6
    kinds = {pool.actfunction for pool in outputs}
    if kinds - {"logistic", "softmax"} or any(p.actnoise or p.testactnoise for p in outputs):
        options.errmeas = "sse"
    options.errmargin *= "softmax" not in kinds
    options.tmax = options.tmax if "logistic" in kinds else 1
    if {pool.actfunction for pool in net.pool} & {"linear", "relu"}:
        options.update(lrate=options.lrate / 30, wrange=0.3, momentum=options.momentum / 2)
        options.mu /= 3
        for projection in net.pool.projections():
            projection.lrate /= 30
    if batched and not by_pattern:
        options.optimizer = str(rng.choice(["momentum", "adam", "dbd", "dougs"]))
        if any(pool.is_context for pool in net.pool) and rng.random() < 0.8:
            grain = str(rng.choice(["pattern", "sequence", "epoch"]))
            size = int(rng.choice([2, 5, 11] if grain == "pattern" else [1, 1, 3]))
            options.update(bptt=1, lgrain=grain, lgrainsize=size)
    patterns = net.patterns_for("train")
    if patterns.target_rows.symbols is None:
        patterns = with_targets_to_suit(patterns, outputs, rng)
    if weighted:
        patterns = patterns.with_frequency(rng.choice([1, 0.2, 0.5, 1.7], len(patterns)))
    if rng.random() < 0.2:
        options.trainmode = "rtrain"
    net.loadpattern(patterns, usefor="both")
    return net


def with_targets_to_suit(patterns, outputs, rng):
    targets, start = patterns.targets.copy(), 0
    for pool in outputs:
        part, start = targets[:, start : start + pool.nunits], start + pool.nunits
        if pool.actfunction == "softmax":
            is_idle = np.isnan(part[:, 0])
            part[:] = rng.dirichlet(np.ones(pool.nunits), len(part)) * rng.choice([1, 0.7])
            part[is_idle] = np.nan
        elif pool.actfunction == "logistic":
            part[part < 0] = np.nan
    cuts = patterns.starts[1:-1]
    pairs = zip(np.split(patterns.inputs, cuts), np.split(targets, cuts), strict=True)
    return pdp.Patterns.from_sequences(list(pairs))


def on_each_loop(net):
    """Yields a copy of the network for each loop that accepts it, with that loop forced."""
    for loop in ("general", "online", "narrow", "lanes"):
        twin = net.copy()
        twin.settrainopts(loop=loop)
        try:
            twin.copy().train(1)
        except pdp.OptionError as error:
            assert f"The {loop} loop" in str(error)
        else:
            yield twin


def everything(net):
    """All the numbers that a user can read from a network."""
    parts = [getattr(p, name) for p in net.pool.projections() for name in net.program.matrices]
    parts += [getattr(pool, name) for pool in net.pool for name in net.program.vectors]
    return [*parts, [net.epochno, net.patno, net.tss, net.tce, net.pss, net.pce]]


def close(actual, expected, what=""):
    np.testing.assert_allclose(actual, expected, rtol=1e-10, atol=1e-10, err_msg=str(what))


def assert_same_weights(net, plain):
    for projection, owner in plain.owner.items():
        close(projection.weight, plain.w[owner], projection)
        close(projection.dweight, plain.dw[owner], projection)
        close(projection.wed, plain.wed[owner], projection)


def assert_same_step(net, plain):
    for name in ("tss", "pss", "tce", "pce", "gcor"):
        close(getattr(net, name), getattr(plain, name), name)
    for pool in net.pool:
        close(pool.activation, plain.act[pool], pool)
        for name in ("netinput", "error", "delta"):
            close(getattr(pool, name), getattr(plain, name).get(pool, 0), (pool, name))
