cimport cython
from libc.stdint cimport int64_t

from tickwire.replication.server.registry cimport Registry
from tickwire.session cimport prefetch
from tickwire.world.storage.history cimport History
from tickwire.world.storage.shape cimport Shape
from tickwire.world.storage.table cimport Table

cdef int CODE, EXACT, INTEGER, OBJECT, STEPS, HEADER, FORCED, BATCH, BLOCK
cdef long long EVEN_SO


@cython.locals(scaled=double, steps=cython.longlong)
cdef long long _quantise(
    double value, double lowest, double highest, double scale, long long low, long long high
) noexcept


@cython.final
cdef class Capture:
    cdef readonly Table table
    cdef Shape shape
    cdef History history
    cdef Registry registry
    cdef object snapshot
    cdef Py_ssize_t capacity, count, mover_count
    cdef int[::1] index, pace, movers
    cdef long long[::1] changed, changed_at, taken_at, differences, scratch, dirty_rows, rows, places, versions, olds, news
    cdef long long insistent, unshared
    cdef list objects
    cdef public list faults
    cdef public bint repopulated

    cpdef void configure(self, Py_ssize_t place, int index, int pace)
    @cython.locals(
        table=Table, flagged=bint, first=Py_ssize_t, end=Py_ssize_t, row=Py_ssize_t, count=Py_ssize_t, position=Py_ssize_t
    )
    cpdef void run(self, long long tick)
    cpdef void take(self, Py_ssize_t row, long long tick)
    @cython.locals(
        history=History, version=cython.longlong, count=Py_ssize_t, old=Py_ssize_t, new=Py_ssize_t, word=Py_ssize_t,
        may_be_moving=bint,
    )
    cdef bint reissue(self, Py_ssize_t place, long long tick) except -1
    @cython.locals(
        table=Table, live=cython.longlong[::1], captured=cython.longlong[::1], dirty=cython.uchar[::1], word=int,
        differences=cython.longlong[::1], count=Py_ssize_t, start=Py_ssize_t, stride=Py_ssize_t, row=Py_ssize_t,
        at=Py_ssize_t,
    )
    cdef void find_column_writes(self, Py_ssize_t first, Py_ssize_t end)
    @cython.locals(count=Py_ssize_t, parts=cython.longlong, part=Py_ssize_t, is_later=cython.longlong)
    cdef long long changed_since(self, Py_ssize_t place, long long version) noexcept
    @cython.locals(pace=int)
    cdef bint is_due(self, Py_ssize_t place, long long tick) noexcept
    @cython.locals(position=Py_ssize_t, place=Py_ssize_t, version=cython.longlong, ring=Py_ssize_t, new=Py_ssize_t)
    cdef void enlist(self, Py_ssize_t row) noexcept
    @cython.locals(shape=Shape, position=Py_ssize_t, word=int)
    cdef void take_batch(self, long long tick)
    @cython.locals(
        table=Table, shape=Shape, origin=Py_ssize_t, stride=Py_ssize_t, words=Py_ssize_t, part=int, position=Py_ssize_t,
        at=Py_ssize_t, value=cython.longlong, differs=cython.longlong, old=cython.longlong, lowest=double, highest=double,
        scale=double, low=cython.longlong, high=cython.longlong,
    )
    cdef void take_steps(self, Py_ssize_t word)
    @cython.locals(
        table=Table, shape=Shape, origin=Py_ssize_t, stride=Py_ssize_t, words=Py_ssize_t, part=int, position=Py_ssize_t,
        at=Py_ssize_t, value=cython.longlong, differs=cython.longlong, mode=int, low=cython.longlong,
        high=cython.longlong, is_sound=bint, old=cython.longlong,
    )
    cdef void take_word(self, Py_ssize_t word)
    cdef long long old_word(self, Py_ssize_t position, Py_ssize_t word) noexcept
    @cython.locals(table=Table, position=Py_ssize_t, at=Py_ssize_t, written=bint, component=int)
    cdef void normalise(self, int word)
    @cython.locals(
        shape=Shape, position=Py_ssize_t, start=Py_ssize_t, differs=cython.longlong, is_predicted=bint,
        value=cython.longlong, source=int,
    )
    cdef void take_shadow(self, int word)
    @cython.locals(count=Py_ssize_t, slot=int)
    cdef int64_t take_object(self, Py_ssize_t position, int part, long long revision) except? -1
    @cython.locals(place=Py_ssize_t, version=cython.longlong, words=Py_ssize_t, new=Py_ssize_t, part=int, word=Py_ssize_t)
    cdef void commit(self, Py_ssize_t position, long long tick) noexcept
    @cython.locals(shape=Shape, objects=list, count=Py_ssize_t, part=int, slot=int, is_new=bint)
    cdef void commit_objects(self, Py_ssize_t position) noexcept
    @cython.locals(table=Table, shape=Shape, at=Py_ssize_t, component=int, norm=double)
    cdef void mend(self, Py_ssize_t row, int word)
