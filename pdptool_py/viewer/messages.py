"""Errors and warnings in the page's terms: its buttons, and the options that this program has."""

from __future__ import annotations

import logging
import threading
import warnings
from collections.abc import Callable
from typing import Any

from pdptool_py import DivergenceError, Network, PatternError, PDPError, PDPWarning

_log = logging.getLogger(__name__)


def _reworded(message: object) -> str:
    return str(message).replace("call reset()", "press Reset")


class _WarningRouter(threading.local):
    """Stands in for `warnings.showwarning`, since `catch_warnings` is not safe in a thread."""

    tell: Callable[[str], object] | None = None

    def __init__(self, usual: Callable[..., None]) -> None:
        self.usual = usual

    def __call__(self, message: Any, category: type[Warning], *where: Any, **more: Any) -> None:
        if self.tell is not None and issubclass(category, PDPWarning):
            self.tell(_reworded(message))
        else:
            self.usual(message, category, *where, **more)


def route_warnings(tell: Callable[[str], object]) -> None:
    """Send this thread's warnings to the page, where the user is looking."""
    router: Any = warnings.showwarning
    if not isinstance(router, _WarningRouter):
        warnings.showwarning = router = _WarningRouter(router)
    router.tell = tell


def no_patterns(process: str) -> PatternError:
    return PatternError(
        f"There are no patterns to {process} on. Choose a {process}set under Options, or give "
        "`pdptool view` a file with --patterns."
    )


def explained(error: Exception, network: Network) -> str:
    if isinstance(error, DivergenceError) and str(error).startswith("Training diverged"):
        causes = [name for name in ("lrate", "momentum", "wdecay") if network.trainopts.get(name)]
        advice = f"Lower {' or '.join(causes or ['lrate'])}, then press Reset or Go back."
        return f"{str(error).partition('. ')[0]}. {advice}"
    if isinstance(error, PDPError):
        return _reworded(error)
    _log.error("The viewer met an error.", exc_info=error)
    return f"Something went wrong in the viewer: {error!r}"
