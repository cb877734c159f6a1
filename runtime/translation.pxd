from .notes cimport Notes
from .options cimport listed
from .reader cimport Reader
from .writer cimport Writer

cdef class Translation:
    cdef dict __dict__
    cdef public object frame
    cdef Reader _reader
    cdef Writer _writer
    cdef Notes _read, _written
