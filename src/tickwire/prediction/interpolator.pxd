cimport cython

from tickwire.prediction.sampler cimport Sampler
from tickwire.world.storage.history cimport History
from tickwire.world.storage.shape cimport Shape
from tickwire.world.storage.table cimport Handle, Table

cdef int HEADER
cdef long long INTERVALS


@cython.final
cdef class Interpolator:
    cdef Sampler sampler
    cdef Shape shape
    cdef History history
    cdef double fade_ticks
    cdef Py_ssize_t capacity
    cdef long long[::1] ids, news, teleports, intervals
    cdef double[::1] drawn_at, faded_at, samples, offsets

    @cython.locals(capacity=Py_ssize_t)
    cdef void grow(self)
    @cython.locals(
        sampler=Sampler, history=History, place=Py_ssize_t, count=cython.longlong, newest=Py_ssize_t, news=cython.longlong,
        interval=cython.longlong, end=double,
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
    cpdef object value(self, Handle handle, double at, int first, object cls)
    @cython.locals(
        sampler=Sampler, table=Table, shape=Shape, width=Py_ssize_t, rows=cython.double[::1], row=Py_ssize_t, sampled=bint,
        position=int, part=int, word=int, live=Py_ssize_t,
    )
    cpdef object rows(self, double at)
