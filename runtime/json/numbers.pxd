from ..notes cimport Notes

cpdef bint is_finite_float(value, Notes notes) except -1
