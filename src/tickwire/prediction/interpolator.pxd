cimport cython

from tickwire cimport native
from tickwire.prediction.sampler cimport Sampler
from tickwire.schema cimport tuples
from tickwire.world.storage.history cimport History
from tickwire.world.storage.shape cimport Shape
from tickwire.world.storage.table cimport Entity, Handle, Table, View

cdef int HEADER, INTERVAL_SHIFT
cdef long long INTERVALS, TELEPORTS
cdef double NEVER
cdef object VEC2, VEC3


cdef class Moment:
    cdef public double view_tick, share, now_s
    cdef public bint interpolating
    cdef public list interpolators
    cdef public dict drawn_by, crossings, left_behind, run_ins, tracks


@cython.final
cdef class Leg:
    cdef long long id, wait, version, count, made_at, held_until, teleports
    cdef Py_ssize_t old, new
    cdef double drawn_at, began, length, ended

    @cython.locals(ticks=double)
    cdef inline double share(self) noexcept


@cython.final
cdef class Interpolator:
    cdef Sampler sampler
    cdef Shape shape
    cdef History history
    cdef double fade_ticks
    cdef Py_ssize_t capacity, ends_width
    cdef list legs
    cdef dict arrays
    cdef double* ends
    cdef long long[::1] ids, news, teleports, intervals
    cdef double[::1] drawn_at, faded_at, samples, offsets

    @cython.locals(capacity=Py_ssize_t, place=Py_ssize_t)
    cdef void grow(self)
    @cython.locals(share=double, start=Py_ssize_t, at_x=Py_ssize_t, lowest=double, highest=double, x=double, y=double)
    cpdef object value(self, Handle handle, double at, int first, object cls)
    @cython.locals(leg=Leg, place=Py_ssize_t)
    cdef inline double follow(self, Handle handle, double at) except -2
    @cython.locals(count=cython.longlong)
    cdef inline bint stands(self, Leg leg, Py_ssize_t place) noexcept
    @cython.locals(history=History, count=cython.longlong, new=Py_ssize_t, ring=Py_ssize_t, began=double, ended=double)
    cdef bint enter(self, Leg leg, Py_ssize_t place, long long version, Py_ssize_t old, double at) noexcept
    cdef int leave(self, Leg leg, Py_ssize_t place) except -1
    @cython.locals(position=int)
    cdef int mix(self, Leg leg, Py_ssize_t place) except -1
    @cython.locals(
        sampler=Sampler, history=History, place=Py_ssize_t, count=cython.longlong, newest=Py_ssize_t, news=cython.longlong,
        interval=cython.longlong, end=double, leg=Leg, version=cython.longlong,
    )
    cdef bint sample(self, Handle handle, double at) except -1
    @cython.locals(left=double)
    cdef double weight(self, Py_ssize_t place) noexcept
    @cython.locals(
        sampler=Sampler, shape=Shape, start=Py_ssize_t, has_moved=bint, weight=double, position=int, part=int, word=int,
        jump=double,
    )
    cdef void hide(self, Py_ssize_t place, double at)
    @cython.locals(first=int, dot=double, word=Py_ssize_t)
    cdef void align(self, int part, Py_ssize_t start) noexcept
    @cython.locals(
        sampler=Sampler, shape=Shape, start=Py_ssize_t, position=int, part=int, word=int, squared=double, value=double
    )
    cdef void add_offsets(self, Py_ssize_t place, double weight)
    @cython.locals(
        sampler=Sampler, table=Table, shape=Shape, width=Py_ssize_t, rows=cython.double[::1], row=Py_ssize_t, sampled=bint,
        position=int, part=int, word=int, live=Py_ssize_t, handle=Handle, is_on_leg=bint,
    )
    cpdef object rows(self, double at)


cdef double along(double old, double new, double share, double lowest, double highest) noexcept


@cython.final
cdef class DrawnField:
    cdef Moment smoothing
    cdef object part, name, cls
    cdef int first
    cdef long long predicted_bit

    @cython.locals(smoothing=Moment, actor=Entity, handle=Handle, interpolator=Interpolator)
    cdef inline object read(self, View view)
