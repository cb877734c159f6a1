cpdef class_name(value)
