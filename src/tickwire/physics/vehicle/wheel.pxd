cimport cython

cdef double _GRAVITY


@cython.locals(rest=double, length=double, count=long, averaged=double, displacement=double, force=double, speed=double)
cpdef (double, double, double, long, double) suspend(spec, wheel, double room, double dt) except *


@cython.locals(
    radius=double, inertia=double, to_stop=double, braked=double, free_spin=double, locked=bint, forward=double,
    response=double, sideways=double, demand=double,
)
cpdef (double, double, double) roll(
    spec, double spin, double brake_nm, double along, double across, double grip_n, double mass_kg, double dt
) except *
