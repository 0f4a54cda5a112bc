"""The `swarm-qd` command."""

import signal
import sys
import sysconfig
from pathlib import Path

from . import _native


def main() -> None:
    """Run the command, and exit."""
    # A study survives being killed, and Python's own handler would wait for its end.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    script = Path(sys.argv[0]).absolute()
    if script.name == "__main__.py":
        script = Path(sysconfig.get_path("scripts"), "swarm-qd")
    sys.exit(0 if _native.command(["swarm-qd", *sys.argv[1:]], script) else 1)


if __name__ == "__main__":
    main()
