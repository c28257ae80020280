cimport cython

from tickwire.replication.server.grid cimport Grid
from tickwire.replication.server.interest cimport Observer, Interest
from tickwire.replication.server.ledger cimport Ledger
from tickwire.replication.server.registry cimport Registry
from tickwire.replication.server.slots cimport Slots
from tickwire.session cimport prefetch

cdef int COMMON, LAST_STAMP


@cython.final
cdef class CandidateSearch:
    cdef readonly Registry registry
    cdef list grids
    cdef unsigned char[::1] stamps
    cdef int[::1] near, found
    cdef long long[::1] since
    cdef int stamp
    cdef Py_ssize_t capacity, near_capacity, near_count, found_count, judged_from

    @cython.locals(
        stamps=cython.uchar[::1], index=Py_ssize_t, count=Py_ssize_t, points=cython.p_double, grid=Grid, point=Py_ssize_t,
        size=Py_ssize_t, stamp=int, position=Py_ssize_t,
    )
    cdef void search(self, Interest interest)
    @cython.locals(first=Py_ssize_t, position=Py_ssize_t)
    cdef void gather(self, Interest interest, Ledger ledger, long long searched_at, long long tick)
    @cython.locals(everywhere=bint, index=Py_ssize_t, end=Py_ssize_t, observer=Observer, position=Py_ssize_t, lacking=Py_ssize_t)
    cdef void consider_all(self, Interest interest, Ledger ledger, long long searched_at)
    @cython.locals(registry=Registry, bucket=dict, reviewed=dict)
    cdef void consider_news(self, Interest interest, object key, long long searched_at)
    @cython.locals(bucket=dict, index=Py_ssize_t)
    cdef void consider_bucket(self, Interest interest, object key)
    @cython.locals(known=Registry, slots=Slots)
    cdef void consider(self, Interest interest, Py_ssize_t index)
