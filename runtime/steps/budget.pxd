import cython

from ..json.values cimport estimate_size
from ..notes cimport Notes

cdef int _HALF_OF_DEPTH, _SHALLOW, PARSER_DEPTH, SHORT_TEXT

@cython.locals(size=cython.longlong)
cpdef check_json_value(value, Notes notes)
cpdef bint count_size(long long size, Notes notes) except -1
cpdef count_containers(Py_ssize_t number, Notes notes)
cpdef enter_recursive(Notes notes)
