"""What the page's buttons and fields do: one function each, in a table."""

from pdptool_py.viewer.actions import editing, looking, replacing, running
from pdptool_py.viewer.actions.table import ACTIONS, Action

__all__ = ["ACTIONS", "Action", "editing", "looking", "replacing", "running"]
