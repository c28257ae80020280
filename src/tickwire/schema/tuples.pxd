# A header: compiled kernels use this in place of the module beside it, which is not compiled.
cdef extern from *:
    """
    /* The last few pairs and triples that this kernel has made. One whose only reference is here is free. */
    #define TICKWIRE_RECENT 4
    static PyObject *tickwire_recent[2][TICKWIRE_RECENT];
    static unsigned int tickwire_made;

    static PyObject *tickwire_new_vector(PyObject *cls, int size) {
        PyObject **slot, *old, *vector = PyType_GenericAlloc((PyTypeObject *)cls, size);
        if (!vector) return NULL;
        PyObject_GC_UnTrack(vector);  /* Floats are in no cycle. */
        slot = &tickwire_recent[size - 2][tickwire_made++ % TICKWIRE_RECENT];
        old = *slot;
        *slot = vector;
        Py_XDECREF(old);
        return vector;
    }

    static CYTHON_INLINE int tickwire_put(PyObject *vector, int position, double number) {
        PyObject *boxed;
    #ifndef Py_LIMITED_API
        boxed = PyTuple_GET_ITEM(vector, position);
        if (boxed && Py_REFCNT(boxed) == 1) {
            ((PyFloatObject *)boxed)->ob_fval = number;
            return 0;
        }
    #endif
        boxed = PyFloat_FromDouble(number);
        return boxed ? PyTuple_SetItem(vector, position, boxed) : -1;
    }

    static CYTHON_INLINE PyObject *tickwire_vector(PyObject *cls, int size, double x, double y, double z) {
        PyObject *vector = NULL;
        int at;
    #ifdef Py_LIMITED_API
        if (Py_Version >= 0x030E0000) {  /* A tuple remembers its hash now, and this API cannot make it forget. */
            PyObject *arguments = Py_BuildValue(size == 2 ? "((dd))" : "((ddd))", x, y, z);
            newfunc new_tuple = (newfunc)PyType_GetSlot(&PyTuple_Type, Py_tp_new);
            vector = arguments ? new_tuple((PyTypeObject *)cls, arguments, NULL) : NULL;
            Py_XDECREF(arguments);
            return vector;
        }
    #endif
        for (at = 0; at < TICKWIRE_RECENT && !vector; at++) {
            PyObject *recent = tickwire_recent[size - 2][at];
            if (recent && Py_REFCNT(recent) == 1 && Py_IS_TYPE(recent, (PyTypeObject *)cls)) vector = recent;
        }
        if (!vector && !(vector = tickwire_new_vector(cls, size))) return NULL;
        if (tickwire_put(vector, 0, x) || tickwire_put(vector, 1, y)) return NULL;
        if (size > 2 && tickwire_put(vector, 2, z)) return NULL;
    #if !defined(Py_LIMITED_API) && PY_VERSION_HEX >= 0x030E0000
        ((PyTupleObject *)vector)->ob_hash = -1;
    #endif
        return Py_NewRef(vector);
    }

    static CYTHON_INLINE PyObject *tickwire_borrow(PyObject *items, Py_ssize_t position) {
    #ifndef Py_LIMITED_API
        if (PyTuple_Check(items) && position < PyTuple_GET_SIZE(items)) return PyTuple_GET_ITEM(items, position);
    #endif
        return PyTuple_GetItem(items, position);
    }

    static CYTHON_INLINE PyObject *tickwire_item(PyObject *items, Py_ssize_t position) {
        return Py_XNewRef(tickwire_borrow(items, position));
    }

    static CYTHON_INLINE double tickwire_number(PyObject *items, Py_ssize_t position) {
        PyObject *boxed = tickwire_borrow(items, position);
    #ifndef Py_LIMITED_API
        if (boxed && PyFloat_CheckExact(boxed)) return PyFloat_AS_DOUBLE(boxed);
    #endif
        return boxed ? PyFloat_AsDouble(boxed) : -1;
    }

    static CYTHON_INLINE void tickwire_inherit_operators(PyObject *cls, PyObject *base) {
    #ifndef Py_LIMITED_API
        PyNumberMethods *own = ((PyTypeObject *)cls)->tp_as_number, *given = ((PyTypeObject *)base)->tp_as_number;
        own->nb_add = given->nb_add;
        own->nb_subtract = given->nb_subtract;
        own->nb_multiply = given->nb_multiply;
        own->nb_true_divide = given->nb_true_divide;
    #endif
    }
    """
    void inherit_operators "tickwire_inherit_operators"(object cls, object base)
    object vector "tickwire_vector"(object cls, int size, double x, double y, double z)
    object item "tickwire_item"(object items, Py_ssize_t position)
    double number "tickwire_number"(object items, Py_ssize_t position) except? -1


cdef inline double real(object value) except? -1.5:
    return value


cdef inline object pair(object cls, double x, double y):
    return vector(cls, 2, x, y, 0.0)


cdef inline object triple(object cls, double x, double y, double z):
    return vector(cls, 3, x, y, z)
