cpdef foreign_note(holder, key, value, owner)

cdef class Context:
    cdef readonly object revision, limits, options, added_fields
    cdef readonly long long max_bytes, max_containers
    cdef readonly bint just_decoded

cdef class Notes(list):
    cdef public object root, trials, added_fields, originals
    cdef public bint has_float, is_finite, will_fill_in, needs_exact_check
    cdef public Context context
    cdef public long long size, containers, depth
