import signal
import subprocess
import sys

import pytest

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process"),
]

# A key derivation simulates the compiler: one call that takes many minutes and never checks for signals.
UNINTERRUPTIBLE_PROGRAM = """
import hashlib, sys, simcc, simcc.cli
simcc.odds = lambda *_, **__: print("busy", file=sys.stderr) or hashlib.pbkdf2_hmac("sha256", b"", b"", 2**31 - 1)
simcc.cli.main()
"""


@pytest.mark.parametrize(
    ("program", "progress_prefix"),
    [(["-m", "simcc"], "Rolling"), (["-c", UNINTERRUPTIBLE_PROGRAM], "busy")],
    ids=["rolls", "uninterruptible"],
)
def test_sigint_exits_with_130_and_no_traceback(program, progress_prefix):
    arguments = ["odds", "afv.targeting", "distance=1:36", "--trials", "1e12"]
    with subprocess.Popen(
        [sys.executable, *program, *arguments],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits SIG_IGN
    ) as process:
        try:
            assert any(line.startswith(progress_prefix) for line in process.stderr)
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.3)
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 130
            assert "Traceback" not in process.stderr.read()
        finally:
            process.kill()
