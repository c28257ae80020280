cimport cython
from libc.stdint cimport int64_t

from tickwire.replication.bits cimport BitReader
from tickwire.replication.storage.history cimport History
from tickwire.replication.storage.shape cimport Shape
from tickwire.replication.storage.table cimport Handle, Table

cdef int HEADER, STEPS
cdef long long ARRIVED


@cython.final
cdef class Mirror:
    cdef readonly Table table
    cdef Shape shape
    cdef History history
    cdef long long attention
    cdef readonly long long carried
    cdef long long[::1] defaults, scratch, before, shown, received
    cdef list objects
    cdef readonly list touched
    cdef Py_ssize_t capacity

    cpdef void admit(self, Py_ssize_t place)
    @cython.locals(
        history=History, shape=Shape, whole=bint, is_rest=bint, made_at=cython.longlong, base=Py_ssize_t,
        mask=cython.longlong, old=Py_ssize_t, part=int, present=cython.longlong, kept=bint, after=cython.longlong, slot=int, word=int,
    )
    cpdef bint read(self, BitReader reader, long long tick, Py_ssize_t place) except -1
    cdef void read_object(self, BitReader reader, int part, object previous, bint wanted, bint whole)
    @cython.locals(version=cython.longlong, entry=Py_ssize_t)
    cdef Py_ssize_t entry_at(self, Py_ssize_t place, long long tick) except -2
    @cython.locals(entry=Py_ssize_t, held=Py_ssize_t)
    cdef bint confirm(self, Py_ssize_t place, long long made_at, long long tick) except -1
    @cython.locals(history=History, shape=Shape, is_newest=bint, entry=Py_ssize_t, start=Py_ssize_t, word=int, slot=int)
    cdef bint store(self, Py_ssize_t place, long long after, long long made_at, long long tick, long long mask) except -1
    @cython.locals(handle=Handle, watched=list)
    cpdef list publish_quietly(self)
    @cython.locals(
        shape=Shape, history=History, place=Py_ssize_t, row=Py_ssize_t, new=Py_ssize_t, shown=Py_ssize_t,
        changed=cython.longlong, part=int, differs=bint, word=int,
    )
    cpdef int64_t publish(self, Handle handle) except? -1
    @cython.locals(entry=Py_ssize_t)
    cpdef void restore(self, Handle handle, long long parts)
    @cython.locals(table=Table, shape=Shape, history=History, word=int, part=int, at=Py_ssize_t, source=int)
    cdef int write_row(self, Py_ssize_t row, Py_ssize_t start, long long parts) except -1
    @cython.locals(squared=double, component=Py_ssize_t, length=double)
    cdef void normalise(self, Py_ssize_t at)
