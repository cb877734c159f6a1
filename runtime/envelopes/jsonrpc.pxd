import cython

from ..models.class_names cimport class_name
from ..notes cimport Notes
from ..routes cimport Routes
from .base cimport Envelope

cpdef role_of(keys)
cpdef bint is_call(keys) except -1

cdef class JsonRpc(Envelope):
    cdef frozenset _extension_results
    cdef dict _answered_like, _roles

    @cython.locals(frame=dict, routes=Routes)
    cpdef decode(self, value, sender, pending, Notes notes)
    cpdef encode(self, message, sender, pending, Notes notes)
    cpdef is_frame(self, value)

    @cython.locals(fields=dict)
    cdef _encode_response(self, message, sender, pending, Notes notes)
    cdef _encode_call(self, message, name, role, sender, Notes notes)
