cpdef listed(extensions)
