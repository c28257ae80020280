cimport cython

from tickwire.replication.storage.table cimport Handle, Table

cdef object _new_tuple
cdef unsigned char CHANGED


cdef class Accessor:
    cdef readonly object field, kind
    cdef readonly str label
    cdef readonly int part, word

    @cython.locals(table=Table)
    cdef object get(self, Handle handle)
    @cython.locals(table=Table)
    cdef void set(self, Handle handle, object value)
    cpdef object checked(self, Handle handle, object value)
    cpdef object read(self, Table table, Py_ssize_t row)
    cdef void write(self, Table table, Handle handle, object value)
    cpdef void store(self, Table table, Handle handle, object value)


cdef class IntAccessor(Accessor):
    cdef long long low, high

    @cython.locals(number=cython.longlong)
    cdef void write(self, Table table, Handle handle, object value)


cdef class BoolAccessor(Accessor):
    cpdef object read(self, Table table, Py_ssize_t row)
    cdef void write(self, Table table, Handle handle, object value)


cdef class EnumAccessor(Accessor):
    cpdef object read(self, Table table, Py_ssize_t row)
    cdef void write(self, Table table, Handle handle, object value)


cdef class FloatAccessor(Accessor):
    cdef object component
    cdef double low, high

    @cython.locals(number=double)
    cdef double number(self, object value) except? -1.5
    cpdef object read(self, Table table, Py_ssize_t row)
    cdef void write(self, Table table, Handle handle, object value)


cdef class VectorAccessor(FloatAccessor):
    cdef int size
    cdef object cls

    @cython.locals(at=Py_ssize_t, x=double, y=double)
    cpdef object read(self, Table table, Py_ssize_t row)
    @cython.locals(at=Py_ssize_t, x=double, y=double, z=double)
    cdef void write(self, Table table, Handle handle, object value)


cdef class ObjectAccessor(Accessor):
    cdef readonly int slot
    cdef bint mutable, is_reference

    @cython.locals(table=Table)
    cdef object get(self, Handle handle)
    cpdef object checked(self, Handle handle, object value)
    cpdef object watched(self, Handle handle, object value)
    cpdef object read(self, Table table, Py_ssize_t row)
    cdef void write(self, Table table, Handle handle, object value)
    cpdef void store(self, Table table, Handle handle, object value)
    @cython.locals(table=Table)
    cpdef void editing(self, Handle handle)


@cython.locals(values=list, position=Py_ssize_t, accessor=Accessor)
cpdef void attach(Table table, Handle handle, list accessors)
@cython.locals(values=list, accessor=Accessor)
cpdef void detach(Table table, Handle handle, list accessors)
