"""MATLAB's figures, on matplotlib."""

# ruff: noqa: F401
from pdptool_py.matlab.library.graphics import (
    areas,
    axes,
    colours,
    labels,
    layout,
    lines,
    nodes,
    properties,
    rulers,
    styles,
    summaries,
    surfaces,
    tex,
    windows,
)
