cimport cython

from tickwire cimport native
from tickwire.protocol.connection cimport Connection

cdef int DATA, ID_BYTES, BATCH, FETCH_STAGES


@cython.final
cdef class Gate:
    cdef readonly object transports, specs, limits, tick_s, entropy, handshake, allowance, drops
    cdef readonly dict peers, replies, accepted
    cdef int handshakes_left
    cdef public bint accepting
    cdef readonly long long bytes_sent, bytes_received

    @cython.locals(heard=list, arrivals=list, first=Py_ssize_t)
    cpdef list receive(self, double now, int room)
    @cython.locals(bound_to_address=bint, datagram=bytes, connection=Connection)
    cdef void receive_batch(self, object transport, list arrivals, list heard, double now)
    @cython.locals(peers=list, position=Py_ssize_t)
    cpdef void send(self, double now)
    @cython.locals(connection=Connection, before=cython.longlong, datagrams=list)
    cpdef void flush(self, object peer, double now)


@cython.locals(connections=list, stage=int, connection=Connection)
cdef void fetch(list peers, bint sending)
