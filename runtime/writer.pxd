from .envelopes.base cimport Envelope
from .json.text cimport serialize
from .models.class_names cimport class_name
from .models.subclasses cimport with_own_fields
from .notes cimport Context, Notes

cdef class Writer:
    cdef readonly object revision
    cdef Envelope _envelope
    cdef Context _context
    cdef object _check_rules
    cdef frozenset _senders
    cdef dict _roles

    cpdef adapt(self, message, adapter, Notes notes)
    cpdef _adapt_one(self, adapter, message, Notes notes)
    cpdef encode(self, message, sender, pending, Notes notes)
    cpdef dump(self, value, name, Notes notes)
    cpdef encode_any(self, value, Notes notes)
    cpdef to_bytes(self, frame, Notes notes)
