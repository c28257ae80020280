cimport cython
from libc.stdint cimport int64_t

from tickwire.protocol.connection cimport Connection
from tickwire.replication.bit_writer cimport BitWriter
from tickwire.replication cimport structs
from tickwire.replication.server.backlog cimport Backlog
from tickwire.replication.server.encoder cimport Encoder
from tickwire.replication.server.endings cimport Endings
from tickwire.replication.server.commons cimport Edition
from tickwire.replication.server.following cimport Follower, Followers
from tickwire.replication.server.interest cimport Interest, Observer
from tickwire.replication.server.ledger cimport Ledger
from tickwire.replication.server.outlet cimport Outlet, PeerOutlet
from tickwire.replication.server.registry cimport Registry
from tickwire.replication.server.candidates cimport CandidateSearch
from tickwire.replication.structs cimport NodePointer
from tickwire.replication.server.scan cimport ChangeScan
from tickwire.replication.server.updates cimport Updates
from tickwire.replication.server.references cimport ReferenceFilter
from tickwire.session cimport prefetch
from tickwire.world.storage.table cimport Handle

cdef int AT, AT_BYTES, MOVING, SPAWN, DESPAWN, TICK_BITS, UPDATED, WAITING_BYTES, INITIAL, FEW, MOST_ECHOED, MAX_ECHO_BYTES, MAX_SPAWN_BITS
cdef int FLEETING_BYTES


@cython.final
cdef class Viewer:
    cdef Updates updates
    cdef Endings endings
    cdef list echoes, fleeting
    cdef long long told_tick, echoed_count
    cdef readonly Outlet outlet
    cdef Registry registry
    cdef Encoder encoder
    cdef BitWriter writer
    cdef readonly Ledger ledger
    cdef readonly Follower follower
    cdef readonly Interest interest
    cdef readonly ReferenceFilter references
    cdef readonly list needed, outbox, greetings
    cdef ChangeScan scan
    cdef CandidateSearch candidates
    cdef long long stream_count, epoch, structure, update_bytes, last_id, spawn_bytes
    cdef readonly long long waiting, starved_ticks
    cdef long long told_waiting, greeted_at
    cdef bint essentials_waiting, was_greeting, is_spawning
    cdef Backlog backlog

    cpdef int64_t send(self, bytes data) except? -1
    @cython.locals(
        registry=Registry, ledger=Ledger, interest=Interest, outlet=Outlet, scan=ChangeScan, budget=cython.longlong,
        searched_at=cython.longlong, is_stirred=bint, index=Py_ssize_t, share=cython.longlong, complete=bint,
        left=cython.longlong, edition=Edition, shared_bytes=cython.longlong, structure=cython.longlong,
    )
    cpdef void update(self, long long tick, bint has_filters)
    @cython.locals(spent=cython.longlong)
    cdef int64_t send_updates(self, long long tick) except? -1
    @cython.locals(fleeting=list, index=Py_ssize_t)
    cdef void spawn_fleeting(self, long long budget_bytes, long long tick)
    @cython.locals(anchor=Py_ssize_t, is_lacking=bint)
    cdef bint spawn_with_anchors(self, Py_ssize_t index, list fleeting, long long tick) except -1
    @cython.locals(
        candidates=CandidateSearch, interest=Interest, count=Py_ssize_t, greeted_at=cython.longlong, position=Py_ssize_t,
        index=Py_ssize_t,
    )
    cdef void spawn_found(self, long long budget_bytes, long long tick)
    @cython.locals(registry=Registry, interest=Interest, anchor=Py_ssize_t, follower=Py_ssize_t)
    cdef void spawn(self, Py_ssize_t index, long long tick)
    @cython.locals(
        registry=Registry, writer=BitWriter, handle=Handle, view=int, number=Py_ssize_t, node=NodePointer,
        slot=Py_ssize_t, mask=cython.longlong, is_filtered=bint,
    )
    cdef void write_spawn(self, Py_ssize_t index, long long tick)
    @cython.locals(index=Py_ssize_t)
    cdef bint predicts_spawner(self, object birth) except -1
    cdef void start_spawns(self, long long tick) noexcept
    @cython.locals(data=bytes)
    cdef void send_spawns(self, long long tick)
    @cython.locals(data=bytes, reliable=bint)
    cdef void send_outbox(self, long long tick)
    cdef bytes dated(self, bytes data, long long tick)
    cdef void send_event(self, bytes data, long long stream_count)
    @cython.locals(endings=list, is_small=bint)
    cdef void send_endings(self, long long tick)
    cdef void send_echoes(self)
    @cython.locals(ended_count=Py_ssize_t, position=Py_ssize_t)
    cdef void send_despawns(self, long long tick)
    cdef bint has_ended(self, Py_ssize_t slot) except -1
    @cython.locals(last_slot=Py_ssize_t, position=Py_ssize_t, slot=Py_ssize_t)
    cdef bytes send_departures(self, int kind, bint takes_all, long long tick)
    @cython.locals(registry=Registry, index=Py_ssize_t, handle=Handle)
    cdef void close(self, Py_ssize_t slot)


@cython.locals(witnesses=set, viewer=Viewer, slot=Py_ssize_t, is_owed=bint)
cpdef set find_witnesses(list viewers, Py_ssize_t index, bint is_unsent)
@cython.locals(viewer=Viewer, connections=list, outlet=PeerOutlet, connection=Connection, observer=Observer)
cdef int prefetch_turns(list viewers) except -1
@cython.locals(position=Py_ssize_t, viewer=Viewer, following=Viewer, upcoming=list)
cpdef void update_all(list viewers, long long tick, bint has_filters)
