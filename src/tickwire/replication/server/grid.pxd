cimport cython

from tickwire.replication.server.capture cimport Capture
from tickwire.replication.server.registry cimport Registry
from tickwire.session cimport prefetch
from tickwire.world.storage.table cimport Table

cdef int CELLS_PER_REACH, AXIS_SAMPLES
cdef double FAR


@cython.final
cdef class Grid:
    cdef readonly Capture capture
    cdef Registry registry
    cdef double reach_squared, per_cell, slack
    cdef Py_ssize_t side, capacity
    cdef int flat
    cdef int[::1] starts, cells, indices, found, ranks
    cdef double[::1] points, filed

    @cython.locals(scaled=double, cell=cython.longlong)
    cdef Py_ssize_t cell_along(self, double coordinate) noexcept
    cpdef void refresh(self)
    @cython.locals(
        capture=Capture, registry=Registry, position=Py_ssize_t, place=Py_ssize_t, index=Py_ssize_t, at=Py_ssize_t,
        x=double, y=double, z=double, u=double, v=double,
    )
    cdef bint follow(self) except -1
    @cython.locals(table=Table, registry=Registry, place=Py_ssize_t, cell=Py_ssize_t, row=Py_ssize_t, index=Py_ssize_t, u=double, v=double, at=Py_ssize_t)
    cdef void rebuild(self)
    cdef void resize(self, Py_ssize_t capacity)
    @cython.locals(table=Table, registry=Registry, x=double, y=double, z=double, step=Py_ssize_t, row=Py_ssize_t, index=Py_ssize_t, first=Py_ssize_t)
    cdef void choose_plane(self)
    @cython.locals(side=Py_ssize_t, first_column=Py_ssize_t, first_line=Py_ssize_t, end_column=Py_ssize_t, count=Py_ssize_t, line=Py_ssize_t, base=Py_ssize_t, first=Py_ssize_t, end=Py_ssize_t)
    cdef Py_ssize_t search(self, double x, double y, double z) noexcept
    @cython.locals(at=Py_ssize_t, dx=double, dy=double, dz=double)
    cdef Py_ssize_t scan(self, Py_ssize_t first_cell, Py_ssize_t end_cell, double x, double y, double z, Py_ssize_t count) noexcept
