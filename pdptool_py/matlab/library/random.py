"""Random numbers, from the stream that `rng` seeds and that new networks draw their seeds from."""

from __future__ import annotations

import os

import numpy as np

from pdptool_py.matlab.core.arguments import choice, dimensions, named_options
from pdptool_py.matlab.core.reading import at
from pdptool_py.matlab.core.values import (
    Grid,
    MatlabError,
    Struct,
    UnsupportedError,
    Value,
    count,
    holds,
    integer,
    is_cell,
    is_char,
    matrix,
    number,
    vector,
)
from pdptool_py.matlab.library.registry import PLAIN, function
from pdptool_py.matlab.session import session
from pdptool_py.model.stream import shared, shared_stream

OTHER_NUMBERS = "its numbers follow the seed, but are not the ones that MATLAB draws"


@function("nothing", **PLAIN)
def rng(seed: Value = None, generator: Value = "twister") -> Value:
    choice(generator, "twister")
    if seed is not None:
        session().normal_stream = None
    stream = shared_stream()
    state = stream.bits.state["state"]
    before = Struct(
        Type="twister", State=np.append(state["key"], state["pos"]).astype(float)[:, None]
    )
    if isinstance(seed, Struct):
        *key, place = vector(seed.State).astype(np.uint32)
        stream.state.set_state(("MT19937", np.array(key), int(place), 0, 0.0))
    elif is_char(seed):
        shuffle = choice(seed, "default", "shuffle") == "shuffle"
        stream.seed(int.from_bytes(os.urandom(4)) if shuffle else 0)
    elif seed is not None:
        stream.seed(integer(seed))
    return before


def _old_seed(generator: Value, seed: Value = None) -> int:
    """The seed of `rand('state', 7)` and its kin. Only 'twister' gives MATLAB's own numbers."""
    choice(generator, "twister", "state", "seed")
    if seed is None or count(seed) != 1:
        raise UnsupportedError(f"{generator!r} is supported with one number; rng saves a state")
    return int(number(seed)) % 2**32


@function("sized", scalar=lambda *sizes: None if sizes else shared().random_sample())
def rand(*sizes: Value) -> Value:
    if sizes and is_char(sizes[0]):
        shared_stream().seed(_old_seed(*sizes))
        return None
    return shared_stream().rand(*dimensions(sizes))


@function("sized", caveat=OTHER_NUMBERS)
def randn(*sizes: Value) -> Value:
    import scipy.special

    if sizes and is_char(sizes[0]):  # this gives randn a stream of its own, and leaves rand's be
        session().normal_stream = np.random.RandomState([_old_seed(*sizes), 1])
        return None
    own, size = session().normal_stream, dimensions(sizes)
    # One draw from the stream for each number. MATLAB's own method gives other numbers.
    return scipy.special.ndtri(own.random_sample(size) if own else shared_stream().rand(*size))


@function("any", "RandStream", **PLAIN)
def stream_of_its_own(generator: Value, *pairs: Value) -> Value:
    """Only as far as `RandStream.setGlobalStream` needs."""
    choice(generator, "mt19937ar", "twister")
    return Struct(Type="mt19937ar", Seed=named_options(pairs, seed=0)["seed"])


@function("nothing", "setGlobalStream", **PLAIN)
def set_global_stream(stream: Value) -> None:
    rng(stream.Seed if is_char(stream.Seed) else int(number(stream.Seed)))


@function("sized", sizes_from=1)
def randi(limits: Value, *sizes: Value) -> Value:
    low, high = map(integer, vector(limits)) if count(limits) == 2 else (1, integer(limits))
    if high < low:
        raise MatlabError("randi's upper limit is under its lower one")
    return low + np.floor((high - low + 1) * shared_stream().rand(*dimensions(sizes)))


@function("subscripts", **PLAIN)
def randperm(n: Value, k: Value = None) -> Value:
    if k is not None and integer(k) > integer(n):
        raise MatlabError("randperm cannot choose more numbers than there are")
    order: Grid = shared().random_sample(integer(n)).argsort(kind="stable") + 1.0
    return order if k is None else order[: integer(k)]


@function(**PLAIN, caveat=OTHER_NUMBERS)
def randsample(population: Value, k: Value, replace: Value = False, weights: Value = None) -> Value:
    if count(population) == 1 and not is_cell(population):
        population = np.arange(1.0, integer(population) + 1).reshape(-1, 1)
    n = count(population)
    if weights is None:
        chosen = randi(n, k, 1) if holds(replace) else randperm(n, k)
    else:
        shares = vector(weights)
        if not (holds(replace) and len(shares) == n and shares.min() >= 0 < shares.max()):
            raise MatlabError("randsample needs replacement, and a weight from 0 up for each item")
        edges = np.cumsum(shares)
        chosen = np.searchsorted(edges / edges[-1], shared_stream().rand(integer(k)), "right") + 1
    return at(population, vector(chosen).reshape(-1, 1))


@function("numbers", pure=True, sizes_from=2, caveat=OTHER_NUMBERS)
def normrnd(mean: Value, spread: Value, *sizes: Value) -> Value:
    wanted = sizes or np.broadcast_shapes(matrix(mean).shape, matrix(spread).shape)
    return matrix(mean) + matrix(spread) * randn(*wanted)
