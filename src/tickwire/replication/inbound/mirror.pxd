cimport cython

from tickwire.replication.bit_reader cimport BitReader
from tickwire.replication.inbound.display cimport Display
from tickwire.replication.storage.history cimport History
from tickwire.replication.storage.shape cimport Shape

cdef int HEADER
cdef long long ARRIVED


@cython.final
cdef class Mirror(Display):
    cdef long long[::1] defaults, scratch
    cdef list objects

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
    @cython.locals(shape=Shape, start=Py_ssize_t, found=cython.longlong, part=int, word=int, differs=cython.longlong)
    cdef long long differences(self, Py_ssize_t entry, long long parts) noexcept
