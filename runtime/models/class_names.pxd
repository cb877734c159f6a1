cpdef class_name(value)
cpdef bint is_of_subclass(value) except -1
