cimport cython

from tickwire.schema cimport tuples
from tickwire.world.collections.tracker cimport Tracker
from tickwire.world.storage.table cimport Entity, Handle, Table, bind

cdef object _new_tuple, MISSING
cdef unsigned char CHANGED


cdef class Accessor:
    cdef readonly object layout, field, kind
    cdef readonly str label
    cdef object name, default
    cdef readonly int part, word

    @cython.locals(table=Table, own=Accessor)
    cdef object get(self, Entity actor)
    # `set` and `write` return an int, since after a void Cython must ask Python whether it raised.
    @cython.locals(table=Table)
    cdef int set(self, Entity actor, object value) except -1
    cdef void set_outside(self, Entity actor, object value)
    cdef Accessor own(self, Entity actor)
    cdef object stored(self, Handle handle, object value)
    cdef object value_of(self, object stored)
    cdef object read(self, Table table, Py_ssize_t row)
    cdef bint write_plain(self, Table table, Py_ssize_t row, object value) except -1
    @cython.locals(number=cython.longlong)
    cdef int write(self, Table table, Handle handle, object value) except -1
    cdef object take_out(self, Table table, Py_ssize_t row)
    cdef void put_in(self, Table table, Handle handle, object stored)
    @cython.locals(table=Table)
    cdef Table table_of(self, Handle handle)
    cpdef object peek(self, Handle handle)
    cpdef void overwrite(self, Handle handle, object value)


cdef class IntAccessor(Accessor):
    cdef long long low, high

    @cython.final
    @cython.locals(number=cython.longlong)
    cdef bint is_plain(self, object value) except -1
    cdef object stored(self, Handle handle, object value)
    cdef bint write_plain(self, Table table, Py_ssize_t row, object value) except -1
    cdef int write(self, Table table, Handle handle, object value) except -1


cdef class BoolAccessor(Accessor):
    cdef object stored(self, Handle handle, object value)
    cdef object read(self, Table table, Py_ssize_t row)
    @cython.locals(truth=bint)
    cdef int write(self, Table table, Handle handle, object value) except -1


cdef class EnumAccessor(Accessor):
    cdef object read(self, Table table, Py_ssize_t row)
    @cython.locals(code=cython.longlong)
    cdef int write(self, Table table, Handle handle, object value) except -1
    cdef object take_out(self, Table table, Py_ssize_t row)


cdef class FloatAccessor(Accessor):
    cdef object component
    cdef double low, high

    @cython.final
    @cython.locals(number=double)
    cdef bint is_plain(self, object value) noexcept
    @cython.locals(number=double)
    cdef double number(self, object value) except? -1.5
    cdef object stored(self, Handle handle, object value)
    cdef object read(self, Table table, Py_ssize_t row)
    cdef bint write_plain(self, Table table, Py_ssize_t row, object value) except -1
    @cython.locals(number=double)
    cdef int write(self, Table table, Handle handle, object value) except -1


cdef class VectorAccessor(FloatAccessor):
    cdef int size
    cdef object cls

    @cython.locals(at=Py_ssize_t, x=double, y=double)
    cdef object read(self, Table table, Py_ssize_t row)
    @cython.final
    @cython.locals(at=int)
    cdef bint is_plain_vector(self, object value) except -1
    cdef object stored(self, Handle handle, object value)
    @cython.locals(at=Py_ssize_t, component=int)
    cdef bint write_plain(self, Table table, Py_ssize_t row, object value) except -1
    cdef void put_in(self, Table table, Handle handle, object stored)
    @cython.locals(at=Py_ssize_t, x=double, y=double, z=double, w=double)
    cdef int write(self, Table table, Handle handle, object value) except -1


cdef class ObjectAccessor(Accessor):
    cdef readonly int slot

    cdef object read(self, Table table, Py_ssize_t row)
    cdef int write(self, Table table, Handle handle, object value) except -1
    cdef object take_out(self, Table table, Py_ssize_t row)
    @cython.locals(row=Py_ssize_t)
    cdef void put_in(self, Table table, Handle handle, object stored)
    @cython.locals(table=Table)
    cpdef void editing(self, Handle handle)


cdef class ReferenceAccessor(ObjectAccessor):
    cdef object stored(self, Handle handle, object value)
    @cython.locals(target=Handle)
    cdef object value_of(self, object stored)


cdef class CollectionAccessor(ObjectAccessor):
    @cython.locals(handle=Handle, table=Table)
    cdef object get(self, Entity actor)
    cdef object stored(self, Handle handle, object value)
    @cython.locals(tracker=Tracker)
    cdef object value_of(self, object stored)
    @cython.locals(old=Tracker)
    cdef int write(self, Table table, Handle handle, object value) except -1
    cpdef Tracker tracker_of(self, Handle handle)
    cpdef void overwrite(self, Handle handle, object value)


@cython.locals(accessors=list, values=list, accessor=Accessor)
cpdef void initialise(Entity actor, object spec, dict named)
@cython.locals(handle=Handle, stored=list, accessors=list, position=Py_ssize_t, accessor=Accessor)
cpdef void fill(Entity actor, list values)
@cython.locals(values=list, handle=Handle, accessors=list, position=Py_ssize_t, accessor=Accessor)
cpdef void attach(Table table, Entity actor)
@cython.locals(values=list, handle=Handle, table=Table, accessor=Accessor)
cpdef void detach(Entity actor)
