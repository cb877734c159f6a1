from ..notes cimport Notes

cpdef try_step(step, value, Notes notes)
cpdef bint is_valid(check, value, Notes notes) except -1
