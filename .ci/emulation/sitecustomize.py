"""Makes Wine's clock tick 64 times a second, as Windows' does. Dask hangs on a finer one."""

import time
from functools import partial

# Not a function, which a class that holds it would turn into a method.
time.time = partial(lambda: time.time_ns() * 64 // 10**9 / 64)
