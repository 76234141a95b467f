"""Parallel loops without the GIL, with progress and cancellation."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals

cdef extern from "<chrono>" nogil:
    int64_t now """std::chrono::duration_cast<std::chrono::microseconds>(
        std::chrono::steady_clock::now().time_since_epoch()).count"""()

cdef extern from "<thread>" nogil:
    void give_way "std::this_thread::yield"()

cdef enum:  # Both are in microseconds.
    REPORT_EVERY = 50_000  # Taking the GIL from a busy thread costs a tenth of this.
    SPIN_FOR = 300  # This outlasts the serial step between two loops, so helpers stay awake for it.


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
        self.counters.assign(size * COUNTER_STRIDE, 0)

    @property
    def distances(self):
        """How many distances between points have been computed, which shows what pruning saved."""
        return sum(list(self.counters))

    def __enter__(self):
        return self

    def __exit__(self, error_type, error, traceback):
        self.stopping.store(True)
        self.signal()
        self.failure = None
        if error is None:
            self.end_stage()

    def serve(self, int worker):
        """Help with every loop until the caller leaves its `with` block."""
        try:
            with nogil:
                self.assist(worker)
        except BaseException as error:
            with cython.critical_section(self):  # Without a GIL, two helpers can fail at once.
                if not self.stopping.load():
                    self.failure = error
                    self.stopping.store(True)
            self.busy.fetch_sub(1)
            self.signal()

    cpdef begin(self, str stage, double total):
        """Start a stage of the progress report, which `advance` takes to `total`."""
        self.end_stage()
        self.stage, self.total = stage, max(total, 1)
        self.done.store(0)
        if self.report is not None:
            self.report_progress()

    cdef int end_stage(self) except -1:
        """Report the current stage as complete."""
        if self.report is not None and self.stage:
            self.report(self.stage, 1.0)
        return 0

    cdef int each(self, Task task, object owner, index count, index grain) except -1 nogil:
        """Run `task` over `count` items in chunks of `grain`.

        The chunks do not depend on the team's size. Whether this returns or raises, no helper is
        still inside the task.
        """
        cdef int64_t since, seen
        if count <= grain:
            return task(owner, 0, count, 0) if count > 0 else 0
        self.task, self.owner, self.count, self.grain = task, <void*>owner, count, grain
        self.claimed.store(0)
        if self.size == 1:
            return self.claim_chunks(0)
        self.loops += 1
        self.open_loop.store(self.loops)
        self.signal()
        cdef bint complete = False
        try:
            self.claim_chunks(0)
            since, seen = now(), self.events.load()
            while self.busy.load():
                self.wait(seen, since, 0)
                self.check(0)
                seen = self.events.load()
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

        The pairs of one diagonal, j - i = offset, run in two loops, by the parity of i // offset.
        So each item meets the others in a fixed order. Small offsets come first, since in sorted
        data they hold the neighbours.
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

    cdef int claim_chunks(self, int worker) except -1 nogil:
        cdef index start = self.claimed.fetch_add(self.grain)
        while start < self.count:
            self.task(<object>self.owner, start, min(start + self.grain, self.count), worker)
            start = self.claimed.fetch_add(self.grain)
            if start < self.count:
                self.check(worker)
        return 0

    cdef int assist(self, int worker) except -1 nogil:
        cdef int64_t loop, last = 0, since = now(), seen = self.events.load()
        while not self.stopping.load():
            loop = self.open_loop.load()
            if loop == 0 or loop == last:
                self.wait(seen, since, worker)
            else:
                # The caller closes a loop before it counts the helpers inside. So a helper that
                # has counted itself in, and still finds the loop open, will be waited for.
                self.busy.fetch_add(1)
                if self.open_loop.load() == loop:
                    self.claim_chunks(worker)
                self.busy.fetch_sub(1)
                self.signal()
                last, since = loop, now()
            seen = self.events.load()
        return 0

    cdef void signal(self) noexcept nogil:
        """Wake any sleeping worker, after a change to something that it may be waiting for."""
        self.events.fetch_add(1)
        if self.sleepers.load():
            self.sleep_lock.lock()
            self.alarm.notify_all()
            self.sleep_lock.unlock()

    cdef void wait(self, int64_t seen, int64_t since, int worker) noexcept nogil:
        """Spin if the wait that began at `since` is still short, and otherwise sleep.

        `seen` is the count of signals from before the worker last looked for work, so a signal
        that came in between is not lost. The caller also wakes in time to report progress.
        """
        if now() - since < SPIN_FOR:
            give_way()
            return
        self.sleep_lock.lock()
        self.sleepers.fetch_add(1)
        if self.events.load() == seen:
            if worker == 0:
                self.alarm.wait_for(self.sleep_lock, microseconds(self.next_report - now()))
            else:
                self.alarm.wait(self.sleep_lock)
        self.sleepers.fetch_sub(1)
        self.sleep_lock.unlock()

    cdef int advance(self, index amount, int worker) except -1 nogil:
        """Add `amount` to the progress of the stage, and then `check`."""
        self.done.fetch_add(amount)
        return self.check(worker)

    cdef int check(self, int worker) except -1 nogil:
        """Raise if the call was interrupted or has failed. Long-running code calls this often."""
        if self.stopping.load():
            with gil:
                raise self.failure or InterruptedError("the call has ended")
        if worker == 0 and now() >= self.next_report:
            with gil:
                self.report_progress()
        return 0

    cdef int report_progress(self) except -1:
        PyErr_CheckSignals()
        if self.report is not None and self.stage:
            self.report(self.stage, min(self.done.load() / self.total, 1.0))
        self.next_report = now() + REPORT_EVERY
        return 0
