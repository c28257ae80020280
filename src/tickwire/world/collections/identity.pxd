cimport cython

from tickwire cimport native

cdef int MOST_SEARCHES, CONVINCING_RUN

cpdef list flat(object collection)

@cython.locals(position=Py_ssize_t, copy=list)
cpdef bint are_unchanged(list collections, list copies) except -1

cpdef Py_ssize_t find(list items, object item) except? -1

@cython.locals(pairs=list, pair=tuple)
cpdef list pairs_of(object live, dict known)

@cython.locals(
    found=list, at=Py_ssize_t, new_at=Py_ssize_t, searches=int, run=Py_ssize_t, left=Py_ssize_t, new_left=Py_ssize_t,
    gone=Py_ssize_t, come=Py_ssize_t, best=Py_ssize_t, skip=Py_ssize_t, new_skip=Py_ssize_t,
)
cpdef list differences(object old, object new)
