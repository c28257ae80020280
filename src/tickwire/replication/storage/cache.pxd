cdef extern from *:
    """
    #ifdef __GNUC__
    #define TICKWIRE_FETCH(item) __builtin_prefetch(&(item))
    #else
    #define TICKWIRE_FETCH(item) ((void)0)
    #endif
    """
    void fetch "TICKWIRE_FETCH"(long long item) noexcept nogil
