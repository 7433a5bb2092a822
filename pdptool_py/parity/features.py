"""What a network uses that the other side cannot be expected to match."""

from __future__ import annotations

from pdptool_py.model.names import ASSUMED
from pdptool_py.network import Network

_NOISES = {"train": ("actnoise", "netnoise"), "test": ("testactnoise", "testnetnoise")}


def why_not_comparable(net: Network, process: str, is_reference: bool) -> str | None:
    """Why this run cannot be compared, if it cannot."""
    if not is_reference and (used := beyond_pdptool(net, process)):
        return (
            f"The script uses features that are ours and not PDPTool's: {', '.join(used)}. "
            "Compare it with the reference instead."
        )
    if net.trainopts.get("precision", "double") != "double":
        return "Parity is for double precision, and the script sets precision to single."
    if noises := _noises(net, process):
        return (
            f"The script sets {' and '.join(noises)}, and the reference has no noise. "
            "Set that to 0 to compare the rest."
        )
    return None


def beyond_pdptool(net: Network, process: str) -> list[str]:
    """The features in use that PDPTool, as far as we know, lacks."""
    patterns = net.patterns_for(process)
    used = [
        f"{name} {value!r}" if isinstance(value, str) else name
        for options in (net.trainopts, net.testopts)
        for name, value in options.items()
        if (name not in ASSUMED["option"].values() and value != options.table[name].default)
        or (name == "trainmode" and value == "rtrain")
    ]
    used += [f"{pool.actfunction} units" for pool in net.pool if pool.actfunction != "logistic"]
    used += _noises(net, process)
    if any(each.mask is not None for pool in net.pool for each in pool.proj):
        used.append("sparse projections")
    if net.lesions:
        used.append("lesion")
    if patterns is not None and patterns.frequency is not None:
        used.append("frequencies")
    return list(dict.fromkeys(used))


def _noises(net: Network, process: str) -> list[str]:
    return [name for name in _NOISES[process] if any(getattr(pool, name) for pool in net.pool)]
