from ..notes cimport Notes
from .class_names cimport class_name, is_of_subclass

cpdef as_generated(model, expected, Notes notes)
cpdef with_own_fields(value, Notes notes)
