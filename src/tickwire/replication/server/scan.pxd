cimport cython

from tickwire.replication cimport structs
from tickwire.replication.server.capture cimport Capture
from tickwire.replication.server.encoder cimport Encoder
from tickwire.replication.server.interest cimport Interest
from tickwire.replication.server.ledger cimport Ledger
from tickwire.replication.server.registry cimport Registry
from tickwire.replication.server.candidates cimport CandidateSearch
from tickwire.replication.server.references cimport ReferenceFilter
from tickwire.replication.structs cimport HoldingPointer, NodePointer
from tickwire.session cimport prefetch
from tickwire cimport native

cdef int BUSY, COMMON, NEWS, OWED, SHARED, SPECIAL, STALE, UNBOUNDED, WANTED


@cython.final
cdef class ChangeScan:
    cdef readonly CandidateSearch candidates
    cdef Registry registry
    cdef Encoder encoder
    cdef Py_ssize_t capacity, due_count, leaving_count
    cdef dict store
    cdef int* due
    cdef int[::1] leaving

    @cython.locals(
        stale=int, wanted=int, marks=cython.uchar[::1], stamps=cython.uchar[::1], slot=Py_ssize_t, index=Py_ssize_t
    )
    cdef void run(self, Ledger ledger, Interest interest, ReferenceFilter references, long long tick)
    @cython.locals(
        indices=cython.p_int, flags=cython.p_uchar, due=cython.p_int, count=Py_ssize_t, top=Py_ssize_t,
        stamp=int, news=int, special=int, unbounded=int, shared=int,
        slot=Py_ssize_t, index=Py_ssize_t, mark=int, is_near=bint, flag=int,
    )
    cdef inline Py_ssize_t take_near(
        self, Ledger ledger, unsigned char[::1] marks, unsigned char[::1] stamps, Py_ssize_t first, int stale, int wanted
    ) noexcept
    @cython.locals(index=Py_ssize_t, stirring=Py_ssize_t, slot=Py_ssize_t)
    cdef void revisit(self, Ledger ledger, Interest interest, ReferenceFilter references, long long tick)
    cdef void reserve(self, Py_ssize_t capacity)
    @cython.locals(
        registry=Registry, count=Py_ssize_t, pending=bint, position=Py_ssize_t, slot=Py_ssize_t, index=Py_ssize_t, flags=int,
        due=cython.p_int, indices=cython.p_int, holdings=HoldingPointer, nodes=NodePointer, is_common=bint,
    )
    cdef void sift(self, Ledger ledger, Interest interest, ReferenceFilter references, Py_ssize_t stirring, long long tick)
    @cython.locals(
        registry=Registry, index=Py_ssize_t, holding=HoldingPointer, view=int, is_sent=bint, mask=cython.longlong,
        capture=Capture, referring=cython.longlong, changed=cython.longlong,
    )
    cdef bint review(self, Ledger ledger, Interest interest, ReferenceFilter references, Py_ssize_t slot, long long tick) except -1
