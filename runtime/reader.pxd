from .envelopes.base cimport Envelope
from .json.text cimport parse
from .notes cimport Notes

cdef class Reader:
    cdef readonly object revision, options
    cdef Envelope _envelope
    cdef object _check_rules, _added_fields
    cdef frozenset _senders

    cpdef read(self, data, sender, pending, Notes notes)
