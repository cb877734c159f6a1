from ..notes cimport Notes, foreign_note

cpdef note_null(model, key, Notes notes)
