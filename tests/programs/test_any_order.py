"""Commands in any order either work or are refused, and a copy always keeps in step."""

import numpy as np
import pytest
from random_programs import LEARNING, SETTLING, pick

import pdptool_py as pdp


def set_some_option(net, random):
    options = pick(random, *filter(len, (net.trainopts, net.testopts)))
    option = pick(random, *options.table.values())
    values = {"integer": (1, 2, 5), "text": ("", "patterns"), "other": ([0, 0], [2, 1e9])}
    options[option.name] = pick(random, *option.choices or values.get(option.kind, (0, 1)))


def run(net, random):
    result = net.runprocess(
        process=pick(random, *net.program.processes),
        mode="step",
        granularity=pick(random, *net.program.units),
        count=pick(random, 1, 2, 7),
    )
    return repr(result), result.to_frame().shape[1]


def write_somewhere(net, random):
    pool = pick(random, *net.pool[1:])
    getattr(pool, pick(random, *net.program.vectors))[0] = 0.25
    for projection in pool.proj:
        projection.weight[0, 0] = random.rand()


def grow(net, random):
    pool = net.add_pool(f"new{len(net.pool)}", random.randint(1, 12), net.pool[-1].type)
    net.connect(net.pool[1], pool)


def outcome(command, net, seed):
    try:
        command(net, np.random.RandomState(seed))
        net.get_weights()  # a write in place is refused when the network is next used
    except pdp.PDPError as error:
        return str(error)
    quantities = [getattr(net, name) for name in net.program.quantities]
    return repr([*quantities, *(pool.activation.tolist() for pool in net.pool)])


@pytest.mark.parametrize("make", LEARNING + SETTLING)
def test_commands_in_any_order(make):
    random = np.random.RandomState(1)
    commands = [
        *[run] * 9,
        *[set_some_option] * 6,
        *[write_somewhere] * 3,
        lambda net, _: net.reset(),
    ]
    for net in map(make, range(1, 9)):
        for number in range(40):
            command, seed = grow if number == 34 else pick(random, *commands), random.randint(10**9)
            twin = net.copy()
            assert outcome(command, twin, seed) == outcome(command, net, seed)
