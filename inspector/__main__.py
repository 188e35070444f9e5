"""Picks the window or the command line, and imports only that one."""

import os
import sys
from contextlib import suppress

from inspector.core.failures import start_log
from inspector.workflows.display import OPENGL_PROBE_FLAG, has_display

_COMMANDS = ("demo", "doctor", "lamb", "thz")


def main() -> int:
    # Jobs spread over the cores themselves. BLAS threads beside them spin, and slow small matrices tenfold.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    arguments = sys.argv[1:]
    if arguments == [OPENGL_PROBE_FLAG]:
        from inspector.gui.opengl import report_opengl

        return report_opengl()
    start_log()
    if arguments and (arguments[0] in _COMMANDS or arguments[0].startswith("-")):
        from inspector.cli import run_command

        return run_command(arguments)
    if not has_display():
        print("There is no display for the window. `inspector --help` lists the commands.", file=sys.stderr)
        return 1
    if sys.platform == "win32":
        # There torch can fail to load after Qt. If it fails anyway, only the models are lost.
        with suppress(ImportError, OSError):
            import torch  # noqa: F401
    from inspector.gui.app import run_window

    return run_window(arguments)


if __name__ == "__main__":
    sys.exit(main())
