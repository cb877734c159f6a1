from ..notes cimport Notes

cpdef as_is(value, Notes notes)
cpdef each_item(step, items, Notes notes)
