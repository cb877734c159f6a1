from .notes cimport Notes
