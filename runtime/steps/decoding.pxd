cpdef as_flag(value)
