"""The encoding of what the command, and ported scripts, print."""

from __future__ import annotations

import io
import sys


def write_utf8_when_redirected() -> None:
    """Windows gives a file or pipe the local code page, which cannot hold most letters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            # surrogateescape puts back any byte that was not UTF-8 in the user's file.
            errors = "surrogateescape" if stream is sys.stdout else stream.errors
            stream.reconfigure(encoding="utf-8", errors=errors)
