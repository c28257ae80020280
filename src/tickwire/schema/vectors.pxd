cimport cython

from tickwire.schema cimport tuples

cdef object _new, _VEC2, _VEC3, _ndarray


cdef class _Operators2:
    pass


cdef class _Operators3:
    pass


cdef bint _is_many(object other) except -1
cdef object _matched(object vector, object other)
cdef object _converted(object vector, object other)
cdef double _scalar(object factor) except? -1.5
cdef double _z(object vector) except? -1.5
cdef object _like(object vector, double x, double y, double z)
@cython.locals(x=double, y=double)
cdef object _scaled(object vector, double times, double over)
@cython.locals(total=double, at=Py_ssize_t)
cdef double _dot(object vector, object other) except? -1.5
@cython.locals(a=double, b=double, c=double, x=double, y=double, z=double)
cdef object _lerp(object start, object end, double share)
@cython.locals(a=double, b=double, c=double, x=double, y=double, z=double)
cdef object _cross(object vector, object other)
@cython.locals(x=double, y=double)
cdef object _sum2(object vector, object other, double sign)
@cython.locals(a=double, b=double, c=double, x=double, y=double, z=double)
cdef object _sum3(object vector, object other, double sign)
cdef object _product2(object vector, double times)
@cython.locals(x=double, y=double, z=double)
cdef object _product3(object vector, double times)
