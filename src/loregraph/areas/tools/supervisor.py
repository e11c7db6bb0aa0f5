"""A script that runs a server, and ends all that it has started once it, or the process that asked for it, has ended.

The client gives it a process group of its own, but ends that group only if the server outstays its input.
"""

import os
import signal
import subprocess
import sys


def main(command: list[str]) -> None:
    parent = os.getppid()
    try:
        server = subprocess.Popen(command)
    except OSError as error:
        sys.exit(f"cannot run {command[0]}: {error.strerror}")
    while os.getppid() == parent and server.returncode is None:
        try:
            if status := server.wait(0.2):
                print(f"(exit status {status})", file=sys.stderr, flush=True)
        except subprocess.TimeoutExpired:
            continue
    if os.getpgrp() == os.getpid():
        os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    main(sys.argv[1:])
