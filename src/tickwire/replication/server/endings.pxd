cimport cython

from tickwire.replication cimport structs
from tickwire.replication.bit_writer cimport BitWriter
from tickwire.replication.server.encoder cimport Encoder
from tickwire.replication.server.interest cimport Interest
from tickwire.replication.server.ledger cimport Ledger
from tickwire.replication.server.references cimport ReferenceFilter
from tickwire.replication.server.registry cimport Registry
from tickwire.replication.server.scan cimport ChangeScan
from tickwire.replication.structs cimport HoldingPointer, NodePointer

cdef int MAX_BITS, TICK_BITS, UPDATE


@cython.final
cdef class Endings:
    cdef ChangeScan scan
    cdef Registry registry
    cdef Encoder encoder
    cdef BitWriter writer
    cdef int class_bits, depth
    cdef long long[::1] every

    @cython.locals(
        registry=Registry, writer=BitWriter, last_slot=Py_ssize_t, position=Py_ssize_t, slot=Py_ssize_t, index=Py_ssize_t,
        kind=int, number=Py_ssize_t, node=NodePointer,
    )
    cdef list messages(self, Ledger ledger, Interest interest, ReferenceFilter references, long long tick)
    @cython.locals(
        registry=Registry, index=Py_ssize_t, holding=HoldingPointer, kind=int, baseline=cython.longlong, mask=cython.longlong
    )
    cdef Py_ssize_t ask(self, Ledger ledger, Interest interest, ReferenceFilter references, Py_ssize_t slot) except -1
