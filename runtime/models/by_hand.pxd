cpdef bint has_special_value(values) except -1
