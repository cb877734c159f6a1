from ..notes cimport Notes

cdef object BOM_UTF8, PARSER_DEPTH, from_json

cpdef parse(data, options, Notes notes)
cpdef serialize(frame, limits, check_first=*)
