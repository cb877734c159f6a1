from ..notes cimport Notes
