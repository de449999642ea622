"""Installs, runs and measures other programs."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MAXRSS_UNIT_BYTES = 1 if sys.platform == "darwin" else 1024

Command = Sequence[str | Path]
Environment = dict[str, str]


@dataclass(frozen=True)
class Finished:
    output: str
    seconds: float
    cpu_seconds: float
    user_seconds: float  # the part of those that is not the kernel's
    peak_bytes: int  # on Linux, at least this process's own peak


def measure(command: Command, env: Environment | None = None) -> Finished:
    """Runs a command to its end. Its messages are shown only if it fails."""
    with tempfile.TemporaryFile("w+") as messages:
        start = time.perf_counter()
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=messages, text=True) as process:
            assert process.stdout
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            messages.seek(0)
            sys.stderr.write(messages.read())
            raise subprocess.CalledProcessError(process.returncode, command)
    return Finished(output, seconds, usage.ru_utime + usage.ru_stime, usage.ru_utime, usage.ru_maxrss * MAXRSS_UNIT_BYTES)


def output_of(command: Command, env: Environment | None = None) -> str:
    return measure(command, env).output


def installed(script: str, *arguments: str) -> Path:
    """Runs one of the installers in scripts/, and returns the folder of its programs."""
    return Path(output_of([ROOT / "scripts" / script, *arguments]).strip())


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@contextmanager
def serving(process: subprocess.Popen[bytes], ready: Command, stop: signal.Signals = signal.SIGKILL) -> Iterator[None]:
    """Waits until the command ready succeeds, and stops the server afterwards."""
    with process:
        try:
            while subprocess.run(ready, capture_output=True).returncode != 0:
                if process.poll() is not None:
                    raise subprocess.CalledProcessError(process.returncode, process.args)
                time.sleep(0.1)
            yield
        finally:
            process.send_signal(stop)


@contextmanager
def helper(command: Command) -> Iterator[str]:
    """Runs one of the bench's own servers, which print their URL and serve until their input ends."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        yield process.stdout.readline().strip()
