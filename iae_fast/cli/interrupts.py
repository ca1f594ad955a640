"""Ending on Ctrl-C. Python raises KeyboardInterrupt only once the running library call returns, which may take long."""

import os
import signal
import socket
import sys
import threading
import time
from typing import NoReturn

from iae_fast.cli.bars import erase_bars
from iae_fast.runtime.files import remove_own_scratch

INTERRUPTED = 130
_SECONDS_TO_UNWIND = 0.25


def end_promptly_on_interrupt() -> None:
    """The signal is also written to a socket at once, and a thread that waits there ends the process."""
    receiver, sender = socket.socketpair()
    sender.setblocking(False)
    signal.set_wakeup_fd(sender.fileno())
    threading.Thread(target=_await_interrupt, args=(receiver, sender), daemon=True).start()


def _await_interrupt(receiver: socket.socket, sender: socket.socket) -> None:
    with receiver, sender:
        while receiver.recv(1)[0] != signal.SIGINT:
            pass
        time.sleep(_SECONDS_TO_UNWIND)
        end_now()


def end_now() -> NoReturn:
    """An ordinary exit would wait for every thread's current task."""
    try:
        remove_own_scratch()
        erase_bars()
        if threading.current_thread() is threading.main_thread():  # which otherwise may be stuck writing
            sys.stdout.flush()
    finally:
        os._exit(INTERRUPTED)
