# A header: compiled kernels use this in place of the module beside it, which is not compiled.
# A packed address is the bytes of a sockaddr. Other systems compile these calls, and never make them.

cdef extern from *:
    """
    #ifdef __linux__
    #include <arpa/inet.h>
    #include <errno.h>
    #include <stdlib.h>
    #include <string.h>
    #include <sys/epoll.h>
    #include <sys/socket.h>

    typedef union { struct sockaddr any; struct sockaddr_in four; struct sockaddr_in6 six; } tickwire_address;

    /* Returns the size. It is 0, which no call accepts, for a host that is not numeric. */
    static CYTHON_INLINE socklen_t tickwire_parse(tickwire_address *to, const char *host, int port, unsigned int scope) {
        memset(to, 0, sizeof *to);
        if (inet_pton(AF_INET, host, &to->four.sin_addr) == 1) {
            to->four.sin_family = AF_INET, to->four.sin_port = htons(port);
            return sizeof to->four;
        }
        to->six.sin6_family = AF_INET6, to->six.sin6_port = htons(port), to->six.sin6_scope_id = scope;
        return inet_pton(AF_INET6, host, &to->six.sin6_addr) == 1 ? sizeof to->six : 0;
    }

    static CYTHON_INLINE PyObject *tickwire_pack(const char *host, int port, unsigned int scope) {
        tickwire_address to;
        socklen_t size = tickwire_parse(&to, host, port, scope);
        return PyBytes_FromStringAndSize((char *)&to, size);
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

    #define TICKWIRE_LINUX 1
    #define TICKWIRE_BATCH 16
    #define TICKWIRE_STRIDE (65536 + 192) /* At a power of two, the buffers would compete for the same cache lines. */
    #define TICKWIRE_RUN 64
    typedef union { struct cmsghdr header; char bytes[CMSG_SPACE(sizeof(int))]; } tickwire_note;

    static CYTHON_INLINE int tickwire_add_received(PyObject *received, struct mmsghdr *message) {
        struct msghdr *header = &message->msg_hdr;
        struct cmsghdr *note = CMSG_FIRSTHDR(header);
        const char *data = message->msg_len ? (const char *)header->msg_iov->iov_base : "";
        int size = message->msg_len ? (int)message->msg_len : 1, each = 0, failed = 0, at;
        PyObject *source = tickwire_unpack((const char *)header->msg_name, header->msg_namelen);
        if (!source) return -1;
        if (note && note->cmsg_level == IPPROTO_UDP && note->cmsg_type == 104 /* UDP_GRO */)
            memcpy(&each, CMSG_DATA(note), sizeof each);
        if (each <= 0) each = size;
        for (at = 0; at < size && !failed; at += each) {
            int part = size - at < each ? size - at : each;
            PyObject *datagram = PyBytes_FromStringAndSize(data + at, part < 16384 ? part : 16384);
            PyObject *both = datagram ? PyTuple_Pack(2, datagram, source) : NULL;
            failed = !both || PyList_Append(received, both);
            Py_XDECREF(datagram);
            Py_XDECREF(both);
        }
        Py_DECREF(source);
        return -failed;
    }

    static CYTHON_INLINE int tickwire_receive_many(int fileno, PyObject *received) {
        /* It is taken while in use, since a finalizer may let another thread in. Unused pages cost no memory. */
        static char *spare;
        char *data = spare ? spare : (char *)malloc(TICKWIRE_BATCH * TICKWIRE_STRIDE);
        struct mmsghdr messages[TICKWIRE_BATCH];
        struct iovec parts[TICKWIRE_BATCH];
        tickwire_address sources[TICKWIRE_BATCH];
        tickwire_note notes[TICKWIRE_BATCH];
        int count, at, failed;
        if (!data) return PyErr_NoMemory(), -1;
        spare = NULL;
        memset(messages, 0, sizeof messages);
        for (at = 0; at < TICKWIRE_BATCH; at++) {
            struct msghdr *header = &messages[at].msg_hdr;
            parts[at].iov_base = data + at * TICKWIRE_STRIDE, parts[at].iov_len = 65536;
            header->msg_iov = &parts[at], header->msg_iovlen = 1;
            header->msg_name = &sources[at], header->msg_namelen = sizeof sources[at];
            header->msg_control = &notes[at], header->msg_controllen = sizeof notes[at];
        }
        count = recvmmsg(fileno, messages, TICKWIRE_BATCH, MSG_DONTWAIT, NULL);
        failed = count < 0 && errno != EAGAIN;
        if (failed) PyErr_SetFromErrno(PyExc_OSError);
        for (at = 0; at < count && !failed; at++) failed = tickwire_add_received(received, &messages[at]);
        free(spare);
        spare = data;
        return failed ? -1 : count == TICKWIRE_BATCH;
    }

    static CYTHON_INLINE int tickwire_send_run(
        int fileno, PyObject *datagrams, Py_ssize_t start, Py_ssize_t end, const char *host, int port, unsigned int scope
    ) {
        struct msghdr header;
        struct iovec parts[TICKWIRE_RUN];
        tickwire_address to;
        tickwire_note note;
        memset(&header, 0, sizeof header);
        header.msg_name = &to, header.msg_namelen = tickwire_parse(&to, host, port, scope), header.msg_iov = parts;
        for (; start < end && header.msg_iovlen < TICKWIRE_RUN; start++, header.msg_iovlen++) {
            PyObject *datagram = PyList_GetItem(datagrams, start);
            char *data;
            Py_ssize_t size;
            if (!datagram || PyBytes_AsStringAndSize(datagram, &data, &size)) return -1;
            parts[header.msg_iovlen].iov_base = data, parts[header.msg_iovlen].iov_len = size;
        }
        if (header.msg_iovlen > 1) {
            unsigned short each = parts[0].iov_len;
            memset(&note, 0, sizeof note);
            note.header.cmsg_level = IPPROTO_UDP, note.header.cmsg_type = 103 /* UDP_SEGMENT */;
            note.header.cmsg_len = CMSG_LEN(sizeof each);
            memcpy(CMSG_DATA(&note.header), &each, sizeof each);
            header.msg_control = &note, header.msg_controllen = CMSG_SPACE(sizeof each);
        }
        return sendmsg(fileno, &header, MSG_DONTWAIT) < 0 ? (PyErr_SetFromErrno(PyExc_OSError), -1) : 0;
    }

    #define tickwire_send(fileno, data, size, to, to_size) \\
        (void)sendto(fileno, data, size, MSG_DONTWAIT, (const struct sockaddr *)(to), to_size)
    #else
    #define TICKWIRE_LINUX 0
    #define tickwire_receive_many(fileno, received) 0
    #define tickwire_send_run(fileno, datagrams, start, end, host, port, scope) 0
    #define tickwire_pack(host, port, scope) Py_NewRef(Py_None)
    #define tickwire_unpack(packed, size) Py_NewRef(Py_None)
    #define tickwire_wait(epoll, timeout_s) (-1)
    #define tickwire_receive(fileno) Py_NewRef(Py_None)
    #define tickwire_send(fileno, data, size, to, to_size) (void)0
    #endif
    """
    bint TICKWIRE_LINUX
    bint receive_many "tickwire_receive_many"(int fileno, object received) except -1
    int tickwire_send_run(
        int fileno, object datagrams, Py_ssize_t start, Py_ssize_t end, const char *host, int port, unsigned int scope
    ) except -1
    object tickwire_pack(const char *host, int port, unsigned int scope)
    object tickwire_unpack(const char *packed, Py_ssize_t size)
    int tickwire_wait(int epoll, double timeout_s)
    object tickwire_receive(int fileno)
    void tickwire_send(int fileno, const char *data, Py_ssize_t size, const char *to, Py_ssize_t to_size)


cdef inline bint is_available() noexcept:
    return TICKWIRE_LINUX


cdef inline int send_run(int fileno, list datagrams, Py_ssize_t start, Py_ssize_t end, tuple address) except -1:
    cdef str host = address[0]
    cdef bytes number = (host.partition("%")[0] if "%" in host else host).encode()
    return tickwire_send_run(fileno, datagrams, start, end, number, address[1], address[3] if len(address) > 2 else 0)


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
