cimport cython

from tickwire cimport native
from tickwire.protocol.wire cimport Reader, Writer, new_writer

cdef long long WINDOW


@cython.final
cdef class Envelope:
    cdef readonly bytes prefix
    cdef readonly object encrypt, decrypt
    cdef readonly long long newest, sequence, skipped
    cdef Writer header
    cdef bytearray seen, nonce
    cdef readonly str fault

    @cython.locals(position=int)
    cdef bytearray nonce_of(self, long long sequence)
    @cython.locals(header=bytes)
    cpdef bytes seal(self, long long sequence, bytearray body)
    @cython.locals(reader=Reader, sequence=cython.longlong, unseen=cython.longlong, body=bytes)
    cpdef bytes open(self, bytes datagram)
    cdef bytes refuse(self, str fault)
