# A header: compiled kernels use this in place of the module beside it, which is not compiled.
# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
from tickwire.protocol.channel cimport Channel
from tickwire.protocol.connection cimport Connection
from tickwire.protocol.unreliable cimport TrackedChannel
from tickwire.replication.structs cimport Holding, Node  # Plain C structs, so nothing is imported from above.
from tickwire.world.storage.history cimport History
from tickwire.world.storage.table cimport Table

cdef extern from *:
    """
    #ifdef __GNUC__
    /* Without the empty asm, GCC drops calls to a function that only prefetches, as having no effect. */
    #define TICKWIRE_LOAD(address) do { __builtin_prefetch(address); __asm__ __volatile__("" : :); } while (0)
    #else
    #define TICKWIRE_LOAD(address) ((void)0)
    #endif
    #define TICKWIRE_LOAD_OBJECT(object) do { TICKWIRE_LOAD(object); TICKWIRE_LOAD((char *)(object) + 64); } while (0)

    #ifdef Py_LIMITED_API
    #define tickwire_load_members(owner) ((void)0)
    #define tickwire_load_array(list) ((void)0)
    #define tickwire_load_item(list, position) ((void)0)
    #else
    static CYTHON_INLINE int tickwire_load_member(PyObject *member, void *left) {
        TICKWIRE_LOAD_OBJECT(member);
        return --*(int *)left == 0;
    }

    static CYTHON_INLINE void tickwire_load_members(PyObject *owner) {
        int left = 24;
        if (PyType_IS_GC(Py_TYPE(owner)) && !PyType_Check(owner))
            Py_TYPE(owner)->tp_traverse(owner, tickwire_load_member, &left);
    }

    #define tickwire_load_array(list) TICKWIRE_LOAD(((PyListObject *)(list))->ob_item)
    /* The items are handles. An object does not start at a cache line, so their first 112 bytes can lie in three. */
    static CYTHON_INLINE void tickwire_load_item(PyObject *list, Py_ssize_t position) {
        TICKWIRE_LOAD_OBJECT(PyList_GET_ITEM(list, position));
        TICKWIRE_LOAD((char *)PyList_GET_ITEM(list, position) + 111);
    }
    #endif
    """
    void load "TICKWIRE_LOAD"(void* address) noexcept
    # The first few objects that an object refers to; the array inside a list; and one object in a list.
    void load_members "tickwire_load_members"(object owner) noexcept
    void load_array "tickwire_load_array"(list items) noexcept
    void load_item "tickwire_load_item"(list items, Py_ssize_t position) noexcept

cdef enum:
    AHEAD = 8
    CLIENTS_AT_ONCE = 16
    MOST_SLOTS = 256  # In a longer array, the processor soon goes on by itself.
    MOST_POINTS = 128
    LINE_BYTES = 64


