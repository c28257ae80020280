cimport cython

from tickwire.replication.outbound cimport structs
from tickwire.replication.outbound.capture cimport Capture
from tickwire.replication.outbound.encoder cimport Encoder
from tickwire.replication.outbound.lags cimport Lags
from tickwire.replication.outbound.registry cimport Registry
from tickwire.replication.outbound.structs cimport SharePointer

cdef int HELD_BITS, RUN, WANTED, AUDIENCES, PHYSICS
cdef unsigned char[::1] ONES


@cython.final
cdef class Sharing:
    cdef readonly Encoder encoder
    cdef readonly Registry registry
    cdef readonly Lags lags
    cdef dict store
    cdef Py_ssize_t capacity
    cdef SharePointer shares

    @cython.locals(registry=Registry, first=Py_ssize_t, position=Py_ssize_t, index=Py_ssize_t)
    cpdef void begin(self, long long tick)
    @cython.locals(
        registry=Registry, share=SharePointer, recent=cython.longlong, baseline=cython.longlong, capture=Capture,
        mask=cython.longlong,
    )
    cdef void offer(self, Py_ssize_t index, long long tick)
