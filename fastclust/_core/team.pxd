from libc.stdint cimport int64_t
from libcpp.atomic cimport atomic

from fastclust._core.primitives cimport index

# Does items start to stop of a loop. `worker` is below Team.size, and selects scratch memory.
# Pass a cdef method with this signature as <Task>Class.method.
ctypedef int (*Task)(object owner, index start, index stop, int worker) except -1 nogil


cdef class Team:
    cdef readonly int size
    cdef object report, failure
    cdef str stage
    cdef double total
    cdef int64_t next_report
    cdef atomic[int64_t] done

    # The loop in progress
    cdef Task task
    cdef void* owner
    cdef index count, grain
    cdef int64_t loops
    cdef atomic[int64_t] open_loop, claimed, busy, stopping

    # The pairs in progress
    cdef Task pair_task
    cdef void* pair_owner
    cdef index offset, parity

    cpdef begin(self, str stage, double total)
    cdef int finish(self) except -1
    cdef int each(self, Task task, object owner, index count, index grain) except -1 nogil
    cdef int each_pair(self, Task task, object owner, index count) except -1 nogil
    cdef int do_pair(self, index i, index stop, int worker) except -1 nogil
    cdef int advance(self, index amount, int worker) except -1 nogil
    cdef int check(self, int worker) except -1 nogil
    cdef int drain(self, int worker) except -1 nogil
    cdef int assist(self, int worker) except -1 nogil
    cdef int tell(self) except -1
