cdef extern from "Python.h":
    # Cython's own `type` would refuse a class that has a metaclass.
    ctypedef class builtins.type [object PyTypeObject, check_size ignore]:
        pass

    object PyType_GenericAlloc(type cls, Py_ssize_t items)
    int PyObject_GenericSetAttr(object instance, object name, object value) except -1
    int PyObject_GenericSetDict(object instance, object value, void *context) except -1
    void *NO_CONTEXT "NULL"

cdef bint COMPILED

cdef class LazyClass:
    cdef readonly object name
    cdef readonly dict defaults
    cdef readonly object loaded
    cdef object _module, _attribute, _blank

    cpdef load(self)
    cpdef build(self, dict fields, set given)
