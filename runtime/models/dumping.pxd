from .layout cimport Layout

cdef class Dumper:
    cdef object _declared
    cdef Layout _layout
    cdef dict _doubtful
    cdef bint _is_users
