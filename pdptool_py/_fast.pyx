"""The compiled engine: arithmetic on checked arrays, without the GIL.

setup.py builds this source once per instruction set; `pdptool_py.kernels` picks one.
"""

from pdptool_py.kernels.common.vector cimport LANES, has_avx2, has_avx512

# The arithmetic is in .pxd files of inline functions, each of which cimports what it uses.
# Cython cannot define a class in a .pxd, so the engines' classes are included.
include "kernels/common/machine.pxi"
include "kernels/graph/engine.pxi"
include "kernels/backprop/general/engine.pxi"
include "kernels/backprop/general/single_steps.pxi"
include "kernels/backprop/engine.pxi"
include "kernels/backprop/lanes/ensemble.pxi"
include "kernels/cascade/engine.pxi"
include "kernels/rbp/engine.pxi"
include "kernels/single_layer/engine.pxi"
include "kernels/single_layer/pa.pxi"
include "kernels/single_layer/cl.pxi"
include "kernels/settling/engine.pxi"
include "kernels/settling/iac.pxi"
include "kernels/settling/cs.pxi"


def lanes_per_vector():
    """The numbers in one vector of this build."""
    return LANES


def instruction_sets():
    """The builds, beyond the baseline, that this processor can run, the fastest first."""
    return ["avx512"] * has_avx512() + ["avx2"] * has_avx2()


cdef extern from "vector.h":
    const char* VECTOR_INSTRUCTIONS


def vector_instructions():
    """What this build was compiled for, such as "AVX2" or "NEON"."""
    return VECTOR_INSTRUCTIONS.decode()
