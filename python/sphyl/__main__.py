"""The `sphyl` command."""

import signal
import sys
import sysconfig
from pathlib import Path

from sphyl import _native


def main(program: Path | None = None) -> int:
    """Runs the command line, and gives its exit code."""
    # Python's own handler would wait for the command to end.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(["sphyl", *sys.argv[1:]], program or Path(sys.argv[0]))


if __name__ == "__main__":
    sys.exit(main(Path(sysconfig.get_path("scripts"), "sphyl")))
