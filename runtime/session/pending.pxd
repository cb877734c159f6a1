cpdef bint is_id(value) except -1

cdef class PendingRequests:
    cdef readonly object limit, opened
    cdef readonly dict by_side
    cdef object _cancelled

    cpdef find(self, side, request_id)
    cpdef find_answered(self, side, given_id)
    cpdef check_room(self, side, request_id, more=*)
    cpdef open(self, side, request_id, method, revision)
    cpdef close(self, side, request_id)
