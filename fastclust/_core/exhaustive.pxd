from fastclust._core.source cimport Source
from fastclust._core.team cimport Team


cpdef link_on_matrix(Team team, Source source, str method, weights)
