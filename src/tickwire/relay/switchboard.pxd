cimport cython

from tickwire.transport cimport syscalls

cdef double BUSY_S
cdef Py_ssize_t MAX_BURST


@cython.final
cdef class Account:
    cdef readonly object origin, bytes
    cdef public Py_ssize_t links, hosts, guests
    cdef Py_ssize_t prepaid

    cdef bint pay(self, Py_ssize_t size_bytes, object now) except -1


@cython.final
cdef class _Route:
    cdef Account account
    cdef object source, address, packed, transport, sock, to
    cdef int fileno
    cdef bytes header

    cdef object send(self, bytes datagram, object now)


@cython.final
cdef class Switchboard:
    cdef readonly dict _routes
    cdef public long long datagrams, bytes
    cdef readonly object drops

    @cython.locals(route=_Route, size=Py_ssize_t)
    cdef bint _take(self, bytes datagram, object source, bint is_packed, object now) except -1
    @cython.locals(before=double, epoll_number=int, number=int, item=tuple, _=Py_ssize_t)
    cpdef object forward_until(self, double until, dict ports, object epoll, object clock)
