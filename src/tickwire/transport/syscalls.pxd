# A header: compiled kernels use this in place of the module beside it, which is not compiled.
# A packed address is the bytes of a sockaddr. Other systems compile these calls, and never make them.

cdef extern from *:
    """
    #ifdef __linux__
    #include <arpa/inet.h>
    #include <string.h>
    #include <sys/epoll.h>
    #include <sys/socket.h>

    typedef union { struct sockaddr any; struct sockaddr_in four; struct sockaddr_in6 six; } tickwire_address;

    static CYTHON_INLINE PyObject *tickwire_pack(const char *host, int port, unsigned int scope) {
        tickwire_address to;
        memset(&to, 0, sizeof to);
        if (inet_pton(AF_INET, host, &to.four.sin_addr) == 1) {
            to.four.sin_family = AF_INET, to.four.sin_port = htons(port);
            return PyBytes_FromStringAndSize((char *)&to, sizeof to.four);
        }
        inet_pton(AF_INET6, host, &to.six.sin6_addr);
        to.six.sin6_family = AF_INET6, to.six.sin6_port = htons(port), to.six.sin6_scope_id = scope;
        return PyBytes_FromStringAndSize((char *)&to, sizeof to.six);
    }

    static CYTHON_INLINE PyObject *tickwire_unpack(const char *packed, Py_ssize_t size) {
        tickwire_address from;
        char host[INET6_ADDRSTRLEN];
        memcpy(&from, packed, size);
        if (from.any.sa_family == AF_INET) {
            inet_ntop(AF_INET, &from.four.sin_addr, host, sizeof host);
            return Py_BuildValue("si", host, ntohs(from.four.sin_port));
        }
        inet_ntop(AF_INET6, &from.six.sin6_addr, host, sizeof host);
        return Py_BuildValue("siiI", host, ntohs(from.six.sin6_port), 0, from.six.sin6_scope_id);
    }

    static CYTHON_INLINE int tickwire_wait(int epoll, double timeout_s) {
        struct epoll_event event;
        int count;
        Py_BEGIN_ALLOW_THREADS
        count = epoll_wait(epoll, &event, 1, (int)(timeout_s * 1000 + 0.999));
        Py_END_ALLOW_THREADS
        return count == 1 ? event.data.fd : -1;
    }

    static CYTHON_INLINE PyObject *tickwire_receive(int fileno) {
        char data[2048];
        tickwire_address from;
        socklen_t from_size = sizeof from;
        PyObject *datagram, *source, *both;
        Py_ssize_t size = recvfrom(fileno, data, sizeof data, MSG_DONTWAIT, &from.any, &from_size);
        if (size < 0) Py_RETURN_NONE;
        datagram = PyBytes_FromStringAndSize(data, size);
        source = datagram ? PyBytes_FromStringAndSize((char *)&from, from_size) : NULL;
        both = source ? PyTuple_Pack(2, datagram, source) : NULL;
        Py_XDECREF(datagram);
        Py_XDECREF(source);
        return both;
    }

    #define tickwire_send(fileno, data, size, to, to_size) \\
        (void)sendto(fileno, data, size, MSG_DONTWAIT, (const struct sockaddr *)(to), to_size)
    #else
    #define tickwire_pack(host, port, scope) Py_NewRef(Py_None)
    #define tickwire_unpack(packed, size) Py_NewRef(Py_None)
    #define tickwire_wait(epoll, timeout_s) (-1)
    #define tickwire_receive(fileno) Py_NewRef(Py_None)
    #define tickwire_send(fileno, data, size, to, to_size) (void)0
    #endif
    """
    object tickwire_pack(const char *host, int port, unsigned int scope)
    object tickwire_unpack(const char *packed, Py_ssize_t size)
    int tickwire_wait(int epoll, double timeout_s)
    object tickwire_receive(int fileno)
    void tickwire_send(int fileno, const char *data, Py_ssize_t size, const char *to, Py_ssize_t to_size)


cdef inline object pack(object address):
    cdef bytes host = address[0].partition("%")[0].encode()
    return tickwire_pack(host, address[1], address[3] if len(address) > 2 else 0)


cdef inline object unpack(bytes packed):
    return tickwire_unpack(packed, len(packed))


cdef inline int wait(object epoll, int fileno, double timeout_s) noexcept:
    return tickwire_wait(fileno, timeout_s)


cdef inline object receive(object sock, int fileno):
    return tickwire_receive(fileno)


cdef inline object send(object sock, int fileno, bytes datagram, bytes packed):
    tickwire_send(fileno, datagram, len(datagram), packed, len(packed))
