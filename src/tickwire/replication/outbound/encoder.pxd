cimport cython
from libc.stdint cimport int64_t

from tickwire.replication.bit_writer cimport BitWriter
from tickwire.replication.outbound.capture cimport Capture
from tickwire.replication.outbound.meter cimport Meter
from tickwire.replication.outbound.registry cimport Registry
from tickwire.replication.storage.history cimport History
from tickwire.replication.storage.shape cimport Shape
from tickwire.replication.storage cimport cache

cdef int NODE, WAYS, AHEAD, HEADER, PART_BITS, START, BITS, MADE_AT, COPIES, WANT


@cython.final
cdef class Encoder:
    cdef Registry registry
    cdef list captures
    cdef BitWriter arena
    cdef public Meter meter
    cdef readonly long long tick, packed
    cdef int[::1] ways
    cdef Py_ssize_t node_capacity, node_end, way_capacity
    cdef long long[::1] nodes, wanted
    cdef bint cold

    cpdef void begin(self, long long tick)
    @cython.locals(way=Py_ssize_t, node=Py_ssize_t, is_current=bint)
    cdef Py_ssize_t record(self, Py_ssize_t index, long long baseline, long long mask) except -1
    @cython.locals(node=Py_ssize_t)
    cdef Py_ssize_t add(self, Py_ssize_t way, Py_ssize_t index, long long baseline, long long mask) except -1
    @cython.locals(node_end=Py_ssize_t, bits=Py_ssize_t, position=Py_ssize_t, at=Py_ssize_t, node=Py_ssize_t)
    cdef Py_ssize_t record_batch(self, Py_ssize_t count, long long[::1] answers) except -1
    @cython.locals(capture=Capture, history=History, place=Py_ssize_t, new=Py_ssize_t, old=Py_ssize_t)
    cdef void fetch(self, Py_ssize_t index, long long baseline) noexcept
    cdef Py_ssize_t size_bits(self, Py_ssize_t node) noexcept
    cdef long long tick_of(self, Py_ssize_t node) noexcept
    cdef void copy(self, Py_ssize_t node, BitWriter writer) noexcept
    @cython.locals(
        history=History, shape=Shape, arena=BitWriter, place=Py_ssize_t, entry=Py_ssize_t, new=Py_ssize_t,
        tick=cython.longlong, base_entry=Py_ssize_t, old=Py_ssize_t, keep=cython.longlong, changed=cython.longlong,
        part=int, word=int, began=Py_ssize_t, differs=cython.longlong, meter=Meter,
    )
    cdef int64_t pack(self, Capture capture, Py_ssize_t index, long long baseline, long long mask) except? -1
    @cython.locals(objects=list, count=Py_ssize_t, slot=Py_ssize_t)
    cdef void pack_object(self, Capture capture, int part, Py_ssize_t entry, Py_ssize_t base_entry)
