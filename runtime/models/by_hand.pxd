cpdef bint has_special_value(values) except -1
cpdef given_by_hand(layout, values)
