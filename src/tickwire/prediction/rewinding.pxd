cimport cython

from tickwire.prediction.sampler cimport Sampler
from tickwire.world.storage.shape cimport Shape
from tickwire.world.storage.table cimport Handle, Table


@cython.final
cdef class Rewound:
    cdef Sampler sampler
    cdef Py_ssize_t place_count
    cdef unsigned char[::1] moved
    cdef double[::1] present, past

    @cython.locals(sampler=Sampler, table=Table, shape=Shape, handle=Handle, row=Py_ssize_t, place=Py_ssize_t, position=int, part=int, word=int, live=Py_ssize_t, kept=Py_ssize_t)
    cdef void move(self, double at, object spared)
    @cython.locals(sampler=Sampler, table=Table, shape=Shape, row=Py_ssize_t, place=Py_ssize_t, position=int, part=int, word=int, kept=Py_ssize_t, assigned=bint)
    cpdef void undo(self)
