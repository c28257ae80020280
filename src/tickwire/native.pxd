# A header: compiled kernels use this in place of the module beside it, which is not compiled.

# Not cimported from cpython or libc, whose files Cython would read again for nearly every kernel.
cdef extern from "<string.h>":
    void* memcpy(void* target, const void* source, size_t size) nogil

cdef extern from "Python.h":
    char* PyByteArray_AsString(object buffer)
    bytearray PyByteArray_FromStringAndSize(char* start, Py_ssize_t size)
    int PyByteArray_Resize(object buffer, Py_ssize_t size) except -1
    bytes PyBytes_FromStringAndSize(char* start, Py_ssize_t size)
    void* PyCapsule_GetPointer(object capsule, const char* name) except? NULL

cdef extern from *:
    """
    static CYTHON_INLINE int tickwire_set_by_descriptor(PyObject *owner, PyObject *name, PyObject *value) {
    #ifndef Py_LIMITED_API
        PyObject *found = _PyType_Lookup(Py_TYPE(owner), name);
        if (found && Py_TYPE(found)->tp_descr_set && Py_TYPE(found) != &PyGetSetDescr_Type) {
            int failed;
            Py_INCREF(found);
            failed = Py_TYPE(found)->tp_descr_set(found, owner, value);
            Py_DECREF(found);
            return failed ? -1 : 1;
        }
    #endif
        return 0;
    }

    static CYTHON_INLINE void tickwire_inherit_lookup(PyObject *cls, PyObject *base) {
    #ifndef Py_LIMITED_API
        ((PyTypeObject *)cls)->tp_getattro = ((PyTypeObject *)base)->tp_getattro;
    #endif
    }

    /* These two compare addresses alone, and so never wait for an item's memory. */
    #ifdef Py_LIMITED_API
    #define TICKWIRE_ITEM(list, position) PyList_GetItem(list, position)
    #else
    #define TICKWIRE_ITEM(list, position) PyList_GET_ITEM(list, position)
    #endif

    static CYTHON_INLINE Py_ssize_t tickwire_identical_run(PyObject *a, Py_ssize_t i, PyObject *b, Py_ssize_t j) {
        Py_ssize_t most = PyList_Size(a) - i, run = 0;
        if (PyList_Size(b) - j < most) most = PyList_Size(b) - j;
    #ifndef Py_LIMITED_API
        while (run + 256 <= most && !memcmp(
            ((PyListObject *)a)->ob_item + i + run, ((PyListObject *)b)->ob_item + j + run, 256 * sizeof(PyObject *)
        )) run += 256;
    #endif
        while (run < most && TICKWIRE_ITEM(a, i + run) == TICKWIRE_ITEM(b, j + run)) run++;
        return run;
    }

    static CYTHON_INLINE Py_ssize_t tickwire_find_identical(PyObject *list, PyObject *item, Py_ssize_t position) {
        Py_ssize_t size = PyList_Size(list);
        for (; position < size; position++) if (TICKWIRE_ITEM(list, position) == item) return position;
        return -1;
    }

    static CYTHON_INLINE void tickwire_free_block(PyObject *block) {
        PyMem_Free(PyCapsule_GetPointer(block, NULL));
    }

    /* A bytearray would write its zeros at once. With calloc, a large block's pages cost time only as they are used. */
    static CYTHON_INLINE PyObject *tickwire_new_block(Py_ssize_t size) {
        PyObject *block;
        void *memory = PyMem_Calloc(size, 1);
        if (!memory) return PyErr_NoMemory();
        block = PyCapsule_New(memory, NULL, tickwire_free_block);
        if (!block) PyMem_Free(memory);
        return block;
    }
    """
    object new_block "tickwire_new_block"(Py_ssize_t size)
    int set_attribute "PyObject_GenericSetAttr"(object owner, object name, object value) except -1
    bint set_by_descriptor "tickwire_set_by_descriptor"(object owner, object name, object value) except -1
    void inherit_lookup "tickwire_inherit_lookup"(object cls, object base)
    Py_ssize_t identical_run "tickwire_identical_run"(object old, Py_ssize_t old_start, object new, Py_ssize_t new_start)
    Py_ssize_t find_identical "tickwire_find_identical"(object items, object item, Py_ssize_t start)


cdef inline char* extended(dict store, str name, Py_ssize_t size) except NULL:
    """It starts at a cache line, so that no struct lies across two."""
    new = new_block(size + 64)
    if name in store:
        old, old_size = store[name]
        memcpy(aligned(new), aligned(old), min(<Py_ssize_t>old_size, size))
    store[name] = new, size
    return aligned(new)


cdef inline char* aligned(object block) noexcept:
    cdef char* start = <char*>PyCapsule_GetPointer(block, NULL)
    return start + (64 - <size_t>start % 64) % 64


cdef inline unsigned char* octets(dict store, str name, Py_ssize_t count) except NULL:
    return <unsigned char*>extended(store, name, count)


cdef inline int* ints(dict store, str name, Py_ssize_t count) except NULL:
    return <int*>extended(store, name, count * sizeof(int))


cdef inline unsigned int* halves(dict store, str name, Py_ssize_t count) except NULL:
    return <unsigned int*>extended(store, name, count * sizeof(unsigned int))


cdef inline long long* words(dict store, str name, Py_ssize_t count) except NULL:
    return <long long*>extended(store, name, count * sizeof(long long))


cdef inline double* floats(dict store, str name, Py_ssize_t count) except NULL:
    return <double*>extended(store, name, count * sizeof(double))


cdef inline bytes bytes_of(unsigned int* array, Py_ssize_t size):
    return PyBytes_FromStringAndSize(<char*>array, size)


cdef inline int paste(bytearray buffer, Py_ssize_t start, bytes data) except -1:
    if not 0 <= start <= len(buffer) - len(data):
        raise ValueError("the data does not fit the buffer")
    memcpy(PyByteArray_AsString(buffer) + start, <char*>data, len(data))


cdef inline bytearray new_buffer(Py_ssize_t size):
    return PyByteArray_FromStringAndSize(NULL, size)


cdef inline int shorten(bytearray buffer, Py_ssize_t size) except -1:
    return PyByteArray_Resize(buffer, size)


cdef inline bytes cut(bytearray buffer, Py_ssize_t start, Py_ssize_t end):
    if not 0 <= start <= end <= len(buffer):
        raise IndexError("the cut is outside the buffer")
    return PyBytes_FromStringAndSize(PyByteArray_AsString(buffer) + start, end - start)