cdef inline void load_bytes(void* start, Py_ssize_t size) noexcept:
    cdef Py_ssize_t line
    for line in range((size + LINE_BYTES - 1) // LINE_BYTES):
        load(<char*>start + line * LINE_BYTES)


cdef inline void load_entry(History history, Py_ssize_t entry) noexcept:
    load(&history.words[entry * history.width])
    load(&history.words[(entry + 1) * history.width - 1])


cdef inline void prefetch_row(Table table, Py_ssize_t row, Py_ssize_t entry) noexcept:
    load_entry(table.history, entry)
    load(&table.ints[row * table.stride[0]])
    load(&table.captured[row * table.stride[0]])


cdef inline void prefetch_actor(
    Py_ssize_t index, Node* nodes, long long[::1] versions, int[::1] kinds, int[::1] places, int[::1] plans
) noexcept:
    load(&nodes[index])
    load(&versions[index])
    load(&kinds[index])
    load(&places[index])
    load(&plans[index])


cdef inline void prefetch_versions(History history, Py_ssize_t entry, Py_ssize_t base_entry) noexcept:
    load_entry(history, entry)
    load_entry(history, base_entry)


cdef inline void prefetch_ledger(
    int* indices, unsigned char* flags, Py_ssize_t count, long long* notes, Py_ssize_t first_note, Py_ssize_t end_note
) noexcept:
    load(notes + first_note)
    load(notes + end_note)
    load_bytes(indices, min(count, MOST_SLOTS) * sizeof(int))
    load_bytes(flags, min(count, MOST_SLOTS))


cdef inline void prefetch_shipment(long long* cargo, Py_ssize_t start, Py_ssize_t end, object following) noexcept:
    load_bytes(cargo + start, (end - start) * sizeof(long long))
    load_bytes(<void*>following, 2 * LINE_BYTES)


cdef inline void prefetch_acked(
    Holding* holdings, long long* cargo, Py_ssize_t start, Py_ssize_t end, long long slot_mask
) noexcept:
    cdef Py_ssize_t at
    for at in range(start, end):
        load(&holdings[cargo[at] & slot_mask])


cdef inline void prefetch_due(Holding* holdings, Py_ssize_t slot, Node* nodes, Py_ssize_t index) noexcept:
    load(&holdings[slot])
    load(&nodes[index])


cdef inline void prefetch_upcoming(Holding* holdings, Py_ssize_t slot) noexcept:
    load(holdings + slot)


cdef inline void prefetch_ways(
    int[::1] ways, Py_ssize_t first, long long[::1] versions, int[::1] kinds, Py_ssize_t index
) noexcept:
    load(&ways[first])
    load(&kinds[index])
    load(&versions[index])


cdef inline void prefetch_cells(double[::1] points, int[::1] indices, Py_ssize_t first, Py_ssize_t end) noexcept:
    load_bytes(&points[0] + 3 * first, min(end - first + 1, MOST_POINTS) * 3 * sizeof(double))
    load_bytes(&indices[0] + first, min(end - first + 1, MOST_POINTS) * sizeof(int))


cdef inline void prefetch_slot(long long* cells, Py_ssize_t home) noexcept:
    load(cells + home)


cdef inline void prefetch_candidate(
    Py_ssize_t index, list handles, long long[::1] versions, int[::1] kinds, int[::1] places, int[::1] plans,
    int[::1] anchors, int[::1] intervals, unsigned char[::1] followed, double[::1] x, double[::1] y, double[::1] z,
) noexcept:
    load(&kinds[index])
    load(&x[index])
    load(&y[index])
    load(&z[index])
    load(&anchors[index])
    load(&plans[index])
    load(&places[index])
    load(&versions[index])
    load(&intervals[index])
    load(&followed[index])
    load_item(handles, index)


cdef inline void prefetch_received(
    Table table, Py_ssize_t place, long long distance, long long[::1] shown, long long[::1] received
) noexcept:
    cdef History history = table.history
    cdef Py_ssize_t ring = history.counts[place] % history.depth, step, back
    for step in range(4):
        back = step if step < 3 else min(max(distance, 0), history.depth)
        load_entry(history, (ring - back + history.depth * (back > ring)) * history.capacity + place)
    load(&shown[place * table.shape.word_count])
    load(&received[place])
    if place < len(table.residents):
        load_item(table.residents, place)


cdef inline list prefetch_viewers(list viewers, Py_ssize_t position):
    if position % CLIENTS_AT_ONCE or len(viewers) <= CLIENTS_AT_ONCE:
        return None
    viewers = viewers[position : position + CLIENTS_AT_ONCE]
    for viewer in viewers:
        load_bytes(<void*>viewer, 5 * LINE_BYTES)
    for viewer in viewers:
        load_members(viewer)
    return viewers


cdef inline void prefetch_parts(object ledger, object interest, object outlet, object references) noexcept:
    load_bytes(<void*>ledger, 4 * LINE_BYTES)
    load_members(ledger)
    load_members(interest)
    load_members(outlet)
    load_members(references)


cdef inline void prefetch_interest(list observers, double* points, long long* player_ids) noexcept:
    load_array(observers)
    load(points)
    load(player_ids)


cdef inline void prefetch_members(object owner) noexcept:
    load_members(owner)


cdef inline void prefetch_budget(Connection connection) noexcept:
    load_bytes(<void*>connection, 3 * LINE_BYTES)
    load_bytes(<void*>connection.pacer, 2 * LINE_BYTES)
    load_bytes(<void*>connection.congestion, 4 * LINE_BYTES)


cdef inline int prefetch_senders(dict peers, list arrivals, Py_ssize_t position, int id_bytes) except -1:
    cdef bytes datagram
    cdef list senders
    if position % CLIENTS_AT_ONCE == 0 and len(peers) > CLIENTS_AT_ONCE:
        senders = []
        for datagram, _ in arrivals[position : position + CLIENTS_AT_ONCE]:
            senders.append(peers.get(datagram[1 : 1 + id_bytes]))
        load_peers(senders, False)


cdef inline int prefetch_recipients(list peers, Py_ssize_t position) except -1:
    if position % CLIENTS_AT_ONCE == 0 and len(peers) > CLIENTS_AT_ONCE:
        load_peers(peers[position : position + CLIENTS_AT_ONCE], True)


cdef inline int load_peers(list peers, bint sending) except -1:
    """Each pass follows the references that the one before has loaded, so the peers wait for memory side by side."""
    cdef Connection connection
    cdef Channel channel
    cdef list connections = [], queues = [], items
    load_members(peers)
    for peer in peers:
        load_members(peer)
    for peer in peers:
        if peer is not None:
            connections.append(peer.connection)
    for connection in connections:
        load_members(connection)
    for connection in connections:
        load_members(connection.envelope)
        load_members(connection.acks)
        load_members(connection.path)
        load_members(connection.recovery)
        load_members(connection.congestion)
        load_members(connection.channels if sending else connection.mailroom)
    for connection in connections:
        load_members(connection.path.address)
        load_members(connection.congestion.unanswered)
        load_members(connection.envelope.encrypt if sending else connection.envelope.decrypt)
        load_array(connection.acks.ranges)
        load_array(connection.recovery.sent)
        load_array(connection.recovery.receipts)
        load_array(connection.recovery.given_up)
        if sending:
            load_array(connection.channels.numbered)
            load_array(connection.channels.tiers)
    for connection in connections:
        load_members(connection.acks.ranges)
        load_members(connection.recovery.sent)
        load_members(connection.recovery.given_up)
        load_members(connection.channels.numbered if sending else connection.recovery.receipts)
        if sending:
            load_members(connection.channels.tiers)
    if not sending:
        for connection in connections:
            items = connection.recovery.receipts
            if items:
                load_members(items[0])
        return 0
    for connection in connections:
        for items in connection.channels.tiers:
            load_array(items)
        for channel in connection.channels.numbered:
            if channel.waiting:
                load_members(channel)
                if type(channel) is TrackedChannel:
                    queues.append((<TrackedChannel>channel).queue)
    for items in queues:
        load_array(items)
    for items in queues:
        load_members(items)
    for items in queues:
        for item in items:
            if type(item) is bytes:
                load_bytes(<char*>item, len(<bytes>item))
