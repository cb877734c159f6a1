cdef class Dumper:
    cdef object _declared, _layout
    cdef dict _doubtful
    cdef bint _is_users
