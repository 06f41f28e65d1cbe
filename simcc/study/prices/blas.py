"""Thread limits for the linear algebra library (BLAS)."""

from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import threadpool_limits  # type: ignore[import-untyped,unused-ignore]


@contextmanager
def limit_blas_threads() -> Iterator[None]:
    """Use one thread: idle BLAS threads spin on the cores that battles need, and sums depend on the thread count."""
    with threadpool_limits(1, "blas"):
        yield
