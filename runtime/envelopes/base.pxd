from ..notes cimport Notes

cdef class Envelope:
    cdef public object _revision, _tables, _options, _rules

    cpdef decode(self, value, sender, pending, Notes notes)
    cpdef encode(self, message, sender, pending, Notes notes)
    cpdef with_plain_payloads(self, message, Notes notes)
    cpdef is_frame(self, value)
