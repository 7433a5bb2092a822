"""Allen (1988): networks that answer questions about a microworld."""

from pdptool_py.studies.microworld.networks import Speaker, best, trained
from pdptool_py.studies.microworld.study import run
from pdptool_py.studies.microworld.world import World

__all__ = ["Speaker", "World", "best", "run", "trained"]
