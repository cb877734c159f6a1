from ..envelopes.jsonrpc cimport is_call, role_of
from .pending cimport PendingRequests, is_id

cdef class State:
    cdef object _session, _other_side, _max_name
    cdef PendingRequests _requests

    cpdef place(self, fields, side)
    cpdef record(self, frame, sender, revision, answered)
