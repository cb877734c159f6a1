import cython

from ..notes cimport Notes
from .numbers cimport is_finite_float

cdef extern from "Python.h":
    bint is_ascii "PyUnicode_IS_ASCII"(object text)

cdef Py_ssize_t _LONG_LIST, _WORTH_REMEMBERING
cdef object HIGHEST, LOWEST, ExactFloat, isfinite

@cython.locals(mapping=dict)
cpdef check_finite(value, Notes notes)

@cython.locals(size=cython.longlong)
cpdef to_plain_json(value, limits, Notes repairs=*)

@cython.locals(mapping=dict, size=cython.longlong)
cpdef long long estimate_size(value, int depth_left, long long most, dict sizes) except -1

cdef long long _text_size(text) except -1
