"""Random networks of each program, with sizes on both sides of the vector widths."""

import numpy as np

import pdptool_py as pdp

SIZES = [1, 2, 3, 5, 8, 9, 17, 26, 33, 41]


def close(ours, plain, tolerance=1e-10):
    np.testing.assert_allclose(ours, plain, rtol=tolerance, atol=tolerance)


def pick(random, *choices):
    return choices[random.randint(len(choices))]


def add_pools(net, random, type, most):
    return [
        net.add_pool(f"{type}{number}", pick(random, *SIZES), type)
        for number in range(random.randint(1, most + 1))
    ]


def some_inputs(random, count, width):
    one_hot = np.eye(width)[random.randint(width, size=count)]
    graded = random.rand(count, width) * (random.rand(count, width) < pick(random, 0.15, 0.4, 1))
    return pick(random, one_hot, graded, graded)


def pa(seed):
    random, net = np.random.RandomState(seed), pdp.Network("pa", seed=seed)
    inputs, outputs = add_pools(net, random, "input", 2), add_pools(net, random, "output", 2)
    for pool in outputs:
        for sender in [*pick(random, [], ["bias"]), *inputs]:
            net.connect(sender, pool, lrate=pick(random, None, None, 0, 0.01))
    net.settrainopts(
        actfunction=("linear", "threshold", "sigmoid", "stochastic")[seed % 4],
        lrule=pick(random, "delta", "hebb"),
        trainmode=pick(random, "strain", "ptrain"),
        lflag=seed % 11 != 10,
        temp=pick(random, 0, 0.5, 15),
        noise=pick(random, 0, 0.2),
        lrate=0.02,
        wrange=0.5,
    )
    targets = some_inputs(random, 7, net.pool.width("output")) * pick(random, 1, 1, -1)
    net.loadpattern(pdp.Patterns(some_inputs(random, 7, net.pool.width("input")), targets))
    return net


def cl(seed):
    random, net = np.random.RandomState(seed), pdp.Network("cl", seed=seed)
    inputs = [
        net.add_pool(f"input{number}", pick(random, *SIZES[3:]), "input") for number in range(2)
    ]
    for pool in add_pools(net, random, "output", 3):
        net.connect(pick(random, *inputs), pool, lrate=pick(random, None, None, 0, 0.5))
    net.settrainopts(lrate=pick(random, 0.05, 0.2, 1), trainmode=pick(random, "strain", "ptrain"))
    net.loadpattern(pdp.Patterns(some_inputs(random, 9, net.pool.width("input"))))
    for pool in net.pool.of_type("output"):
        pool.positions = 4 * random.rand(pool.nunits, 2)
    net.settrainopts(lrange=pick(random, 0, 0, 0.8))
    return net


def some_event(random, pools, nintervals):
    pool = pick(random, *pools)
    kind = pick(random, "hard", "soft", "target", "target") if pool.proj else "hard"
    values = pick(random, random.rand(pool.nunits), random.randint(2, size=pool.nunits) * 1.0)
    if kind != "soft" and random.rand() < 0.4:
        values[random.rand(pool.nunits) < 0.5] = np.nan
    start = pick(random, 0, random.uniform(0, nintervals - 1))
    return kind, pool.name, start, random.uniform(1, nintervals), values


def rbp(seed, npatterns=3):
    random, net = np.random.RandomState(seed), pdp.Network("rbp", seed=seed)
    pools = [
        *add_pools(net, random, "input", 1),
        *add_pools(net, random, "hidden", 2),
        *add_pools(net, random, "inout", 2),
    ]
    for pool in pools[seed % 2 :]:
        for sender in net.pool:
            if random.rand() < 0.55 or (sender is pools[0] and pool is pools[-1]):
                kind = pick(random, "random", "random", "random", "prandom", "nrandom")
                net.connect(sender, pool, kind, lrate=pick(random, None, None, None, 0, 0.002))
    net.settrainopts(
        nintervals=random.randint(2, 5),
        nticks=random.randint(1, 5),
        lrate=0.01,
        wrange=0.6,
        wdecay=pick(random, 0, 0.01),
        errmeas=pick(random, "sse", "cee"),
        errmargin=pick(random, 0, 0.2),
        tmax=pick(random, 1, 0.9),
        lgrain=pick(random, "pattern", "epoch"),
        lgrainsize=pick(random, 1, 1, 2),
        trainmode=pick(random, "strain", "ptrain"),
        follow=seed % 3 == 0,
    )
    nintervals = net.trainopts.nintervals
    events = [[some_event(random, pools, nintervals) for _ in range(6)] for _ in range(npatterns)]
    net.loadpattern(events)
    return net


