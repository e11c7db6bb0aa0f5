"""Runs a host and the scripted model where there is no network but loopback, and where no process outlives them."""

import fcntl
import functools
import os
import pickle
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from hosts.model import HostModel

_HOST_SECONDS = 300
_BACKGROUND_SECONDS = 30
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1


@functools.cache
def unshare_command():
    """Returns the command that makes the namespaces, or raises OSError with the reason why none does."""
    command = [shutil.which("unshare") or "unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
    for options in ([], ["--map-root-user"]):
        tried = subprocess.run([*command, *options, "true"], capture_output=True, text=True)
        if tried.returncode == 0:
            return [*command, *options]
    raise OSError(tried.stderr.strip())


def run_isolated(command, cwd, environment, protocol, script):
    """Returns the finished process, the model's requests, and how the run departed from the script."""
    done = subprocess.run(
        [*unshare_command(), sys.executable, "-m", "hosts.namespace"],
        input=pickle.dumps((command, cwd, environment, protocol, script)),
        capture_output=True,
        env={"PYTHONPATH": str(Path(__file__).parents[1])},
    )
    assert done.returncode == 0, done.stderr.decode()
    return pickle.loads(done.stdout)


def _run_host(command, cwd, environment):
    # Files, because a process in the background would hold a pipe open.
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": errors}
        try:
            status = subprocess.run(command, cwd=cwd, env=environment, timeout=_HOST_SECONDS, **streams).returncode
        except subprocess.TimeoutExpired:
            status = "timed out"
        _wait_for_orphans()
        output.seek(0)
        errors.seek(0)
        return subprocess.CompletedProcess(command, status, output.read(), errors.read())


def _wait_for_orphans():
    """Lets the work that a hook left to the background finish. The kernel ends what remains when this process does."""
    deadline = time.monotonic() + _BACKGROUND_SECONDS
    while time.monotonic() < deadline:
        try:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                time.sleep(0.05)
        except ChildProcessError:
            return


def main():
    command, cwd, environment, protocol, script = pickle.load(sys.stdin.buffer)
    with socket.socket() as handle:
        fcntl.ioctl(handle, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
    with HostModel(protocol, script) as model:
        process = _run_host(command, cwd, environment)
    pickle.dump((process, model.requests, model.faults()), sys.stdout.buffer)


if __name__ == "__main__":
    main()
