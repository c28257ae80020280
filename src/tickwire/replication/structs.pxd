# A header: compiled kernels use this in place of the module beside it, which is not compiled.
from libc.string cimport memset

from tickwire cimport native

cdef struct Holding:
    long long sent, acked, since
    unsigned int held
    int view

cdef struct Node:
    long long version, baseline, mask, made_at
    int kind, start, bits, copies, index, entry, base_entry
    unsigned int recent

cdef struct Record:
    long long cargo
    int slot, kind, start, bits

cdef struct Member:
    long long version, admitted_in, changed_in, stirred_in, recent, moved_at
    int id, index, plan

ctypedef Member* MemberPointer
ctypedef Record* RecordPointer
ctypedef Holding* HoldingPointer
ctypedef Node* NodePointer


cdef inline Holding* holdings(dict store, Py_ssize_t count) except NULL:
    return <Holding*>native.extended(store, "holdings", count * sizeof(Holding))


cdef inline Node* nodes(dict store, Py_ssize_t count) except NULL:
    return <Node*>native.extended(store, "nodes", count * sizeof(Node))


cdef inline Record* records(dict store, Py_ssize_t count) except NULL:
    return <Record*>native.extended(store, "records", count * sizeof(Record))


cdef inline Member* members(dict store, Py_ssize_t count) except NULL:
    return <Member*>native.extended(store, "members", count * sizeof(Member))


cdef inline Member* new_member(Member* array, Py_ssize_t position) noexcept:
    return <Member*>memset(array + position, 0, sizeof(Member))


cdef inline Member* member_at(Member* array, Py_ssize_t position) noexcept:
    return array + position


cdef inline Record* record_at(Record* array, Py_ssize_t position) noexcept:
    return array + position


cdef inline Holding* holding_at(Holding* array, Py_ssize_t position) noexcept:
    return array + position


cdef inline Node* node_at(Node* array, Py_ssize_t position) noexcept:
    return array + position
