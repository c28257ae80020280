cimport cython

from tickwire.prediction.track cimport Track


@cython.final
cdef class Stepper:
    cdef object store, call, begin, dt
    cdef bint steps_with_input
    cdef readonly list tracks
    cdef list pawns, classes
    cdef Py_ssize_t stepping

    @cython.locals(track=Track)
    cpdef void arrange(self, list tracks)
    cpdef void add(self, Track track)
    cpdef void give_birth(self, Track track, long long tick)
    @cython.locals(track=Track)
    cpdef void go_back(self, long long since)
    @cython.locals(track=Track)
    cpdef list unannounced(self)
    @cython.locals(tick=cython.longlong, track=Track)
    cpdef void run(self, long long first, long long last)
    @cython.locals(track=Track, number=Py_ssize_t, position=Py_ssize_t, group=list)
    cdef void run_tick(self, long long tick)
    cdef void simulate(self, Track track, long long tick)
    cdef void step(self, Track track, long long tick)
