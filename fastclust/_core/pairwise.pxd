from fastclust._core.source cimport Source
from fastclust._core.team cimport Team


cpdef write_condensed(Team team, Source source, out)
cpdef write_square(Team team, Source source, out)
cpdef write_rectangle(Team team, Source source, out)
