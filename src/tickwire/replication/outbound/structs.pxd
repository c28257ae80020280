# A header: compiled kernels use this in place of the module beside it, which is not compiled.
from tickwire.replication.storage cimport memory

cdef struct Holding:
    long long sent, acked, since
    unsigned int held
    int view

cdef struct Node:
    long long version, baseline, mask, made_at
    int kind, start, bits, copies, index, entry, base_entry

cdef struct Share:
    long long tick
    unsigned int recent
    int node

ctypedef Holding* HoldingPointer
ctypedef Node* NodePointer
ctypedef Share* SharePointer


cdef inline Holding* holdings(dict store, Py_ssize_t count) except NULL:
    return <Holding*>memory.extended(store, "holdings", count * sizeof(Holding))


cdef inline Node* nodes(dict store, Py_ssize_t count) except NULL:
    return <Node*>memory.extended(store, "nodes", count * sizeof(Node))


cdef inline Share* shares(dict store, Py_ssize_t count) except NULL:
    return <Share*>memory.extended(store, "shares", count * sizeof(Share))


cdef inline Holding* holding_at(Holding* array, Py_ssize_t position) noexcept:
    return array + position


cdef inline Node* node_at(Node* array, Py_ssize_t position) noexcept:
    return array + position


cdef inline Share* share_at(Share* array, Py_ssize_t position) noexcept:
    return array + position
