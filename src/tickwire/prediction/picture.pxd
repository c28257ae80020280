cimport cython

from tickwire cimport native
from tickwire.world.storage.history cimport History
from tickwire.world.storage.table cimport Entity, Handle, Table, View

cdef int INTERVAL_SHIFT, MOST_PLANS
cdef long long INTERVAL_MASK
cdef object ARRIVE, LEAVE


@cython.final
cdef class Picture:
    cdef readonly object store, smoothing
    cdef object catch_up
    cdef readonly set in_present
    cdef public double cut_tick, now
    cdef double most_ahead, patience
    cdef dict plans, held_back, lingering, ends, views, listed
    cdef list dues
    cdef Py_ssize_t count

    @cython.locals(handle=Handle, views=list)
    cpdef list drawn(self, object cls)
    @cython.locals(actors=list, views=list, row=Py_ssize_t, handle=Handle)
    cdef list views_of(self, Table table)
    cdef void set_drawn(self, Handle handle, bint is_drawn)
    @cython.locals(handle=Handle)
    cpdef object smoothed(self, Entity actor)
    @cython.locals(table=Table, due=double)
    cpdef void arrive(self, Handle handle)
    cpdef void expect_end(self, Handle handle, long long tick)
    cpdef void leave_after(self, Handle handle, double ticks)
    cpdef void depart(self, Handle handle, Table table, long long tick)
    cpdef void when_drawn(self, Handle handle, long long tick, object callback)
    @cython.locals(history=History, count=cython.longlong)
    cdef long long made_at(self, Handle handle, Table table) noexcept
    @cython.locals(wait=cython.longlong)
    cdef double due(self, Handle handle, Table table, long long tick) except? -1
    @cython.locals(due=double)
    cdef double end_due(self, Handle handle, Table table, long long tick) except? -1
    @cython.locals(plans=list)
    cdef void plan(self, Handle handle, double due, object what)
    @cython.locals(plans=list, position=Py_ssize_t, handle=Handle)
    cpdef void run(self, double until)
    @cython.locals(table=Table, history=History)
    cdef bint lacks_motion(self, Handle handle) except -1
    cdef void carry_out(self, Handle handle, object what, double until)
