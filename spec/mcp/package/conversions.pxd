from ._runtime.models.class_names cimport class_name
