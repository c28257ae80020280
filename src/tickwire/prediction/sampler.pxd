cimport cython

from tickwire.world.storage.history cimport History
from tickwire.world.storage.shape cimport Shape
from tickwire.world.storage.table cimport Handle, Table

cdef int HEADER, STEPS, INTERVAL_SHIFT
cdef long long INTERVAL_MASK, TELEPORTS
cdef double NEARLY_PARALLEL


@cython.final
cdef class Sampler:
    cdef readonly Table table
    cdef readonly Shape shape
    cdef readonly History history
    cdef double reach
    cdef int[::1] parts
    cdef int part_count
    cdef long long teleports
    cdef double[::1] turn, out

    @cython.locals(history=History, count=cython.longlong, newest=Py_ssize_t, oldest=Py_ssize_t, interval=cython.longlong, version=cython.longlong)
    cdef bint sample(self, Py_ssize_t place, double at) except -1
    @cython.locals(history=History, count=cython.longlong, wait=cython.longlong, version=cython.longlong, since=double)
    cdef bint sample_since_teleport(self, Py_ssize_t place, double at, long long link) except -1
    cdef Py_ssize_t start(self, Py_ssize_t place, long long version) noexcept
    @cython.locals(history=History, began=cython.longlong, ended=cython.longlong)
    cdef void between(self, Py_ssize_t old, Py_ssize_t new, double at, long long interval)
    cdef double number(self, Py_ssize_t start, int word) noexcept
    @cython.locals(shape=Shape, position=int, part=int, word=int, turn=double, value=double, change=double, turns=double, whole=cython.longlong)
    cdef void blend(self, Py_ssize_t old, Py_ssize_t new, double share)
    @cython.locals(word=int, dot=double, sign=double, from_old=double, from_new=double, angle=double, squared=double, length=double)
    cdef void slerp(self, Py_ssize_t old, Py_ssize_t new, double share, int first)
    cpdef object value(self, Handle handle, double at, int first, object cls)
    @cython.locals(word=int)
    cdef object field(self, int first, object cls)
    @cython.locals(table=Table, shape=Shape, width=Py_ssize_t, rows=cython.double[::1], row=Py_ssize_t, sampled=bint, position=int, part=int, word=int, live=Py_ssize_t)
    cpdef object rows(self, double at)
