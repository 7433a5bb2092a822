"""Our own way to train a network that predicts, to stand beside each paper's."""

from __future__ import annotations

import pdptool_py as pdp

PUBLISHED, WITH_BPTT = "as published", "softmax and BPTT"


def use_bptt(net: pdp.Network, lrate: float) -> None:
    """A softmax output, Adam, and error carried back through up to 20 words of the stream."""
    net.pool["output"].actfunction = "softmax"
    net.settrainopts(bptt=1, lgrain="pattern", lgrainsize=20)
    net.settrainopts(optimizer="adam", momentum=0.9, lrate=lrate)
