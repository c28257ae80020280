cimport cython

from tickwire.replication.bit_reader cimport BitReader
from tickwire.world.storage.shape cimport Shape

cdef int CHANGES, REST, WHOLE
cdef long long ONE


@cython.final
cdef class Batch:
    cdef Shape shape
    cdef Py_ssize_t count
    cdef long long[::1] places, forms, made_at, base_at, present, kept, changes
    cdef unsigned char[::1] raw
    cdef list edits

    @cython.locals(
        shape=Shape, at=Py_ssize_t, form=int, made_at=cython.longlong, base_at=cython.longlong, present=cython.longlong,
        kept=cython.longlong, part=Py_ssize_t, word=Py_ssize_t,
    )
    cdef int read(self, BitReader reader, long long tick, Py_ssize_t place) except -1
