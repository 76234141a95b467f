# The least distance within which the shares of some points reach 1, for weighted searches.
#
# It may take thousands of points, which would make a heap slow. So the points are gathered in no
# order, and a selection drops the farthest of them each time that their number has grown by half.

from libc.math cimport nextafter

from fastclust._core.runtime.simd cimport INF, index

cdef struct Member:
    double distance, share

cdef struct Quorum:
    Member* members  # They are all nearer than the limit.
    index size, due  # The next selection is due at this size, if the members have enough shares.
    index rank  # Any `rank` of the points reach 1.
    double total, needed  # The sum of the members' shares, and the sum that they must reach.
    double limit  # The answer is at most this. After a `tighten`, it is the answer so far.


cdef inline index quorum_room(index rank) noexcept nogil:
    """The number of doubles that the members need."""
    return 3 * (rank + 1)


cdef inline Quorum empty_quorum(double* room, index rank, double limit) noexcept nogil:
    return Quorum(<Member*>room, 0, 0, rank, 0, 1, limit)


cdef inline void admit(Quorum* quorum, double distance, double share) noexcept nogil:
    """Take in a point that is nearer than the limit."""
    quorum.members[quorum.size] = Member(distance, share)
    quorum.size += 1
    quorum.total += share
    if quorum.size >= quorum.due and (quorum.total >= quorum.needed or quorum.size >= quorum.rank):
        tighten(quorum)


cdef inline void tighten(Quorum* quorum) noexcept nogil:
    """Lower the limit to where the members' shares are enough, and keep only the nearer members.

    This is quickselect. The members before `low` are kept, and those from `high` on are dropped.
    """
    cdef Member* members = quorum.members
    cdef index low = 0, high = quorum.size if quorum.total >= quorum.needed else 0, middle
    cdef double kept = 0, pivot, nearer, tied
    while low < high:
        # The middle would be a poor pivot for points along a line, where it is the nearest.
        pivot = members[low + 3 * (high - low) // 8].distance
        middle, nearer, tied = partition(members, low, high, pivot)
        if kept + nearer + tied >= quorum.needed:
            quorum.limit, high = pivot, middle
        else:
            low = partition(members, middle, high, nextafter(pivot, INF))[0]
            kept += nearer + tied
    if quorum.total >= quorum.needed:
        quorum.size, quorum.total = low, kept
    quorum.size = min(quorum.size, quorum.rank - 1)  # This matters only if the rank was too low.
    quorum.due = quorum.size + quorum.size // 2


cdef inline (index, double, double) partition(Member* members, index low, index high,
                                              double pivot) noexcept nogil:
    """Move the members that are nearer than the pivot to the front, with no branch to mispredict.

    Returns where they end, the sum of their shares, and that of the members at the pivot.
    """
    cdef double nearer = 0, tied = 0
    cdef index end = low, i
    cdef Member member
    for i in range(low, high):
        member = members[i]
        members[i], members[end] = members[end], member
        end += member.distance < pivot
        nearer += member.share * <int>(member.distance < pivot)
        tied += member.share * <int>(member.distance == pivot)
    return end, nearer, tied
