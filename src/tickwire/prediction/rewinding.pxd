cimport cython

from tickwire.prediction.sampler cimport Sampler
from tickwire.world.storage.history cimport History
from tickwire.world.storage.shape cimport Shape
from tickwire.world.storage.table cimport Handle, Table

cdef int HEADER, INTERVAL_SHIFT
cdef long long BY_EVERYONE, INTERVAL_MASK, TELEPORTS


@cython.final
cdef class Rewound:
    cdef Sampler sampler
    cdef list stalls
    cdef double earliest
    cdef Py_ssize_t place_count
    cdef unsigned char[::1] moved
    cdef long long[::1] links
    cdef double[::1] present, past

    @cython.locals(
        sampler=Sampler, table=Table, shape=Shape, handle=Handle, row=Py_ssize_t, place=Py_ssize_t, position=int, part=int,
        word=int, live=Py_ssize_t, kept=Py_ssize_t, predictors=Py_ssize_t, is_predicted=bint, link=cython.longlong,
    )
    cdef void move(self, double at, object spared)
    @cython.locals(
        sampler=Sampler, history=History, count=cython.longlong, wait=cython.longlong, newest_tick=cython.longlong,
        ended_at=double, known_until=double, reach=double, share=double, version=cython.longlong, start=Py_ssize_t,
        missed_from=cython.longlong,
    )
    cdef double moment(self, Py_ssize_t place, double at) except? -1
    cpdef bint has_moved(self, Handle handle) except -1
    cpdef bint has_teleported(self, Handle handle) except -1
    @cython.locals(first=Py_ssize_t, word=Py_ssize_t)
    cpdef tuple values(self, Handle handle, object part)
    cpdef void undo_one(self, Handle handle)
    @cython.locals(table=Table, row=Py_ssize_t, written=list)
    cpdef list undo(self)
    @cython.locals(sampler=Sampler, table=Table, shape=Shape, place=Py_ssize_t, position=int, part=int, word=int, kept=Py_ssize_t, assigned=bint)
    cdef void undo_row(self, Py_ssize_t row, list written)
