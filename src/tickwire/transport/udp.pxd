cimport cython

from tickwire.transport cimport syscalls

cdef Py_ssize_t _MAX_SEGMENTS, _MAX_BATCH_BYTES


@cython.locals(size=Py_ssize_t, limit=Py_ssize_t, end=Py_ssize_t)
cdef Py_ssize_t _end_of_run(list datagrams, Py_ssize_t start) except -1
