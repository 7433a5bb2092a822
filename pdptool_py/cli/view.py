"""`pdptool view`: opens the viewer on a network, until Ctrl-C."""

from __future__ import annotations

import argparse
import os

import pdptool_py as pdp
from pdptool_py.cli.loading import add_network_arguments, network_from
from pdptool_py.viewer import Viewer
from pdptool_py.viewer.launch import wait_until_closed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_network_arguments(parser)
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument("--port", type=int, default=0, help="the port (default: any free one)")


def _loading(arguments: argparse.Namespace) -> list[str] | None:
    """How the Python tab's program loads the network. A script may do anything, so not that."""
    name, patterns = arguments.network, arguments.patterns
    if name.lower().endswith(".m"):
        return None
    is_file = name.lower().endswith(".net")
    lines = [
        f"net = pdp.loadscript({os.path.abspath(name)!r})"
        if is_file
        else f"net = pdp.example({name!r})"
    ]
    if patterns:
        lines.append(f"net.loadpattern({os.path.abspath(patterns)!r}, usefor='both')")
    return lines


def run(arguments: argparse.Namespace) -> int:
    def show(*_: object) -> None:
        pdp.launchnet(browser=not arguments.no_browser, port=arguments.port)

    # A script's own launchnet opens the window early, and its pdpquit must not empty it.
    network = network_from(arguments, hooks={"launchnet": show, "pdpquit": lambda *_: None})
    if loading := _loading(arguments):
        Viewer(network, loading)
    show()
    wait_until_closed()
    return 0
