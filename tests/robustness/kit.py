"""A measure of leaks that is exact enough to see one small object kept for each event."""

import gc
import sys


def allocated_blocks():
    # The interpreter's cache of attribute names holds on to a few thousand strings.
    (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()
    gc.collect()
    return sys.getallocatedblocks()
