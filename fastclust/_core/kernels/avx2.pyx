include "table.pxi"
