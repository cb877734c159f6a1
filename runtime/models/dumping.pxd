from .class_names cimport is_of_subclass
from .layout cimport Layout

cdef class Dumper:
    cdef object _declared
    cdef Layout _layout
    cdef dict _fields_to_test
    cdef bint _has_own_serializer, _is_users, _has_entries
