cimport cython


@cython.final
cdef class Path:
    cdef public object address, candidate
    cdef object entropy
    cdef readonly bytes token
    cdef public bint challenge_due
    cdef double challenged_at
