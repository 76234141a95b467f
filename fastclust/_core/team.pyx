"""Parallel loops without the GIL, with progress and cancellation."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals

cdef extern from "<chrono>" nogil:
    cdef cppclass microseconds "std::chrono::microseconds":
        microseconds(int)
    int64_t now """std::chrono::duration_cast<std::chrono::microseconds>(
        std::chrono::steady_clock::now().time_since_epoch()).count"""()

cdef extern from "<thread>" namespace "std::this_thread" nogil:
    void sleep_for(microseconds)
    void give_way "std::this_thread::yield"()

cdef enum:  # all in microseconds
    REPORT_EVERY = 50_000  # taking the GIL from a busy thread costs a tenth of this
    SPIN_FOR = 300  # outlasts the serial step between two loops of one stage
    NAP = 50


cdef inline void wait_a_little(int64_t since) noexcept nogil:
    if now() - since < SPIN_FOR:
        give_way()
    else:
        sleep_for(microseconds(NAP))


cdef class Team:
    """The threads that work on one call.

    The calling thread is worker 0. It runs the algorithm, and alone takes the GIL now and then,
    to see signals and report progress. Helpers wait in `serve` and claim chunks of its loops.
    No loop waits for a helper to arrive, so a busy pool costs speed and nothing else.
    """

    def __init__(self, int size=1, report=None):
        self.size = size
        self.report = report
        self.stage = ""
        self.next_report = now() + REPORT_EVERY

    def __enter__(self):
        return self

    def __exit__(self, error_type, error, traceback):
        self.stopping.store(True)
        self.failure = None
        if error is None:
            self.finish()

    def serve(self, int worker):
        """Help with every loop until the caller leaves its `with` block."""
        try:
            with nogil:
                self.assist(worker)
        except BaseException as error:
            with cython.critical_section(self):  # without a GIL, two helpers can fail at once
                if not self.stopping.load():
                    self.failure = error
                    self.stopping.store(True)
            self.busy.fetch_sub(1)

    cpdef begin(self, str stage, double total):
        """Start a stage of the progress report, which `advance` takes to `total`."""
        self.finish()
        self.stage, self.total = stage, max(total, 1)
        self.done.store(0)
        if self.report is not None:
            self.tell()

    cdef int finish(self) except -1:
        """Report the current stage as complete."""
        if self.report is not None and self.stage:
            self.report(self.stage, 1.0)
        return 0

    cdef int each(self, Task task, object owner, index count, index grain) except -1 nogil:
        """Run `task` over `count` items in chunks of `grain`, whose bounds ignore the team's size.

        Whether it returns or raises, no helper is still inside the task.
        """
        cdef int64_t since
        if count <= grain:
            return task(owner, 0, count, 0) if count > 0 else 0
        self.task, self.owner, self.count, self.grain = task, <void*>owner, count, grain
        self.claimed.store(0)
        if self.size == 1:
            return self.drain(0)
        self.loops += 1
        self.open_loop.store(self.loops)
        cdef bint complete = False
        try:
            self.drain(0)
            since = now()
            while self.busy.load():
                wait_a_little(since)
                self.check(0)
            complete = True
        finally:
            if not complete:
                self.stopping.store(True)
            self.open_loop.store(0)
            while self.busy.load():
                give_way()
        return self.check(0)

    cdef int each_pair(self, Task task, object owner, index count) except -1 nogil:
        """Run task(i, j) for all i <= j, such that pairs that run together share no item.

        Each loop takes every other run of one diagonal, so an item meets the others in a fixed
        order. Near diagonals come first: in sorted data they hold the neighbours.
        """
        cdef index offset, parity
        self.pair_task, self.pair_owner = task, <void*>owner
        for offset in range(count):
            for parity in range(2 if 0 < offset < count - offset else 1):
                self.offset, self.parity = offset, parity
                self.each(<Task>Team.do_pair, self, count - offset, 1)
        return 0

    cdef int do_pair(self, index i, index stop, int worker) except -1 nogil:
        if self.offset == 0 or i // self.offset % 2 == self.parity:
            self.pair_task(<object>self.pair_owner, i, i + self.offset, worker)
        return 0

    cdef int drain(self, int worker) except -1 nogil:
        cdef index start = self.claimed.fetch_add(self.grain)
        while start < self.count:
            self.task(<object>self.owner, start, min(start + self.grain, self.count), worker)
            start = self.claimed.fetch_add(self.grain)
            if start < self.count:
                self.check(worker)
        return 0

    cdef int assist(self, int worker) except -1 nogil:
        cdef int64_t loop, last = 0, since = now()
        while not self.stopping.load():
            loop = self.open_loop.load()
            if loop == 0 or loop == last:
                wait_a_little(since)
                continue
            # Announce, then look again: the caller closes a loop before it counts who is inside.
            self.busy.fetch_add(1)
            if self.open_loop.load() == loop:
                self.drain(worker)
            self.busy.fetch_sub(1)
            last, since = loop, now()
        return 0

    cdef int advance(self, index amount, int worker) except -1 nogil:
        self.done.fetch_add(amount)
        return self.check(worker)

    cdef int check(self, int worker) except -1 nogil:
        """Raise if the call is to end. Any code that can run for long calls this as it goes."""
        if self.stopping.load():
            with gil:
                raise self.failure or InterruptedError("the call has ended")
        if worker == 0 and now() >= self.next_report:
            with gil:
                self.tell()
        return 0

    cdef int tell(self) except -1:
        PyErr_CheckSignals()
        if self.report is not None and self.stage:
            self.report(self.stage, min(self.done.load() / self.total, 1.0))
        self.next_report = now() + REPORT_EVERY
        return 0
