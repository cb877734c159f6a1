from .by_hand cimport given_by_hand, has_special_value

cdef object _BY_HAND, validate_into
