import io
import time

from iae_fast.cli import bars
from iae_fast.runtime import progress
from iae_kernels.support import compiling

SHOW_CURSOR = "\x1b[?25h"


class Terminal(io.StringIO):
    def isatty(self):
        return True

    def wait_for(self, text):
        deadline = time.monotonic() + 30
        while text not in self.getvalue():
            assert time.monotonic() < deadline, self.getvalue()
            time.sleep(0.01)


def test_a_slow_step_is_drawn_as_text_beside_the_kernel_that_it_waits_for(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("sys.stderr", terminal := Terminal())
    with bars.progress_bars(), progress.step("[red]Reading\x1b[2J", 4) as advance, compiling.reported("retrieve"):
        advance(1)
        for text in ("[red]Reading\\x1b[2J", "25%", "Compiling retrieve"):
            terminal.wait_for(text)
    assert SHOW_CURSOR in terminal.getvalue()


def test_a_quick_step_draws_nothing(monkeypatch):
    monkeypatch.setattr(bars, "_SECONDS_UNSEEN", 30)
    monkeypatch.setattr("sys.stderr", terminal := Terminal())
    with bars.progress_bars(), progress.step("Reading", 1) as advance:
        advance(1)
    assert terminal.getvalue() == ""
