# Runs a job's tasks on several threads.
#
# Any thread may do any task, so a job must give the same result whichever does. Each thread
# starts on its own range of tasks, which keeps their data in its cache, and then takes any that
# are left, so a thread that the system holds up delays little.

from cpython.pythread cimport (
    WAIT_LOCK,
    PyThread_acquire_lock,
    PyThread_allocate_lock,
    PyThread_free_lock,
    PyThread_release_lock,
    PyThread_start_new_thread,
    PyThread_type_lock,
)

from pdptool_py.kernels.common.inlining cimport not_inlined
from pdptool_py.kernels.common.vector cimport LANES, flush_denormals, size


cdef extern from "pythread.h" nogil:
    """
    #define atomic_read(at) __atomic_load_n(at, __ATOMIC_ACQUIRE)
    #define atomic_write(at, value) __atomic_store_n(at, value, __ATOMIC_RELEASE)
    #define atomic_replace(at, old, new) __sync_bool_compare_and_swap(at, old, new)
    #define atomic_add(at, value) __atomic_add_fetch(at, value, __ATOMIC_ACQ_REL)
    #ifdef __x86_64__
    #define spin_briefly() __builtin_ia32_pause()
    #elif defined(__aarch64__)
    #define spin_briefly() __asm__ volatile("isb")
    #else
    #define spin_briefly() ((void)0)
    #endif
    """
    int atomic_read(int* at)
    void atomic_write(int* at, int value)
    bint atomic_replace(int* at, int old, int new)
    int atomic_add(int* at, int value)
    void spin_briefly()
    int PyThread_acquire_lock_timed(PyThread_type_lock lock, long long microseconds, int signals)

cdef enum:
    MOST_TASKS = 64  # in a job, and so the most threads
    SPINS_BEFORE_SLEEP = 5000
    SLEEP_MICROSECONDS = 100

ctypedef void (*Job)(void* subject, int task, int thread) noexcept nogil

cdef struct Counter:
    int value
    char[60] gap  # keeps it on a cache line of its own

cdef struct Threads:
    int wanted  # including the caller's
    int most_helpers  # that are worth starting in this call
    int helpers  # started since `stop_threads`
    int numbered
    PyThread_type_lock stopping  # held, except while the helpers are to end
    PyThread_type_lock finished  # held, except when the last helper to finish has said so
    char[64] gap
    Counter jobs  # counts the jobs that have been offered
    Job job
    void* subject
    int tasks
    int workers
    int backwards
    Counter unfinished  # the tasks, or the running helpers, plus 1 while the caller is awake
    Counter[MOST_TASKS] unclaimed  # the job's number, until the task is taken


cdef inline void finish_one(Threads* threads) noexcept nogil:
    if atomic_add(&threads.unfinished.value, -1) == 0:
        PyThread_release_lock(threads.finished)


cdef inline void wait_for_all(Threads* threads, int spins) noexcept nogil:
    cdef int _
    for _ in range(spins):
        if atomic_read(&threads.unfinished.value) == 1:
            return
        spin_briefly()
    if atomic_add(&threads.unfinished.value, -1) > 0:
        PyThread_acquire_lock(threads.finished, WAIT_LOCK)


cdef inline not_inlined take_tasks(Threads* threads, int job_number, int thread) noexcept nogil:
    # A late helper may read the next job's sizes, but then it finds no task with its number.
    cdef int i, task, tasks = atomic_read(&threads.tasks), workers = atomic_read(&threads.workers)
    cdef int start = tasks * thread // workers, end = tasks * (thread + 1) // workers
    cdef bint backwards = atomic_read(&threads.backwards)
    if thread >= workers:
        return
    for i in range(tasks):
        task = (end - 1 - i + tasks if backwards else start + i) % tasks
        if atomic_read(&threads.unclaimed[task].value) == job_number:
            if atomic_replace(&threads.unclaimed[task].value, job_number, 0):
                threads.job(threads.subject, task, thread)
                finish_one(threads)


