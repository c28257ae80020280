cimport cython

from tickwire.replication.bit_reader cimport BitReader
from tickwire.replication.client.batch cimport Batch
from tickwire.replication.client.display cimport Display
from tickwire.session cimport prefetch
from tickwire.world.storage.history cimport History
from tickwire.world.storage.shape cimport Shape

cdef int HEADER, BATCH_RECORDS, REST, WHOLE
cdef long long ARRIVED, DELTA_REACH


@cython.final
cdef class Mirror(Display):
    cdef long long[::1] defaults
    cdef list objects
    cdef Batch batch

    @cython.locals(batch=Batch, distance=cython.longlong)
    cdef bint read(self, BitReader reader, long long tick, Py_ssize_t place) except -1
    @cython.locals(count=Py_ssize_t, stored=bint, at=Py_ssize_t)
    cdef bint settle(self, long long tick) except -1
    @cython.locals(
        history=History, batch=Batch, place=Py_ssize_t, made_at=cython.longlong, whole=bint, after=cython.longlong,
        entry=Py_ssize_t, held=Py_ssize_t, base=Py_ssize_t,
    )
    cdef bint take(self, Py_ssize_t at, long long tick) except -1
    @cython.locals(shape=Shape, batch=Batch, present=cython.longlong, first=Py_ssize_t, word=Py_ssize_t, old=cython.longlong)
    cdef int add_changes(self, Py_ssize_t at, Py_ssize_t base) except -1
    @cython.locals(
        history=History, shape=Shape, batch=Batch, present=cython.longlong, kept=cython.longlong, start=Py_ssize_t,
        first=Py_ssize_t, word=Py_ssize_t, part=Py_ssize_t, old=cython.longlong, slot=Py_ssize_t,
    )
    cdef void rebuild(self, Py_ssize_t at, Py_ssize_t base, bint whole)
    @cython.locals(entry=Py_ssize_t)
    cdef Py_ssize_t entry_if(self, Py_ssize_t place, long long version, long long tick) except -2
    @cython.locals(history=History, shape=Shape, is_newest=bint, entry=Py_ssize_t, start=Py_ssize_t, slot=int)
    cdef bint store(self, Py_ssize_t place, long long after, long long made_at, long long tick, long long mask) except -1
