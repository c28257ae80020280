cimport cython

from tickwire.replication.bit_writer cimport BitWriter
from tickwire.replication.outbound cimport structs
from tickwire.replication.outbound.capture cimport Capture
from tickwire.replication.outbound.meter cimport Meter
from tickwire.replication.outbound.registry cimport Registry
from tickwire.replication.outbound.structs cimport NodePointer
from tickwire.replication.storage cimport memory
from tickwire.replication.storage.history cimport History
from tickwire.replication.storage.shape cimport Shape

cdef int WAYS, AHEAD, HEADER, PART_BITS


@cython.final
cdef class Encoder:
    cdef readonly Registry registry
    cdef list captures
    cdef BitWriter arena
    cdef public Meter meter
    cdef readonly long long tick, packed
    cdef dict store
    cdef NodePointer nodes
    cdef Py_ssize_t node_capacity, node_end, packed_end, way_capacity
    cdef int[::1] ways

    cpdef void begin(self, long long tick)
    @cython.locals(way=Py_ssize_t, node=NodePointer)
    cdef Py_ssize_t ask(self, Py_ssize_t index, long long baseline, long long mask) except -1
    @cython.locals(node=NodePointer)
    cdef Py_ssize_t add(self, Py_ssize_t index, long long baseline, long long mask) except -1
    @cython.locals(number=Py_ssize_t)
    cdef int pack_new(self) except -1
    @cython.locals(capture=Capture, history=History, place=Py_ssize_t, entry=Py_ssize_t, base_entry=Py_ssize_t)
    cdef void fetch(self, NodePointer node) noexcept
    @cython.locals(
        capture=Capture, history=History, shape=Shape, arena=BitWriter, meter=Meter, new=Py_ssize_t, old=Py_ssize_t,
        baseline=cython.longlong, mask=cython.longlong, changed=cython.longlong, part=Py_ssize_t, word=Py_ssize_t,
        began=Py_ssize_t, differs=cython.longlong,
    )
    cdef int pack(self, NodePointer node) except -1
    @cython.locals(objects=list, count=Py_ssize_t, slot=Py_ssize_t)
    cdef void pack_object(self, Capture capture, int part, Py_ssize_t entry, Py_ssize_t base_entry)
