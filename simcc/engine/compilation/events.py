"""Notification of the start of compilation."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, cast

from numba.core import event


class _FirstStartListener(event.Listener):  # type: ignore[misc]
    def __init__(self, callback: Callable[[], object]) -> None:
        self._callbacks = [callback]

    def on_start(self, start_event: Any) -> None:
        if self._callbacks:
            self._callbacks.pop()()

    def on_end(self, end_event: Any) -> None:
        pass


def notify_first_compilation(callback: Callable[[], object]) -> AbstractContextManager[Any]:
    """Return a context in which the first compilation calls `callback`. Loading from the cache does not."""
    return cast(AbstractContextManager[Any], event.install_listener("numba:compile", _FirstStartListener(callback)))
