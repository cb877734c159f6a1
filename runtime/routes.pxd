cdef class Routes:
    cdef readonly dict requests, notifications, results
    cdef readonly object around_result
