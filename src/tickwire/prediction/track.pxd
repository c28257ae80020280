cimport cython

from tickwire.world.storage.history cimport History
from tickwire.world.storage.shape cimport Shape
from tickwire.world.storage.table cimport Handle, Table

cdef int HEADER, STEPS, EXACT


@cython.final
cdef class Plan:
    cdef readonly Table table
    cdef readonly Py_ssize_t size, width
    cdef int[::1] words, sources
    cdef dict offsets, smooth
    cdef readonly list objects, private


@cython.final
cdef class Track:
    cdef readonly object actor
    cdef readonly Handle handle
    cdef readonly Plan plan
    cdef object tracks
    cdef long long[::1] words
    cdef double[::1] floats
    cdef unsigned char[::1] alive
    cdef list objects
    cdef readonly long long first, last
    cdef public long long base, start, guessed, born, first_step, site, claimed
    cdef public long long ended_at, teleported_at
    cdef public bint is_active, is_pawn, is_newborn, is_announced, is_concluded
    cdef public list truth
    cdef public object controller, forwarded, drawing, step
    cdef public Track spawner

    @cython.locals(entry=Py_ssize_t)
    cdef Py_ssize_t entry(self, long long tick) noexcept
    cpdef void begin(self, long long tick)
    @cython.locals(plan=Plan, table=Table, entry=Py_ssize_t, position=Py_ssize_t, word=int)
    cpdef void record(self, long long tick)
    cdef void record_birth(self, long long tick)
    cpdef void record_end(self, long long tick)
    @cython.locals(position=Py_ssize_t)
    cdef void copy(self, Py_ssize_t source, Py_ssize_t target) noexcept
    @cython.locals(plan=Plan, table=Table, entry=Py_ssize_t, position=Py_ssize_t, word=int)
    cpdef void load(self, long long tick)
    @cython.locals(history=History, place=Py_ssize_t)
    cdef Py_ssize_t newest(self) noexcept
    cpdef object servers_word(self, int word)
    cpdef object made_at(self)
    @cython.locals(plan=Plan, entry=Py_ssize_t, newest=Py_ssize_t, parts=cython.longlong, position=Py_ssize_t, differs=cython.longlong)
    cpdef object errors(self, long long tick)
    @cython.locals(plan=Plan, entry=Py_ssize_t, newest=Py_ssize_t, guessed=cython.longlong, position=Py_ssize_t, n=Py_ssize_t)
    cpdef void accept(self, long long tick)
    @cython.locals(shape=Shape)
    cdef void check(self, Py_ssize_t at, int word)
    @cython.locals(plan=Plan, before=Py_ssize_t, after=Py_ssize_t, position=Py_ssize_t)
    cpdef bint has_changed(self) except -1
    @cython.locals(plan=Plan, entry=Py_ssize_t, offset=Py_ssize_t, component=Py_ssize_t, n=Py_ssize_t)
    cpdef object state(self, long long tick)
