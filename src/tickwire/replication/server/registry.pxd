cimport cython

from tickwire.world.storage.table cimport Handle, Table

cdef int CONDITIONAL, NEWS, OWED, SPECIAL, STALE, UNBOUNDED, INITIAL, EVERYONE, GROUP


@cython.final
cdef class Registry:
    cdef readonly object specs
    cdef readonly list tables, handles, groups, rooms
    cdef public long long epoch, structure
    cdef readonly Py_ssize_t capacity, renewed_count, ended_count
    cdef double[::1] enter, stay
    cdef int[::1] rule, position_word
    cdef unsigned char[::1] filtered, smooth, has_conditions, conditional, alike
    cdef long long[::1] masks, referring
    cdef public int[::1] kind, place, anchor, plan, interval, overrides, renewed
    cdef public long long[::1] version, owner, pilot
    cdef public double[::1] x, y, z, weight
    cdef public unsigned char[::1] marks, gone, followed, physics
    cdef list free
    cdef readonly dict births, witnesses, buckets, room_sizes
    cdef dict filed, plans, reviewed, reviewed_before
    cdef long long reviewed_after, structure_at_tick

    @cython.locals(table=Table, kind=int, index=Py_ssize_t)
    cpdef Py_ssize_t add(self, Handle handle) except -1
    @cython.locals(kind=int, plan=int)
    cpdef void configure(self, Py_ssize_t index, long long owner, int anchor, object net, int interval, bint predicted_by_all)
    @cython.locals(index=Py_ssize_t)
    cdef Py_ssize_t add_like(self, Handle handle, Py_ssize_t model) except -1
    cdef void set_room(self, Py_ssize_t index, object room)
    @cython.locals(kind=int, narrowed=bint, special=int)
    cdef void review(self, Py_ssize_t index)
    cdef void note_review(self, Py_ssize_t index)
    cdef void file(self, Py_ssize_t index, tuple keys)
    cdef long long kept(self, int view) noexcept
    @cython.locals(word=int, at=Py_ssize_t)
    cpdef void locate(self, Table table, Py_ssize_t row, Py_ssize_t index) noexcept
    @cython.locals(marks=int, depends_on_client=cython.longlong)
    cdef void renew(self, Table table, Py_ssize_t row, Py_ssize_t index, long long version, long long changed) noexcept
    @cython.locals(position=Py_ssize_t)
    cpdef void clear_news(self)
    cpdef void retire(self, Py_ssize_t index, int how)
    cpdef bint can_be_judged_gone(self, Py_ssize_t index) noexcept
    @cython.locals(handle=Handle, table=Table)
    cpdef bint outdates(self, Py_ssize_t index) except -1
    @cython.locals(handle=Handle)
    cpdef void release(self, Py_ssize_t index)
