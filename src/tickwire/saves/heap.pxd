# A header: compiled kernels use this in place of the module beside it, which is not compiled.
from cpython.object cimport PyObject

cdef extern from *:
    """
    #ifdef Py_LIMITED_API
    #define tickwire_borrowed PyList_GetItem
    #define tickwire_is_private(name) (PyUnicode_GetLength(name) && PyUnicode_ReadChar(name, 0) == '_')
    #else
    #define tickwire_borrowed PyList_GET_ITEM
    #define tickwire_is_private(name) (PyUnicode_READ_CHAR(name, 0) == '_')
    #endif

    /* A list that has room takes an item without a call. */
    static CYTHON_INLINE int tickwire_append(PyObject *list, PyObject *item) {
    #if !defined(Py_LIMITED_API) && !defined(Py_GIL_DISABLED)
        Py_ssize_t size = Py_SIZE(list);
        if (size < ((PyListObject *)list)->allocated) {
            PyList_SET_ITEM(list, size, Py_NewRef(item));
            Py_SET_SIZE((PyVarObject *)list, size + 1);
            return 0;
        }
    #endif
        return PyList_Append(list, item);
    }

    static CYTHON_INLINE int tickwire_add_parts(PyObject *list, PyObject *source) {
        Py_ssize_t position = 0, size;
        PyObject *key, *value;
        if (PyDict_Check(source)) {
            for (size = PyDict_Size(source); size && PyDict_Next(source, &position, &key, &value); size--)
                if (tickwire_append(list, key) || tickwire_append(list, value)) return -1;
            return 0;
        }
        if (!PyList_Check(source)) return PyList_SetSlice(list, Py_SIZE(list), Py_SIZE(list), source);
        for (; position < Py_SIZE(source); position++)
            if (tickwire_append(list, tickwire_borrowed(source, position))) return -1;
        return 0;
    }

    static CYTHON_INLINE int tickwire_has_parts(PyObject *source, PyObject *list, Py_ssize_t start, Py_ssize_t count) {
        Py_ssize_t position = 0, end = start + count;
        PyObject *key, *value;
        if (PyList_Check(source)) {
            if (Py_SIZE(source) != count) return 0;
            for (; position < count; position++)
                if (tickwire_borrowed(source, position) != tickwire_borrowed(list, start + position)) return 0;
            return 1;
        }
        if (!PyDict_Check(source) || 2 * PyDict_Size(source) != count) return 0;
        for (; start < end && PyDict_Next(source, &position, &key, &value); start += 2)
            if (key != tickwire_borrowed(list, start) || value != tickwire_borrowed(list, start + 1)) return 0;
        return 1;
    }

    static CYTHON_INLINE int tickwire_add_public(PyObject *list, PyObject *dict) {
        Py_ssize_t position = 0, start = Py_SIZE(list), left = PyDict_Size(dict);
        PyObject *name, *value, *count;
        if (tickwire_append(list, Py_None)) return -1;
        while (left-- && PyDict_Next(dict, &position, &name, &value)) {
            if (!PyUnicode_Check(name)) {
                PyErr_SetString(PyExc_TypeError, "the name of an attribute is not a string");
                return -1;
            }
            if (!tickwire_is_private(name) && (tickwire_append(list, name) || tickwire_append(list, value))) return -1;
        }
        count = PyLong_FromSsize_t(Py_SIZE(list) - start - 1);
        return count ? PyList_SetItem(list, start, count) : -1;
    }

    static CYTHON_INLINE int tickwire_has_public(PyObject *dict, PyObject *list, Py_ssize_t start, Py_ssize_t count) {
        Py_ssize_t position = 0, end = start + count, left = PyDict_Size(dict);
        PyObject *name, *value;
        while (left-- && PyDict_Next(dict, &position, &name, &value)) {
            if (start < end && name == tickwire_borrowed(list, start) && value == tickwire_borrowed(list, start + 1))
                start += 2;
            else if (!PyUnicode_Check(name) || !tickwire_is_private(name))
                return 0;
        }
        return start == end;
    }
    """
    bint has_parts "tickwire_has_parts"(object source, list items, Py_ssize_t start, Py_ssize_t count) noexcept
    int add_public "tickwire_add_public"(list items, object attributes) except -1
    bint has_public "tickwire_has_public"(object attributes, list items, Py_ssize_t start, Py_ssize_t count) noexcept
    Py_ssize_t as_size "PyLong_AsSsize_t"(PyObject* number) noexcept
    PyObject* borrowed "tickwire_borrowed"(object items, Py_ssize_t position) noexcept
    Py_ssize_t references "Py_REFCNT"(PyObject* value) noexcept
    object generic_dict "PyObject_GenericGetDict"(object owner, void* context)
    int append "tickwire_append"(list items, object item) except -1
    int add_parts "tickwire_add_parts"(list items, object source) except -1
    void untrack "PyObject_GC_UnTrack"(list items) noexcept


cdef inline size_t address(object value) noexcept:
    return <size_t><PyObject*>value


cdef inline dict attributes(object owner):
    return <dict>generic_dict(owner, NULL)


cdef inline Py_ssize_t number(list items, Py_ssize_t position) noexcept:
    return as_size(borrowed(items, position))


cdef inline size_t item_address(list items, Py_ssize_t position) noexcept:
    return <size_t>borrowed(items, position)


cdef inline size_t class_address(list items, Py_ssize_t position) noexcept:
    return <size_t>borrowed(items, position).ob_type


cdef inline bint has_one_other_holder(list items, Py_ssize_t position) noexcept:
    return references(borrowed(items, position)) == 2
