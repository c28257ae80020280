cimport cython

from tickwire.protocol.connection cimport Connection
from tickwire.session cimport prefetch

cdef int DATA, ID_BYTES


@cython.final
cdef class Gate:
    cdef readonly object transports, specs, limits, tick_s, entropy, handshake, allowance, drops, waiting_room
    cdef readonly bytes hello
    cdef readonly dict peers, replies, accepted
    cdef dict waiting_handshakes, vacated
    cdef public object entrance
    cdef readonly list heard
    cdef dict unsettled
    cdef int handshakes_left
    cdef public bint accepting
    cdef readonly long long bytes_sent, bytes_received

    @cython.locals(with_mail=list)
    cpdef list receive(self, double now)
    @cython.locals(bound_to_address=bint, arrivals=list, position=Py_ssize_t, datagram=bytes, connection=Connection, lost=set)
    cdef void receive_from(self, object transport, list with_mail, double now)
    cpdef void send_in_turns(self, list peers, double now)
    @cython.locals(position=Py_ssize_t)
    cpdef void send(self, list peers, double now)
    @cython.locals(connection=Connection, before=cython.longlong, datagrams=list)
    cdef void flush_by(self, object sender, object peer, double now)
    cpdef void flush(self, object peer, double now)
