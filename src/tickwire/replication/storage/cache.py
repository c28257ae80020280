"""A hint to the processor. Compiled kernels get it from `cache.pxd`, so they must call it as `cache.fetch`."""


def fetch(item: float) -> None:
    """Given `array[index]`, start loading that memory without waiting for it. Interpreted, it does nothing."""
