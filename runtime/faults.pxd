cpdef refuse(value, expected)
cpdef refuse_tag(data, key, expected)
cpdef raise_missing_key()
cpdef in_field(error, owner, key)
