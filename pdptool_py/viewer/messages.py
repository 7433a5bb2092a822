"""Errors in the page's terms: its buttons, and the options that this program has."""

from __future__ import annotations

import logging

from pdptool_py import DivergenceError, Network, PatternError, PDPError

_log = logging.getLogger(__name__)


def no_patterns(process: str) -> PatternError:
    return PatternError(
        f"There are no patterns to {process} on. Choose a {process}set under Options, or give "
        "`pdptool view` a file with --patterns."
    )


def explained(error: Exception, network: Network) -> str:
    if isinstance(error, DivergenceError):
        causes = [name for name in ("lrate", "momentum", "wdecay") if network.trainopts.get(name)]
        return (
            f"Training diverged after epoch {network.epochno:,}: the weights are no longer "
            f"usable numbers. Lower {' or '.join(causes or ['lrate'])}, then press Reset."
        )
    if isinstance(error, PDPError):
        return str(error)
    _log.error("The viewer met an error.", exc_info=error)
    return f"Something went wrong in the viewer: {error!r}"
