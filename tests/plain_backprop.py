"""bp and srn in obvious NumPy, and random networks to compare them on."""

import numpy as np

import pdptool_py as pdp


class Plain:
    """Starts from a new network's weights, and presents one pattern at a time."""

    def __init__(self, net):
        self.net, self.options = net, dict(net.trainopts)
        self.groups = net.pool.weight_groups()
        self.w = {p: group[0].weight.copy() for group in self.groups for p in group[:1]}
        self.owner = {p: group[0] for group in self.groups for p in group}
        self.dw = {p: 0 * w for p, w in self.w.items()}
        self.wed = {p: 0 * w for p, w in self.w.items()}
        self.last_wed, self.gcor, self.pending = None, 0.0, 0
        self.stream = np.random.RandomState()
        self.stream.set_state(net._simulation.stream.state.get_state())
        self.act = self.last_target = None

    def forward(self, pool, act):
        if pool not in act:
            terms = [self.w[self.owner[p]] @ self.forward(p.sender, act) for p in pool.proj]
            self.netinput[pool] = sum(terms)
            act[pool] = 1 / (1 + np.exp(-np.clip(sum(terms), -15.935773, 15.935773)))
        return act[pool]

    def backward(self, pool, own, cee):
        if pool not in self.delta:
            out = [p for p in self.owner if p.sender is pool]
            back = sum(self.w[self.owner[p]].T @ self.backward(p.receiver, own, cee) for p in out)
            slope, error = self.act[pool] * (1 - self.act[pool]), own.get(pool, 0)
            self.error[pool] = error + back + 0 * slope
            self.delta[pool] = back * slope + error * (1 if cee else slope)
        return self.delta[pool]

    def split(self, row, kind):
        pools = self.net.pool.of_type(kind)
        return dict(zip(pools, np.split(row, np.cumsum([p.nunits for p in pools])), strict=False))

    def present(self, x, t, first, o):
        act, self.netinput = {self.net.pool[0]: np.ones(1), **self.split(x, "input")}, {}
        clearval = o.get("clearval", 0.5)
        for pool in filter(lambda pool: pool.is_context, self.net.pool):
            if self.act is None or (first and clearval >= 0):
                act[pool] = np.full(pool.nunits, clearval if clearval >= 0 else 0.5)
            else:
                act[pool] = self.act[pool.proj[0].sender] + o["mu"] * self.act[pool]
        for pool in self.net.pool:
            self.forward(pool, act)
        self.act, self.delta, self.error = act, {}, {}
        t = np.where(t == 1, o["tmax"], np.where(t == 0, 1 - o["tmax"], t))
        a = np.concatenate([act[pool] for pool in self.net.pool.of_type("output")])
        error = np.where((t >= 0) & (abs(t - a) >= o["errmargin"]), t - a, 0)
        self.pss = error @ error
        self.pce = -np.sum((t * np.log(a) + (1 - t) * np.log(1 - a))[t >= 0])
        for pool in self.netinput:
            self.backward(pool, self.split(error, "output"), o["errmeas"] == "cee")

    def update(self):
        o, learning = self.options, [p for p in self.w if p.lrate != 0]
        wed = np.concatenate([np.zeros(1), *(self.wed[p].ravel() for p in learning)])
        if o["follow"]:
            norms = (
                0 if self.last_wed is None else np.linalg.norm(wed) * np.linalg.norm(self.last_wed)
            )
            self.gcor, self.last_wed = (wed @ self.last_wed / norms if norms else 0.0), wed
        for p in learning:
            lrate = o["lrate"] if np.isnan(p.lrate) else p.lrate
            self.dw[p] = lrate * self.wed[p] - o["wdecay"] * self.w[p] + o["momentum"] * self.dw[p]
            limits = {"prandom": (0, np.inf), "nrandom": (-np.inf, 0)}
            self.w[p] = np.clip(self.w[p] + self.dw[p], *limits.get(p.rule[0], (-np.inf, np.inf)))
            self.wed[p] = 0 * self.wed[p]

    def count(self, grain):
        if self.options["lflag"] and self.options["lgrain"] == grain:
            self.pending = (self.pending + 1) % self.options["lgrainsize"]
            if self.pending == 0:
                self.update()

    def steps(self, patterns, training):
        """Yields after each pattern of one pass."""
        o = self.options if training else dict(self.net.testopts)
        inputs, targets, order = patterns.inputs, patterns.targets, range(len(patterns))
        if training and o["trainmode"] == "ptrain":
            order = np.argsort(self.stream.rand(len(patterns)))
        self.tss = self.tce = 0
        for sequence in order:
            start, end = patterns.starts[sequence : sequence + 2]
            for row in range(start, end):
                x, t, continues = inputs[row], targets[row], np.isnan(inputs[row, 0])
                if continues:
                    x = targets[-1] if self.last_target is None else self.last_target
                self.present(x, t, row == start and not continues, o)
                self.last_target, self.tss, self.tce = t, self.tss + self.pss, self.tce + self.pce
                if training:
                    for p, owner in self.owner.items():
                        if o["lflag"] and p.lrate != 0:
                            self.wed[owner] += np.outer(self.delta[p.receiver], self.act[p.sender])
                    if o["idleupdate"] or (t >= 0).any():
                        self.count("pattern")
                    if row == end - 1:
                        self.count("sequence")
                        if sequence == order[-1]:
                            self.count("epoch")
                yield


def random_network(seed, widest=45):
    """Any feed-forward graph, with contexts, constraints, options and patterns drawn at random."""
    rng = np.random.default_rng(seed)

    def pick(*choices):
        return choices[rng.integers(len(choices))]

    def size():
        return int(rng.integers(1, pick(4, 9, 18, widest) + 1))

    layout, plain = pick("symbols", "dense", "sparse"), rng.random() < 0.6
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
            net.connect(sender, pool, kind, label, lrate)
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
