# Cython's own declaration omits that `push` can throw, so a failed allocation ends the process.

cdef extern from "<queue>" namespace "std" nogil:
    cdef cppclass priority_queue[T]:
        bint empty()
        size_t size()
        T& top()
        void push(T&) except +
        void pop()
