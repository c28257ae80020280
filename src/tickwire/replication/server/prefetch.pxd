# A header: compiled kernels use this in place of the module beside it, which is not compiled.
# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
from tickwire.replication.server.registry cimport Registry
from tickwire.replication.structs cimport Holding, Node
from tickwire.world.storage.history cimport History
from tickwire.world.storage.table cimport Table

cdef extern from *:
    """
    #ifdef __GNUC__
    /* Without the empty asm, GCC drops calls to a function that only prefetches, as having no effect. */
    #define TICKWIRE_PREFETCH(address) do { __builtin_prefetch(address); __asm__ __volatile__("" : :); } while (0)
    #else
    #define TICKWIRE_PREFETCH(address) ((void)0)
    #endif
    """
    void load "TICKWIRE_PREFETCH"(void* address) noexcept nogil

cdef enum:
    AHEAD = 8


cdef inline void load_entry(History history, Py_ssize_t entry) noexcept:
    load(&history.words[entry * history.width])
    load(&history.words[(entry + 1) * history.width - 1])


cdef inline void prefetch_row(Table table, Py_ssize_t row, Py_ssize_t entry) noexcept:
    load_entry(table.history, entry)
    load(&table.ints[row * table.stride[0]])
    load(&table.captured[row * table.stride[0]])


cdef inline void prefetch_actor(Registry registry, Node* nodes, Py_ssize_t index) noexcept:
    load(&nodes[index])
    load(&registry.version[index])
    load(&registry.kind[index])
    load(&registry.place[index])
    load(&registry.plan[index])


cdef inline void prefetch_versions(History history, Py_ssize_t entry, Py_ssize_t base_entry) noexcept:
    load_entry(history, entry)
    load_entry(history, base_entry)


cdef inline void prefetch_due(Holding* holdings, Py_ssize_t slot, Node* nodes, Py_ssize_t index) noexcept:
    load(&holdings[slot])
    load(&nodes[index])


cdef inline void prefetch_acked(
    Holding* holdings, long long* cargo, Py_ssize_t start, Py_ssize_t end, long long slot_mask
) noexcept:
    cdef Py_ssize_t at
    for at in range(start, end):
        load(&holdings[cargo[at] & slot_mask])


cdef inline void prefetch_received(History history, Py_ssize_t place, long long distance) noexcept:
    cdef Py_ssize_t ring = history.counts[place] % history.depth, step, back
    for step in range(4):
        back = step if step < 3 else min(max(distance, 0), history.depth)
        load_entry(history, (ring - back + history.depth * (back > ring)) * history.capacity + place)
