"""The compiled engine: arithmetic on checked arrays, without the GIL.

setup.py builds this source once per instruction set; `pdptool_py.kernels` picks one.
"""

include "kernels/vector.pxi"
include "kernels/memory.pxi"
include "kernels/corpus.pxi"
include "kernels/shuffle.pxi"
include "kernels/team.pxi"
include "kernels/place.pxi"
include "kernels/machine.pxi"

# bp and srn
include "kernels/rules.pxi"
include "kernels/graph.pxi"
include "kernels/sweeps.pxi"
include "kernels/forward.pxi"
include "kernels/online.pxi"
include "kernels/narrow.pxi"
include "kernels/product.pxi"
include "kernels/blocks.pxi"
include "kernels/block_forward.pxi"
include "kernels/block_backward.pxi"
include "kernels/batches.pxi"
include "kernels/update.pxi"
include "kernels/layout.pxi"
include "kernels/wired.pxi"
include "kernels/backprop.pxi"
include "kernels/lanes.pxi"
include "kernels/ensemble.pxi"

# pa and cl
include "kernels/single_layer.pxi"
include "kernels/associator.pxi"
include "kernels/competition.pxi"

# rbp
include "kernels/timeline.pxi"
include "kernels/recurrent.pxi"

# iac and cs
include "kernels/settling.pxi"
include "kernels/interactive.pxi"
include "kernels/constraints.pxi"


def lanes():
    """The doubles in one vector of this build."""
    return LANES


def instruction_sets():
    """The builds, beyond the baseline, that this processor can run, the fastest first."""
    return ["avx512"] * has_avx512() + ["avx2"] * has_avx2()


cdef extern from "vector.h":
    const char* VECTOR_INSTRUCTIONS


def vector_instructions():
    """What this build was compiled for, such as "AVX2" or "NEON"."""
    return VECTOR_INSTRUCTIONS.decode()
