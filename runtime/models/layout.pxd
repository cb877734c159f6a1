cdef class Layout:
    cdef readonly object name, is_plain, is_recursive, has_ambiguous_name
    cdef readonly dict keys, attributes, defaults
    cdef readonly tuple model_defaults, required, tags, nullable, none_is_absent, flags, class_unions

    cpdef bint is_present(self, name, value, given) except -1
