"""Ending a command within a second of Ctrl-C, even during compilation."""

import os
import signal
import socket
import sys
import threading
import time
from typing import NoReturn

INTERRUPT_EXIT_CODE = 130
GRACE_PERIOD_SECONDS = 0.7  # for the command to exit through KeyboardInterrupt
SHOW_CURSOR = b"\x1b[?25h\n"


def exit_immediately() -> NoReturn:
    """Exit without joining threads, because one may still be compiling."""
    if sys.stderr.isatty():
        os.write(sys.stderr.fileno(), SHOW_CURSOR)  # a progress bar hides it
    os._exit(INTERRUPT_EXIT_CODE)


def start_interrupt_watcher() -> None:
    """Watch for SIGINT in a thread: Python handles signals only between calls, and a compiler call can be long."""
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    signal.set_wakeup_fd(writer.detach())

    def wait_for_interrupt() -> None:
        while reader.recv(1)[0] != signal.SIGINT:
            pass
        time.sleep(GRACE_PERIOD_SECONDS)
        exit_immediately()

    threading.Thread(target=wait_for_interrupt, daemon=True).start()
