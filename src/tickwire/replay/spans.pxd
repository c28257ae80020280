cimport cython

from tickwire.prediction.sampler cimport Sampler
from tickwire.world.storage.history cimport History
from tickwire.world.storage.table cimport Handle, Table

cdef int HEADER


@cython.final
cdef class SpanSampler:
    cdef Table table
    cdef History spans
    cdef Sampler behind, ahead

    @cython.locals(spans=History, words=list)
    cpdef open(self, Py_ssize_t place, long long began, long long ended, list changes)
    @cython.locals(start=Py_ssize_t, word=Py_ssize_t)
    cdef put(self, Py_ssize_t place, long long version, long long tick, list words)
    cdef History fitted(self)
    @cython.locals(sampler=Sampler)
    cpdef object value(self, Handle handle, double at, int first, object cls)
