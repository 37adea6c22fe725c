"""snakepit's native module and its command. They stand apart so that the command starts without NumPy."""

import os
import signal
import sys

from . import native

if (variable := native.quiet_variable()) is not None:
    os.environ.setdefault(*variable)


def main() -> int:
    """Runs the `snakepit` command."""
    # Python's own handler would wait for the command to end.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return native.main(["snakepit", *sys.argv[1:]])
