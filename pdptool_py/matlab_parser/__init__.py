"""MATLAB source to a small syntax tree. Nothing here runs any code."""

from pdptool_py.matlab_parser.statements import parse, parse_file

__all__ = ["parse", "parse_file"]
