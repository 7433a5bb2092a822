# Gaussian noise that has no state: each number is a hash of where and when it is used.
#
# So it is the same on every loop, thread and build, and however a run is cut into calls.

from libc.stdint cimport uint32_t, uint64_t

from pdptool_py.kernels.common.functions cimport logarithm, sine
from pdptool_py.kernels.common.inlining cimport not_inlined
from pdptool_py.kernels.common.vector cimport (
    LANES, load, real, size, splat, square_root, store, vec,
)

cdef enum:  # what the noise is added to
    ON_NETINPUT = 0
    ON_ACTIVATION = 1


cdef inline uint64_t subkey(uint64_t key, uint64_t index) noexcept nogil:
    """Number `index`, from 0, of SplitMix64 (Steele, Lea and Flood, 2014) with the seed `key`."""
    key += (index + 1) * 0x9E3779B97F4A7C15ULL
    key = (key ^ (key >> 30)) * 0xBF58476D1CE4E5B9ULL
    key = (key ^ (key >> 27)) * 0x94D049BB133111EBULL
    return key ^ (key >> 31)


cdef inline uint64_t site_key(uint64_t step_key, size pool, int site) noexcept nogil:
    return subkey(step_key, 2 * pool + site)


cdef inline uint64_t noise_key(uint64_t pass_key, size step, size pool, int site) noexcept nogil:
    """The key whose subkeys give one pool's noise at one step of a pass, unit by unit."""
    return site_key(subkey(pass_key, step), pool, site)


cdef inline void split_bits(uint64_t bits, real* high, real* low) noexcept nogil:
    high[0], low[0] = <uint32_t>(bits >> 32), <uint32_t>bits


cdef inline vec gaussian(vec high, vec low) noexcept nogil:
    """Box and Muller's transform of two whole numbers under 2^32."""
    cdef vec half = splat(0.5), scale = splat(1.0 / 4294967296.0)
    cdef vec radius = square_root(splat(-2) * logarithm((high + half) * scale))
    return radius * sine(splat(3.141592653589793) * ((low + half) * scale - half))


cdef inline not_inlined add_gaussian(
    real* values, size first, size end, uint64_t key, real deviation
) noexcept nogil:
    """Add noise to the vectors from `first` to `end`."""
    cdef real[8 * LANES] high, low
    cdef vec noise
    cdef size start, i, count
    for start from first * LANES <= start < end * LANES by 8 * LANES:
        count = min(<size>(8 * LANES), end * LANES - start)
        for i in range(count):
            split_bits(subkey(key, start + i), high + i, low + i)
        for i from 0 <= i < count by LANES:
            noise = gaussian(load(high + i), load(low + i))
            store(values + start + i, load(values + start + i) + splat(deviation) * noise)
