cimport cython

from tickwire cimport native
from tickwire.replication cimport structs
from tickwire.replication.bit_writer cimport BitWriter
from tickwire.replication.server.capture cimport Capture
from tickwire.replication.server.encoder cimport Encoder
from tickwire.replication.server.registry cimport Registry
from tickwire.replication.structs cimport MemberPointer, NodePointer, RecordPointer
from tickwire.world.storage.history cimport History
from tickwire.world.storage.table cimport Handle

cdef int BULKY, COMMON, CONDITIONAL, SPECIAL, UNBOUNDED, DATAGRAM_COST_BYTES, MAX_HEADER_BITS, RUN, TICK_BITS, AUDIENCES
cdef int MAX_WORDS, MAX_WHOLE_BITS, CALM_VERSIONS, REMEMBERED
cdef long long BY_ID, MAX_ID, ONE


@cython.final
cdef class Edition:
    cdef list datagrams, metered
    cdef bint is_full
    cdef long long cost_bytes, records, record_bits


@cython.final
cdef class Commons:
    cdef Encoder encoder
    cdef Registry registry
    cdef int class_bits
    cdef dict store, editions
    cdef MemberPointer members
    cdef RecordPointer rows
    cdef readonly Py_ssize_t count
    cdef Py_ssize_t capacity, moving_count
    cdef long long issue
    cdef long long[::1] ticks
    cdef BitWriter writer

    @cython.locals(registry=Registry, capture=Capture)
    cdef bint may_admit(self, Py_ssize_t index) noexcept
    @cython.locals(registry=Registry, capture=Capture, shared=cython.longlong)
    cdef bint is_calm(self, Py_ssize_t index, long long since) noexcept
    @cython.locals(handle=Handle, number=Py_ssize_t)
    cdef bint fits(self, Py_ssize_t index) except -1
    @cython.locals(index=Py_ssize_t, registry=Registry, versions=cython.longlong)
    cdef bint is_lapsed(self, MemberPointer member) noexcept
    @cython.locals(old=Py_ssize_t, end=Py_ssize_t, id=int, index=int, member=MemberPointer)
    cdef int admit(self, list newcomers) except -1
    @cython.locals(
        registry=Registry, issue=cython.longlong, has_news=bint, position=Py_ssize_t, member=MemberPointer,
        index=Py_ssize_t, gap=cython.longlong,
    )
    cdef void open_issue(self, long long tick) noexcept
    @cython.locals(back=int)
    cdef int issues_since(self, long long tick) noexcept
    @cython.locals(back=cython.longlong, version=cython.longlong, later=cython.longlong)
    cdef long long version_in(self, MemberPointer member, long long issue) noexcept
    @cython.locals(capture=Capture, history=History)
    cdef long long made_at(self, MemberPointer member) noexcept
    @cython.locals(key=Py_ssize_t, edition=Edition, count=Py_ssize_t)
    cdef Edition edition(self, int back, bint must_be_full, Py_ssize_t payload_bytes)
    @cython.locals(encoder=Encoder, count=Py_ssize_t, position=Py_ssize_t, member=MemberPointer, row=RecordPointer)
    cdef Py_ssize_t choose(self, Edition edition, long long baseline, long long since) except -1
    @cython.locals(view=int, encoder=Encoder, mask=cython.longlong, node=NodePointer)
    cdef Py_ssize_t ask(self, Py_ssize_t index, long long baseline) except -1
    @cython.locals(position=Py_ssize_t, row=RecordPointer, node=NodePointer)
    cdef int locate(self, Edition edition, Py_ssize_t count) except -1
    @cython.locals(writer=BitWriter, first=Py_ssize_t, data=bytes)
    cdef int cut(self, Edition edition, Py_ssize_t count, Py_ssize_t payload_bytes) except -1
