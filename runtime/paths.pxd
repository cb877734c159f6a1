from .models.class_names cimport class_name
