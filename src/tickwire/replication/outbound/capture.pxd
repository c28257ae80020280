cimport cython
from libc.stdint cimport int64_t

from tickwire.replication.outbound.registry cimport Registry
from tickwire.replication.storage.history cimport History
from tickwire.replication.storage.shape cimport Shape
from tickwire.replication.storage.table cimport Table

cdef int CODE, EXACT, INTEGER, OBJECT, STEPS, HEADER, CHANGED, FORCED, BATCH


@cython.final
cdef class Capture:
    cdef readonly Table table
    cdef Shape shape
    cdef History history
    cdef Registry registry
    cdef object snapshot
    cdef Py_ssize_t capacity
    cdef int[::1] index, pace
    cdef long long[::1] changed_at, scratch, batch
    cdef long long insistent, warmth
    cdef list objects
    cdef public list faults
    cdef public bint moved

    cpdef void configure(self, Py_ssize_t place, int index, int pace)
    @cython.locals(table=Table, row=Py_ssize_t, count=Py_ssize_t)
    cpdef void run(self, long long tick)
    @cython.locals(
        table=Table, history=History, total=cython.longlong, last=Py_ssize_t, position=Py_ssize_t, place=Py_ssize_t,
        ring=Py_ssize_t, new=Py_ssize_t, old=Py_ssize_t, row=Py_ssize_t, pace=int,
    )
    cdef void take_batch(self, Py_ssize_t count, long long tick)
    @cython.locals(
        table=Table, live=cython.longlong[::1], captured=cython.longlong[::1], dirty=cython.uchar[::1],
        count=Py_ssize_t, found=int, part=int, word=int, at=Py_ssize_t, size=Py_ssize_t, row=Py_ssize_t,
        component=Py_ssize_t, difference=cython.longlong, flag=int,
    )
    cdef void find_column_writes(self)
    @cython.locals(
        table=Table, shape=Shape, history=History, place=Py_ssize_t, version=cython.longlong, previous=Py_ssize_t,
        old=Py_ssize_t, stamps=Py_ssize_t, changed=bint, word=int, at=Py_ssize_t, mode=int, value=cython.longlong,
    )
    cpdef void take(self, Py_ssize_t row, long long tick)
    @cython.locals(part=int, slot=int)
    cdef int64_t take_object(self, Py_ssize_t row, int word, Py_ssize_t previous, long long revision) except? -1
    @cython.locals(
        history=History, shape=Shape, entry=Py_ssize_t, start=Py_ssize_t, previous=Py_ssize_t, held=cython.longlong,
        word=int, part=int, slot=int, is_new=bint, index=Py_ssize_t,
    )
    cdef void commit(self, Py_ssize_t row, Py_ssize_t place, long long version, long long tick) noexcept
    @cython.locals(table=Table, shape=Shape, at=Py_ssize_t, component=int, norm=double)
    cdef void mend(self, Py_ssize_t row, int word, bint has_past)
