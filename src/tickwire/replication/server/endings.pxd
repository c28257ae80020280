cimport cython

from tickwire.replication cimport structs
from tickwire.replication.bit_writer cimport BitWriter
from tickwire.replication.server.encoder cimport Encoder
from tickwire.replication.server.interest cimport Interest
from tickwire.replication.server.ledger cimport Ledger
from tickwire.replication.server.registry cimport Registry
from tickwire.replication.server.scan cimport ChangeScan
from tickwire.replication.structs cimport HoldingPointer, NodePointer
from tickwire.world.storage.table cimport Handle

cdef int ENDED, MAX_BITS, TICK_BITS, UPDATE


@cython.final
cdef class Endings:
    cdef ChangeScan scan
    cdef Registry registry
    cdef Encoder encoder
    cdef BitWriter writer
    cdef int class_bits
    cdef long long[::1] told, every

    @cython.locals(
        registry=Registry, writer=BitWriter, last_slot=Py_ssize_t, position=Py_ssize_t, slot=Py_ssize_t, index=Py_ssize_t,
        holding=HoldingPointer, kind=int, handle=Handle, mask=cython.longlong, number=Py_ssize_t, node=NodePointer,
    )
    cdef list messages(self, Ledger ledger, Interest interest, long long tick)
