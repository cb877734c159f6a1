from .envelopes.base cimport Envelope
from .json.text cimport serialize
from .models.class_names cimport class_name
from .models.subclasses cimport with_own_fields
from .notes cimport Context, Notes

cdef class Writer:
    cdef readonly object revision
    cdef Envelope _envelope
    cdef Context _context
    cdef object _check_rules, _methods

    cpdef encode(self, message, sender, pending, Notes notes)
    cpdef to_bytes(self, frame, Notes notes)
