cimport cython
from libc.stdint cimport int64_t

from tickwire.world.storage.history cimport History
from tickwire.world.storage.shape cimport Shape
from tickwire.world.storage.table cimport Handle, Table

cdef int HEADER, STEPS


cdef class Display:
    cdef readonly Table table
    cdef Shape shape
    cdef History history
    cdef long long attention
    cdef readonly long long carried
    cdef long long[::1] before, scratch, shown, received
    cdef int[::1] touched
    cdef unsigned char[::1] is_touched
    cdef Py_ssize_t capacity, touched_count

    cpdef void admit(self, Py_ssize_t place)
    @cython.locals(history=History, start=Py_ssize_t, word=Py_ssize_t)
    cdef void load(self, Py_ssize_t entry) noexcept
    @cython.locals(history=History, start=Py_ssize_t, word=Py_ssize_t)
    cdef void save(self, Py_ssize_t entry) noexcept
    @cython.locals(shape=Shape, start=Py_ssize_t, found=cython.longlong, part=int, word=int, differs=cython.longlong)
    cdef long long differences(self, Py_ssize_t entry, long long parts) noexcept
    @cython.locals(handle=Handle, watched=list, count=Py_ssize_t, position=Py_ssize_t, place=Py_ssize_t)
    cpdef list publish_quietly(self)
    @cython.locals(
        shape=Shape, history=History, place=Py_ssize_t, row=Py_ssize_t, new=Py_ssize_t, shown=Py_ssize_t,
        changed=cython.longlong, part=int, differs=bint, word=int,
    )
    cpdef int64_t publish(self, Handle handle) except? -1
    @cython.locals(history=History, width=Py_ssize_t, new=Py_ssize_t, word=Py_ssize_t)
    cdef void show(self, Py_ssize_t place, Py_ssize_t row) noexcept
    @cython.locals(entry=Py_ssize_t)
    cpdef void restore(self, Handle handle, long long parts)
    @cython.locals(table=Table, shape=Shape, history=History, word=int, part=int, at=Py_ssize_t, source=int)
    cdef void write_row(self, Py_ssize_t row, Py_ssize_t start, long long parts) noexcept
    @cython.locals(squared=double, component=Py_ssize_t, length=double)
    cdef void normalise(self, Py_ssize_t at) noexcept
    cdef long long shown_word(self, Py_ssize_t place, int word) noexcept
