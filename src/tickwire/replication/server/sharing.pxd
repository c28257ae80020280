cimport cython

from tickwire.replication cimport structs
from tickwire.replication.server.capture cimport Capture
from tickwire.replication.server.encoder cimport Encoder
from tickwire.replication.server.lags cimport Lags
from tickwire.replication.server.registry cimport Registry
from tickwire.replication.structs cimport NodePointer
from tickwire.session cimport prefetch

cdef int HELD_BITS, RUN, WANTED, AUDIENCES, PHYSICS
cdef unsigned char[::1] ONES


@cython.final
cdef class Sharing:
    cdef readonly Encoder encoder
    cdef readonly Registry registry
    cdef readonly Lags lags
    cdef int[::1] wanted

    @cython.locals(
        registry=Registry, encoder=Encoder, position=Py_ssize_t, count=Py_ssize_t, index=Py_ssize_t, marks=int, at=Py_ssize_t
    )
    cpdef void begin(self, long long tick)
    @cython.locals(
        registry=Registry, node=NodePointer, recent=cython.longlong, baseline=cython.longlong, capture=Capture,
        mask=cython.longlong,
    )
    cdef void offer(self, Py_ssize_t index, long long tick)
