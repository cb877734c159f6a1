cpdef bint is_id(value) except -1
