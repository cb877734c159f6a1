cpdef bint matches(pattern, text) except -1
