"""The bundled examples. Each `.m` file here is one, and loads the files beside it."""

from __future__ import annotations

from pdptool_py.commands import current
from pdptool_py.errors import OptionError, suggest
from pdptool_py.network import Network


def example_names() -> list[str]:
    from pdptool_py.matlab import bundled

    return list(bundled.example_names())


def example(name: str) -> Network:
    """Load a bundled example, with its patterns and options, as the current network."""
    from pdptool_py.matlab.runner import run_example

    if str(name).lower() not in example_names():
        raise OptionError(f"There is no example {name!r}. {suggest(name, example_names())}")
    run_example(name.lower())
    network = current()
    network._simulation.training_source = None  # the user has yet to load their own
    return network
