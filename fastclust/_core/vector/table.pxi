# The body of each instruction set's module.

from cpython.pycapsule cimport PyCapsule_New

from fastclust._core.kernels cimport Kernels
from fastclust._core.vector cimport (
    descent, mirrors, packets, panels, ranges, ranking, rows, selection, sums, tiles, units,
)

cdef Kernels table
table.unit_rows = units.unit_rows
table.tile = tiles.tile
table.squares = rows.squares
table.extent = rows.extent
table.first_below = rows.first_below
table.least = rows.least
table.update = rows.update
table.rekey = rows.rekey
table.exclude = rows.exclude
table.fold = rows.fold
table.offer = selection.offer
table.mirror = mirrors.mirror
table.total = rows.total
table.measure = panels.measure
table.judge = ranking.judge
table.label = ranking.label
table.within = rows.within
table.least_above = rows.least_above
table.add = sums.add
table.gaps = sums.gaps
table.roots = rows.roots
table.save = panels.save
table.fit = descent.fit
table.list_leaf = packets.list_leaf
table.near_children = ranges.near_children
table.near_lanes = ranges.near_lanes
table.adjacent = ranges.adjacent
table.under = ranges.under
table.search = descent.search

KERNELS = PyCapsule_New(&table, "kernels", NULL)
