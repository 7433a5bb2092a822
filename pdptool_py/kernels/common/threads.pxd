# Large jobs come in two fixed shares, and a second thread may take one. Either thread may do
# that share, so results never depend on the threads, and a busy machine delays nothing.

from cpython.pythread cimport (
    NOWAIT_LOCK,
    WAIT_LOCK,
    PyThread_acquire_lock,
    PyThread_allocate_lock,
    PyThread_free_lock,
    PyThread_release_lock,
    PyThread_start_new_thread,
    PyThread_type_lock,
)

from pdptool_py.kernels.common.inlining cimport not_inlined
from pdptool_py.kernels.common.vector cimport flush_denormals

cdef enum:
    SHARES = 2
    SPINS_BEFORE_SLEEP = 20000

ctypedef void (*Job)(void* subject, int share) noexcept nogil

cdef struct Threads:
    bint wanted
    bint started
    Job job  # NULL sends the partner home
    void* subject
    # Used as semaphores: held, except while there is something to take.
    PyThread_type_lock offered
    PyThread_type_lock finished


cdef inline not_inlined wait_for(PyThread_type_lock semaphore) noexcept nogil:
    cdef int _
    for _ in range(SPINS_BEFORE_SLEEP):
        if PyThread_acquire_lock(semaphore, NOWAIT_LOCK):
            return
    PyThread_acquire_lock(semaphore, WAIT_LOCK)


cdef inline not_inlined partner(void* address) noexcept nogil:
    cdef Threads* threads = <Threads*>address
    cdef Job job
    flush_denormals()
    while True:
        wait_for(threads.offered)
        job = threads.job
        if job != NULL:
            job(threads.subject, 1)
        PyThread_release_lock(threads.finished)
        if job == NULL:
            return


cdef inline not_inlined start_partner(Threads* threads) noexcept with gil:
    if threads.offered == NULL:
        threads.offered, threads.finished = held_lock(), held_lock()
    threads.started = threads.wanted = (
        threads.offered != NULL
        and threads.finished != NULL
        and <long>PyThread_start_new_thread(partner, threads) != -1
    )


cdef inline PyThread_type_lock held_lock() noexcept:
    cdef PyThread_type_lock lock = PyThread_allocate_lock()
    if lock != NULL:
        PyThread_acquire_lock(lock, WAIT_LOCK)
    return lock


cdef inline not_inlined stop_threads(Threads* threads) noexcept nogil:
    if threads.started:
        threads.job, threads.started = NULL, False
        PyThread_release_lock(threads.offered)
        wait_for(threads.finished)


cdef inline not_inlined free_threads(Threads* threads) noexcept:
    if threads.offered != NULL:
        PyThread_free_lock(threads.offered)
    if threads.finished != NULL:
        PyThread_free_lock(threads.finished)


cdef inline not_inlined share_out(
    Threads* threads, Job job, void* subject, bint backwards
) noexcept nogil:
    if threads.wanted and not threads.started:
        start_partner(threads)
    if not threads.started:
        job(subject, backwards)
        job(subject, not backwards)
        return
    threads.job, threads.subject = job, subject
    PyThread_release_lock(threads.offered)
    job(subject, 0)
    if PyThread_acquire_lock(threads.offered, NOWAIT_LOCK):
        job(subject, 1)
    else:
        wait_for(threads.finished)
