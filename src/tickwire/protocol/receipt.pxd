cdef class Receipt:
    cpdef void delivered(self)
    cpdef void lost(self)
