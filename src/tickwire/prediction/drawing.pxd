cimport cython

from tickwire.prediction.track cimport Track
from tickwire.schema cimport tuples


@cython.final
cdef class Drawing:
    cdef Track track
    cdef double fade_s, faded_at
    cdef Py_ssize_t width
    cdef double[::1] numbers
    cdef long long teleported_at
    cdef bint is_remembered

    @cython.locals(track=Track, is_cut=bint)
    cdef Py_ssize_t before(self) noexcept
    cdef Py_ssize_t after(self) noexcept
    @cython.locals(before=Py_ssize_t, after=Py_ssize_t, position=Py_ssize_t)
    cdef void remember(self) noexcept
    cpdef void snap(self) noexcept
    @cython.locals(floats=double[::1], before=Py_ssize_t, after=Py_ssize_t, offset=Py_ssize_t, size=Py_ssize_t, at=Py_ssize_t)
    cdef bint has_moved(self) except -1
    @cython.locals(
        floats=double[::1], numbers=double[::1], width=Py_ssize_t, before=Py_ssize_t, after=Py_ssize_t, left_s=double,
        of_offset=double, of_rate=double, pull=double, coast=double, at=Py_ssize_t, first=double, rate=double,
        offset=Py_ssize_t, size=Py_ssize_t, turn=double, old=double, new=double,
    )
    cdef void hide(self, double share, double now_s)
    @cython.locals(
        floats=double[::1], numbers=double[::1], before=Py_ssize_t, after=Py_ssize_t, of_offset=double, of_rate=double,
        at=Py_ssize_t, offset=Py_ssize_t, size=Py_ssize_t, turn=double, hidden=double, values=list,
    )
    cpdef object value(self, object part, double share, double now_s)
    @cython.locals(
        track=Track, tick=cython.longlong, following=cython.longlong, before=Py_ssize_t, after=Py_ssize_t,
        offset=Py_ssize_t, size=Py_ssize_t, turn=double, n=Py_ssize_t,
    )
    cpdef object value_at(self, object part, double at)


cdef object field_from(list numbers)
@cython.locals(change=double)
cdef double between(double old, double new, double share, double turn) except? -1.5
@cython.locals(at=Py_ssize_t)
cdef object rotation(double[::1] numbers, Py_ssize_t before, Py_ssize_t after, double share)
@cython.locals(track=Track, drawing=Drawing)
cpdef void remember(list tracks)
@cython.locals(track=Track, drawing=Drawing, jumped=list)
cpdef list hide(list tracks, list teleported, double share, double now_s)
