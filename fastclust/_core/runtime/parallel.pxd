from libc.stdint cimport int64_t
from libcpp.atomic cimport atomic
from libcpp.vector cimport vector

from fastclust._core.runtime.simd cimport LINE, index

cdef extern from "<chrono>" namespace "std::chrono" nogil:
    cdef cppclass microseconds:
        microseconds(int64_t)

cdef extern from "<condition_variable>" namespace "std" nogil:
    cdef cppclass mutex:
        void lock()
        void unlock()

    cdef cppclass condition_variable_any:
        void notify_all()
        void wait(mutex&)
        void wait_for(mutex&, microseconds)

# Processes items `start` to `stop` of a loop. `worker` is below Team.size, and selects scratch
# memory. Pass a cdef method with this signature as <Task>Class.method.
ctypedef int (*Task)(object owner, index start, index stop, int worker) except -1 nogil

cdef enum:
    COUNTER_STRIDE = 2 * LINE  # The number of distances that each worker has computed.
    CHECK_INTERVAL = 4_000_000  # The estimated nanoseconds of work between two checks for Ctrl-C.


cdef class Team:
    cdef readonly int size
    cdef object report, failure  # The progress callback, and the first error of a helper.
    cdef str stage
    cdef double total
    cdef int64_t next_report
    cdef atomic[int64_t] done
    cdef vector[int64_t] counters

    # The loop in progress
    cdef Task task
    cdef void* owner
    cdef index count, grain
    cdef int64_t loops  # The number of loops opened so far, which also identifies the latest.
    # The loop that helpers may join (0 for none), its first unclaimed item, the number of helpers
    # inside it, and whether the call is ending.
    cdef atomic[int64_t] open_loop, claimed, busy, stopping

    # The loop over pairs in progress
    cdef Task pair_task
    cdef void* pair_owner
    cdef index offset, parity  # The diagonal j - i, and which half of its pairs is running.

    # Idle workers sleep until `events`, the count of signals, changes.
    cdef atomic[int64_t] events, sleepers
    cdef mutex sleep_lock
    cdef condition_variable_any alarm

    cpdef begin(self, str stage, double total)
    cdef int end_stage(self) except -1
    cdef int each(self, Task task, object owner, index count, index grain) except -1 nogil
    cdef int each_pair(self, Task task, object owner, index count) except -1 nogil
    cdef int do_pair(self, index i, index stop, int worker) except -1 nogil
    cdef int advance(self, index amount, int worker) except -1 nogil
    cdef int check(self, int worker) except -1 nogil
    cdef int claim_chunks(self, int worker) except -1 nogil
    cdef int assist(self, int worker) except -1 nogil
    cdef int report_progress(self) except -1
    cdef void signal(self) noexcept nogil
    cdef void wait(self, int64_t seen, int64_t since, int worker) noexcept nogil

    cdef inline void count_distances(self, index amount, int worker) noexcept nogil:
        self.counters[worker * COUNTER_STRIDE] += amount


cdef inline index grain_for(double cost, index least, index most) noexcept nogil:
    """A chunk size for items that take `cost` nanoseconds each.

    It is a positive multiple of `least`, and otherwise within both `most` and CHECK_INTERVAL.
    """
    return least * <index>max(min(CHECK_INTERVAL / cost, <double>most) / least, 1.0)
