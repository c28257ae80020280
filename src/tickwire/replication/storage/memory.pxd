# A header: compiled kernels use this in place of the module beside it, which is not compiled.
from cpython.bytearray cimport PyByteArray_AsString
from cpython.bytes cimport PyBytes_FromStringAndSize

cdef extern from *:
    """
    #ifdef __GNUC__
    #define TICKWIRE_FETCH(item) __builtin_prefetch(&(item))
    #else
    #define TICKWIRE_FETCH(item) ((void)0)
    #endif
    """
    void fetch "TICKWIRE_FETCH"(long long item) noexcept nogil


cdef inline char* extended(dict store, str name, Py_ssize_t size) except NULL:
    block = store.setdefault(name, bytearray(1))
    block += bytes(max(size - len(block), 0))
    return PyByteArray_AsString(block)


cdef inline unsigned char* octets(dict store, str name, Py_ssize_t count) except NULL:
    return <unsigned char*>extended(store, name, count)


cdef inline int* ints(dict store, str name, Py_ssize_t count) except NULL:
    return <int*>extended(store, name, count * sizeof(int))


cdef inline long long* words(dict store, str name, Py_ssize_t count) except NULL:
    return <long long*>extended(store, name, count * sizeof(long long))


cdef inline double* floats(dict store, str name, Py_ssize_t count) except NULL:
    return <double*>extended(store, name, count * sizeof(double))


cdef inline bytes bytes_of(unsigned int[::1] array, Py_ssize_t size):
    return PyBytes_FromStringAndSize(<char*>&array[0], size)