cdef inline not_inlined run_helper(void* address) noexcept nogil:
    cdef Threads* threads = <Threads*>address
    cdef int thread = atomic_add(&threads.numbered, 1), seen = 0, jobs, spins = 0
    flush_denormals()
    while True:
        jobs = atomic_read(&threads.jobs.value)
        if jobs < 0:
            break
        if jobs != seen:
            seen, spins = jobs, 0
            take_tasks(threads, jobs, thread)
        elif spins < SPINS_BEFORE_SLEEP:
            spins += 1
            spin_briefly()
        elif PyThread_acquire_lock_timed(threads.stopping, SLEEP_MICROSECONDS, False):
            PyThread_release_lock(threads.stopping)
    finish_one(threads)


cdef inline PyThread_type_lock held_lock() noexcept:
    cdef PyThread_type_lock lock = PyThread_allocate_lock()
    if lock != NULL:
        PyThread_acquire_lock(lock, WAIT_LOCK)
    return lock


cdef inline not_inlined start_helpers(Threads* threads, int count) noexcept with gil:
    """If the system refuses a thread, the others do its tasks."""
    if threads.stopping == NULL:
        threads.stopping, threads.finished = held_lock(), held_lock()
    while threads.helpers < count:
        if (
            threads.stopping == NULL or threads.finished == NULL
            or <long>PyThread_start_new_thread(run_helper, threads) == -1
        ):
            threads.wanted = threads.helpers + 1
            return
        threads.helpers += 1


cdef inline void stop_threads(Threads* threads) noexcept nogil:
    """Call before Python goes on: no helper outlives a call of the engine."""
    if threads.helpers == 0:
        return
    atomic_write(&threads.unfinished.value, threads.helpers + 1)
    atomic_write(&threads.jobs.value, -1)
    PyThread_release_lock(threads.stopping)
    wait_for_all(threads, 0)  # a helper that has not had a core yet may need this one
    PyThread_acquire_lock(threads.stopping, WAIT_LOCK)
    threads.helpers = threads.numbered = threads.jobs.value = 0


cdef inline void free_threads(Threads* threads) noexcept:
    if threads.stopping != NULL:
        PyThread_free_lock(threads.stopping)
    if threads.finished != NULL:
        PyThread_free_lock(threads.finished)


cdef inline not_inlined share_out(
    Threads* threads, Job job, void* subject, int tasks, bint backwards
) noexcept nogil:
    cdef int i, workers = min(threads.wanted, tasks, threads.most_helpers + 1)
    cdef int number = threads.jobs.value % 1000000000 + 1
    if threads.helpers < workers - 1:
        start_helpers(threads, workers - 1)
    if threads.helpers == 0 or workers == 1:
        for i in range(tasks):
            job(subject, tasks - 1 - i if backwards else i, 0)
        return
    threads.job, threads.subject = job, subject
    atomic_write(&threads.tasks, tasks)
    atomic_write(&threads.workers, workers)
    atomic_write(&threads.backwards, backwards)
    atomic_write(&threads.unfinished.value, tasks + 1)
    for i in range(tasks):
        atomic_write(&threads.unclaimed[i].value, number)
    atomic_write(&threads.jobs.value, number)
    take_tasks(threads, number, 0)
    wait_for_all(threads, SPINS_BEFORE_SLEEP)


cdef inline void run_tasks(Threads* threads, Job job, void* subject, int tasks) noexcept nogil:
    """Call job(subject, task, thread) for each of at most MOST_TASKS tasks, and wait for them.

    `thread` is under `threads.wanted` and `tasks`. Calls that overlap in time differ in it.
    """
    if tasks == 1:
        job(subject, 0, 0)
    else:
        share_out(threads, job, subject, tasks, False)


cdef inline int tasks_for(const Threads* threads, size multiply_adds) noexcept nogil:
    """Into how many tasks to cut a job whose result does not depend on the cuts."""
    cdef size most = min(threads.wanted, threads.most_helpers + 1)
    return <int>max(1, min(most, multiply_adds // (LANES * 12000)))