def extended_rbp(seed, npatterns=3):
    """With other unit types, noise, an optimizer, lesions, masks and frequencies."""
    random, net = np.random.RandomState(seed), rbp(seed, npatterns)
    for pool in net.pool[1:]:
        for each in pool.proj:
            each.lrate = each.lrate / 10 / npatterns
        if pool.proj:
            kinds = [
                "logistic",
                "tanh",
                "linear",
                "relu",
                *["softmax"] * 2 * (pool.type == "inout" and pool.nunits > 1),
            ]
            pool.actfunction = pick(random, *kinds)
        for noise in ("actnoise", "testactnoise", "netnoise", "testnetnoise"):
            if pool.proj if "net" in noise else pool.actfunction != "softmax":
                setattr(pool, noise, pick(random, 0, 0, 0, 0.1))

    def to_suit(kind, pool, start, duration, values):
        units = net.pool[pool].actfunction
        if units == "softmax":
            values = np.nan_to_num(values) / len(values)
        return (
            kind,
            pool,
            start,
            duration,
            2 * values - 1 if units in ("tanh", "linear") else values,
        )

    events = net.patterns["patterns"].events.in_patterns(range(npatterns))
    net.loadpattern([[to_suit(*event) for event in each] for each in events], usefor="both")
    net.settrainopts(
        optimizer=("momentum", "adam", "dbd", "dougs")[seed % 4],
        lgrainsize=pick(random, 1, 2, npatterns),
        errmeas="sse",
        errmargin=0,
        tmax=1,
        lrate=0.0002 / npatterns,
        wrange=0.3,
    )
    return damaged(net, seed)


def damaged(net, seed):
    """The network with lesions and masks and, if it learns, frequencies."""
    random = np.random.RandomState(seed)
    for pool in net.pool[1:]:
        if random.rand() < 0.4 and pool.actfunction != "softmax":
            net.lesion(pool, fraction=pick(random, 0.3, 0.3, 0.3, 1), seed=seed)
        for each in pool.proj:
            if random.rand() < 0.2:
                each.density = 0.6
            if random.rand() < 0.2:
                net.lesion(pool, frompool=each.frompool, fraction=0.4, seed=seed)
    if net.program.learns and seed % 3:
        patterns = net.patterns_for("train")
        net.loadpattern(patterns.with_frequency(2 * random.rand(len(patterns))), usefor="both")
        if seed % 3 == 1 or net.type == "cl":
            net.settrainopts(trainmode="rtrain")
    return net


def settling(type, random, seed):
    net = pdp.Network(type, seed=seed)
    pools = add_pools(net, random, "hidden", 4)
    for pool in pools:
        for sender in net.pool:
            if random.rand() < 0.7:
                net.connect(sender, pool, weight=0.3 * random.randn(pool.nunits, sender.nunits))
    width = sum(pool.nunits for pool in pools)
    inputs = some_inputs(random, 3, width) * pick(random, 1, random.choice([-1, 1], width))
    net.loadpattern(pdp.Patterns(inputs))
    return net


def iac(seed):
    random = np.random.RandomState(seed)
    net = settling("iac", random, seed)
    net.settestopts(
        actfunction=pick(random, "standard", "standard", "grossberg"),
        gamma=pick(random, 0.1, 0.25),
        rest=pick(random, -0.1, 0, 0.05),
        estr=0.4,
        max=0.9,
        ncycles=12,
    )
    return net


def cs(seed):
    random = np.random.RandomState(seed)
    net = settling("cs", random, seed)
    net.settestopts(
        actfunction=("schema", "boltzmann")[seed % 2],
        annealsched=pick(random, [0, 1], [[1, 2], [3.5, 0.5], [4, 0]]),
        clamp=seed % 3 == 0,
        istr=0.7,
        estr=0.4,
        nupdates=15,
        ncycles=6,
    )
    return net


LEARNING, SETTLING = [pa, cl, rbp], [iac, cs]
