cimport cython

from tickwire.physics.vehicle.wheel cimport roll, suspend

ctypedef (double, double, double) Triple


@cython.final
cdef class Frame:
    cdef double a, b, c, d, e, f, g, h, i

    cdef Triple to_local(self, double x, double y, double z)
    cdef Triple to_world(self, double x, double y, double z)


@cython.final
cdef class VehicleModel:
    cdef readonly object spec
    cdef list _driven
    cdef double _mass_kg, _wheel_mass_kg, _transfer_x, _transfer_z

    @cython.locals(
        frame=Frame, wheels=list, count=long, drive_nm=double, air=double, room=double, displacement=double,
        length=double, averaged=double, load=double, spin=double, brake_nm=double, steer=double, pressed=double,
        forward=double, sideways=double, radius=double, drag=double, x=double, y=double, z=double, ax=double,
        az=double, cx=double, cy=double, cz=double, fx=double, fy=double, fz=double, hx=double, hy=double,
        hz=double, nx=double, ny=double, nz=double, px=double, py=double, pz=double, sx=double, sy=double, sz=double,
        tx=double, ty=double, tz=double, ux=double, uy=double, uz=double, vx=double, vy=double, vz=double, wx=double,
        wy=double, wz=double, gx=double, gy=double, gz=double, qx=double, qy=double, qz=double,
    )
    cpdef step(self, engine, body, state, controls, double dt, drift=*)

    @cython.locals(cx=double, cy=double, cz=double, x=double, y=double, z=double)
    cdef list _cast(self, engine, body, Frame frame, centre)


@cython.locals(lift=double, scale=double)
cdef Triple _flattened(double x, double z, double nx, double ny, double nz) except *
