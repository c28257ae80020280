cimport cython

from tickwire cimport native
from tickwire.schema cimport tuples
from tickwire.world.storage.history cimport History
from tickwire.world.storage.shape cimport Shape
from tickwire.world.storage.table cimport Handle, Table

cdef int HEADER, STEPS, INTERVAL_SHIFT, GAP_WIDTH
cdef long long INTERVAL_MASK, TELEPORTS
cdef double NEARLY_PARALLEL


@cython.final
cdef class Sampler:
    cdef readonly Table table
    cdef readonly Shape shape
    cdef readonly History history
    cdef double reach
    cdef int[::1] parts, words
    cdef int part_count, word_count
    cdef dict arrays
    cdef double* ends
    cdef long long teleports
    cdef double[::1] turn, out
    cdef long long[::1] gaps

    @cython.locals(history=History, count=cython.longlong, newest=Py_ssize_t, oldest=Py_ssize_t, interval=cython.longlong, version=cython.longlong)
    cdef bint sample(self, Py_ssize_t place, double at) except -1
    @cython.locals(history=History, count=cython.longlong, wait=cython.longlong, version=cython.longlong, since=double)
    cdef bint sample_since_teleport(self, Py_ssize_t place, double at, long long link) except -1
    cdef Py_ssize_t start(self, Py_ssize_t place, long long version) noexcept
    @cython.locals(began=cython.longlong, ended=cython.longlong)
    cdef int between(self, Py_ssize_t old, Py_ssize_t new, double at, long long interval) except -1
    @cython.locals(history=History)
    cdef long long began(self, Py_ssize_t old, Py_ssize_t new, long long interval) noexcept
    @cython.locals(began=cython.longlong, at=Py_ssize_t)
    cdef long long set_off(self, long long tick, long long interval) noexcept
    @cython.locals(position=int)
    cdef int blend(self, Py_ssize_t old, Py_ssize_t new, double share) except -1
    @cython.locals(position=int, word=int)
    cdef void decode(self, Py_ssize_t old, Py_ssize_t new, double* ends, Py_ssize_t start) noexcept
    @cython.locals(steps=cython.longlong)
    cdef inline double number(self, Py_ssize_t start, int word) noexcept
    @cython.locals(shape=Shape, word=int, turn=double, value=double, change=double, turns=double, whole=cython.longlong)
    cdef void lerp(self, int part, double* ends, Py_ssize_t start, double share) noexcept
    cdef int mix(self, int part, double* ends, Py_ssize_t start, double share) except -1
    @cython.locals(word=int, dot=double, sign=double, from_old=double, from_new=double, angle=double, squared=double, length=double)
    cdef int slerp(self, int first, double* ends, Py_ssize_t start, double share) except -1
    cpdef object value(self, Handle handle, double at, int first, object cls)
    @cython.locals(word=int, size=int)
    cdef object field(self, int first, object cls)
    @cython.locals(table=Table, shape=Shape, width=Py_ssize_t, rows=cython.double[::1], row=Py_ssize_t, sampled=bint, position=int, part=int, word=int, live=Py_ssize_t)
    cpdef object rows(self, double at)
