from ..notes cimport Notes

cpdef read_with_repair(step, repair, value, Notes notes)
cpdef require_unless_filling(Notes notes)
