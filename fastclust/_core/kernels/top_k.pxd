# Keeps the smallest entries of tiles in neighbour lists.

from libc.stdint cimport uint64_t

from fastclust._core.kernels.dispatch cimport Lists
from fastclust._core.runtime.simd cimport (
    INF, LANES, LINE, if_less, index, less_bits, load, lowest_bit, preceded, prefetch, splat, store,
    vec, vmax, vmin,
)

cdef enum:
    WORD = 64  # This many columns are tested together, one bit for each.
    QUEUE_SIZE = 8  # This many insertions wait while their lists are prefetched.

# A candidate neighbour `id`, at distance `value`, for the list of `owner`.
cdef struct Offer:
    index owner, id
    double value

cdef struct Queue:
    Lists lists
    size_t count
    Offer[QUEUE_SIZE] offers


cdef inline void insert(const Lists* lists, Offer offer) noexcept nogil:
    """Insert into a sorted list without branches: each entry stays, is replaced or moves up."""
    if offer.value >= lists.limits[offer.owner]:
        return
    cdef double* values = lists.values + offer.owner * lists.length
    cdef double* ids = lists.ids + offer.owner * lists.length
    cdef vec new = splat(offer.value), last = splat(-INF), last_id = last, here, here_id, before, id
    cdef index k
    for k from 0 <= k < lists.length by LANES:
        here, here_id = load(values + k), load(ids + k)
        before = preceded(here, last)
        id = if_less(new, before, preceded(here_id, last_id), splat(<double>offer.id))
        store(ids + k, if_less(new, here, id, here_id))
        store(values + k, vmin(here, vmax(before, new)))
        last, last_id = here, here_id
    lists.limits[offer.owner] = values[lists.length - 1]


cdef inline void insert_one(const Lists* lists, index owner, index id, double value) noexcept nogil:
    insert(lists, Offer(owner, id, value))


cdef inline void enqueue(Queue* queue, Offer offer) noexcept nogil:
    cdef index start = offer.owner * queue.lists.length, k
    for k from start <= k < start + queue.lists.length by LINE:
        prefetch(queue.lists.values + k)
        prefetch(queue.lists.ids + k)
    if queue.count >= QUEUE_SIZE:
        insert(&queue.lists, queue.offers[queue.count % QUEUE_SIZE])
    queue.offers[queue.count % QUEUE_SIZE] = offer
    queue.count += 1


cdef inline void offer_word(Queue* queue, const double* values, index row, index column,
                            uint64_t inside, bint both) noexcept nogil:
    """Queue those of WORD entries that beat a list's limit. `inside` masks out the padding."""
    cdef const double* limits = queue.lists.limits
    cdef uint64_t for_row = 0, for_columns = 0
    cdef index k
    for k from 0 <= k < WORD by LANES:
        for_row |= less_bits(load(values + k), splat(limits[row])) << k
        if both:
            for_columns |= less_bits(load(values + k), load(limits + column + k)) << k
    for_row &= inside
    for_columns &= inside
    while for_row:
        k = lowest_bit(for_row)
        for_row &= for_row - 1
        if column + k != row:
            enqueue(queue, Offer(row, column + k, values[k]))
    while for_columns:
        k = lowest_bit(for_columns)
        for_columns &= for_columns - 1
        enqueue(queue, Offer(column + k, row, values[k]))


cdef inline void offer(const Lists* lists, const double* tile, index stride, index first_row,
                       index rows, index first_column, index columns, bint both) noexcept nogil:
    """Offer a tile to the lists of its rows, and with `both` to those of its columns.

    Rows are read on to a multiple of WORD.
    """
    cdef Queue queue
    cdef index word, r
    queue.lists, queue.count = lists[0], 0
    for word from 0 <= word < columns by WORD:
        for r in range(rows):
            offer_word(&queue, tile + r * stride + word, first_row + r, first_column + word,
                       ~<uint64_t>0 >> (WORD - min(columns - word, WORD)), both)
    for r in range(max(<index>queue.count - QUEUE_SIZE, 0), <index>queue.count):
        insert(lists, queue.offers[r % QUEUE_SIZE])
