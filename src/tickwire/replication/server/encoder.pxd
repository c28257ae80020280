cimport cython

from tickwire.replication.bit_writer cimport BitWriter
from tickwire.replication cimport structs
from tickwire.replication.server.capture cimport Capture
from tickwire.replication.server.meter cimport Meter
from tickwire.replication.server.registry cimport Registry
from tickwire.replication.structs cimport NodePointer
from tickwire.session cimport prefetch
from tickwire cimport native
from tickwire.world.storage.history cimport History
from tickwire.world.storage.shape cimport Shape

cdef int WAYS, HEADER, PART_BITS, RUN


@cython.final
cdef class Encoder:
    cdef readonly Registry registry
    cdef list captures
    cdef BitWriter arena
    cdef public Meter meter
    cdef readonly long long tick, packed
    cdef dict store, filtered, edits
    cdef NodePointer nodes
    cdef Py_ssize_t shared_count, node_capacity, node_end, queued
    cdef int[::1] queue, ways

    cpdef void begin(self, long long tick)
    @cython.locals(way=Py_ssize_t, number=Py_ssize_t, node=NodePointer, is_alike=bint)
    cdef Py_ssize_t ask(self, Py_ssize_t index, long long baseline, long long mask) except -1
    @cython.locals(number=Py_ssize_t)
    cdef Py_ssize_t ask_with(self, Py_ssize_t index, long long baseline, long long mask, tuple forms) except -1
    @cython.locals(number=Py_ssize_t)
    cdef Py_ssize_t add(self, Py_ssize_t index, long long baseline, long long mask) except -1
    @cython.locals(node=NodePointer)
    cdef void enqueue(self, Py_ssize_t number, Py_ssize_t index, long long baseline, long long mask) noexcept
    @cython.locals(count=Py_ssize_t, position=Py_ssize_t)
    cdef int pack_new(self) except -1
    @cython.locals(capture=Capture, history=History, place=Py_ssize_t, entry=Py_ssize_t, base_entry=Py_ssize_t)
    cdef void locate(self, NodePointer node) noexcept
    @cython.locals(
        capture=Capture, history=History, shape=Shape, arena=BitWriter, meter=Meter, new=Py_ssize_t, old=Py_ssize_t,
        baseline=cython.longlong, mask=cython.longlong, changed=cython.longlong, part=Py_ssize_t, word=Py_ssize_t,
        began=Py_ssize_t, node=NodePointer, differs=cython.longlong,
    )
    cdef int pack(self, Py_ssize_t number) except -1
    @cython.locals(start=Py_ssize_t)
    cdef int pack_rest(self, long long made_at) except -1
    @cython.locals(objects=list, count=Py_ssize_t, slot=Py_ssize_t)
    cdef void pack_object(self, Capture capture, int part, Py_ssize_t entry, Py_ssize_t base_entry)
    cdef void pack_filtered(self, Capture capture, int part, tuple forms)
    cdef void pack_edit(self, Capture capture, int part, object old, object new)
