cimport cython


@cython.final
cdef class Group:
    cdef readonly object key, crowdedness
    cdef readonly set members, warned, holders
    cdef dict closeness
    cdef int last_round


@cython.final
cdef class Pool:
    cdef bint mutual
    cdef readonly dict groups

    @cython.locals(group=Group, partner=Group, queue=list)
    cpdef merge_greedily(self)

    @cython.locals(group=Group, partner=Group, number=int)
    cpdef merge_in_rounds(self)

    @cython.locals(other=Group, ranked=list, rank=tuple)
    cdef Group find_partner(self, Group group, int busy_round)

    cdef bint keeps_rule(self, Group first, Group second) except -1

    @cython.locals(other=Group)
    cdef Group merge(self, Group kept, Group gone)
