cimport cython

from tickwire.replication.server.candidates cimport CandidateSearch
from tickwire.replication.server.interest cimport Interest
from tickwire.replication.server.registry cimport Registry

cdef long long RANKED_PER_TICK
cdef double NEAR_BOOST


@cython.final
cdef class Backlog:
    cdef CandidateSearch candidates
    cdef Registry registry
    cdef Py_ssize_t count, capacity
    cdef long long credit
    cdef int[::1] indices
    cdef long long[::1] since

    @cython.locals(candidates=CandidateSearch, count=Py_ssize_t, position=Py_ssize_t, index=Py_ssize_t)
    cdef void unpack(self) noexcept
    @cython.locals(candidates=CandidateSearch, count=Py_ssize_t, is_short=bint, position=Py_ssize_t, index=Py_ssize_t)
    cdef Py_ssize_t pack(self, Interest interest, Py_ssize_t start) except -1
    @cython.locals(candidates=CandidateSearch, front=Py_ssize_t, position=Py_ssize_t, index=Py_ssize_t, since=cython.longlong)
    cdef void arrange(self, Interest interest, long long greeted_at, long long tick)
    @cython.locals(candidates=CandidateSearch, count=Py_ssize_t, position=Py_ssize_t, index=Py_ssize_t)
    cdef void drop_irrelevant(self, Interest interest)
    @cython.locals(
        registry=Registry, candidates=CandidateSearch, count=Py_ssize_t, keys=double[::1], furthest=double,
        position=Py_ssize_t, index=Py_ssize_t, since=cython.longlong, key=double,
    )
    cdef void rank(self, Interest interest, long long greeted_at, long long tick)
    @cython.locals(registry=Registry, is_placed=bint)
    cdef bint is_essential(self, Interest interest, Py_ssize_t index) noexcept
    @cython.locals(position=Py_ssize_t)
    cdef bint has_essentials(self, Interest interest, long long greeted_at) noexcept
