cimport cython


@cython.final
cdef class Schedule:
    cdef list lanes
    cdef dict lane_of
    cdef object clock
    cdef double tick_s, lane_s, origin
    cdef long long turn
    cdef readonly dict stirred, watchful

    @cython.locals(last=cython.longlong, turn=cython.longlong, due=dict, began=double)
    cpdef void run(self, double now)
    @cython.locals(started_at=double, tick=cython.longlong, last=cython.longlong, began=double)
    cdef bint doze(self, object session, double now) except -1
    @cython.locals(ended=double)
    cdef double rest_if_hogging(self, object session, double began)
