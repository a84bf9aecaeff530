"""Executing a command once, with its output passed through. Nothing else in this package does."""

import fcntl
import os
import select
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import IO, NamedTuple

from measure_widget.model.times import now

Listener = Callable[[bytes], object]
"""Is handed a stream's output, piece by piece."""

_STOPS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_PIECE = 2**20
_LINGER_SECONDS = 0.1
_NOT_FOUND, _NOT_STARTED, _SIGNALLED = 127, 126, 128


class Command(NamedTuple):
    words: Sequence[str]
    environment: dict[str, str]


class Execution(NamedTuple):
    started_at: datetime
    seconds: float

    @property
    def finished_at(self) -> datetime:
        return self.started_at + timedelta(seconds=self.seconds)


class CommandError(Exception):
    """The command failed or was stopped. `status` is what a shell would report."""

    def __init__(self, reason: str, status: int) -> None:
        super().__init__(reason)
        self.status = status


def execute(
    command: Command, folder: Path, on_output: Listener, on_errors: Listener | None
) -> Execution:
    """With no `on_errors`, standard error joins standard output."""
    ended = threading.Event()
    output, errors = (
        _Relay(1, on_output, ended),
        on_errors and _Relay(2, on_errors, ended),
    )
    words, env = command
    if folder != Path.cwd():
        env = env | {"PWD": str(folder)}
    processes: list[subprocess.Popen[bytes]] = []
    with _passing_stops(processes) as stops:
        try:
            started_at, start = now(), time.perf_counter()
            stderr = errors.inlet if errors else output.inlet
            # Open files are handed on, as a shell would: `<(…)` and make's job server need them.
            processes.append(
                subprocess.Popen(
                    words, cwd=folder, env=env, stdout=output.inlet, stderr=stderr, close_fds=False
                )
            )
            status = processes[0].wait()
            seconds = time.perf_counter() - start
        except OSError as error:
            status = _NOT_FOUND if isinstance(error, FileNotFoundError) else _NOT_STARTED
            reason = f"{Path(words[0]).name!r} could not start: {error.strerror}."
            raise CommandError(reason, status) from None
        finally:
            ended.set()
            for relay in filter(None, (output, errors)):
                relay.finish()
    if stop := next(iter(stops), -min(status, 0)):
        name = "Ctrl-C" if stop == signal.SIGINT else f"signal {stop} ({signal.strsignal(stop)})"
        raise CommandError(f"The command was stopped by {name}.", _SIGNALLED + stop)
    if status:
        raise CommandError(f"The command ended with status {status}.", status)
    for relay in filter(None, (output, errors)):
        if relay.error:
            raise relay.error
    return Execution(started_at, seconds)


class _Relay:
    """A pipe from the command to one of our own streams, and to a listener."""

    def __init__(self, stream: int, listener: Listener, ended: threading.Event) -> None:
        self._outlet, self.inlet = os.pipe()
        with suppress(AttributeError, OSError):  # On Linux: the command then waits less for us.
            fcntl.fcntl(self.inlet, fcntl.F_SETPIPE_SZ, _PIECE)
        self.error: OSError | None = None
        self._stream, self._listener, self._ended = stream, listener, ended
        self._thread = threading.Thread(target=self._pass_on)
        self._thread.start()

    def finish(self) -> None:
        os.close(self.inlet)
        self._thread.join()

    def _pass_on(self) -> None:
        with open(self._outlet, "rb", buffering=0) as pipe:  # noqa: PTH123 - a descriptor
            piece = b"\n"
            for piece in self._pieces(pipe):
                try:
                    self._listener(piece)
                except OSError as error:
                    self.error = error
                self._write(piece)
        if not piece.endswith(b"\n") and os.path.sameopenfile(self._stream, 2):
            self._write(b"\n")  # What we say next starts a line.

    def _pieces(self, pipe: IO[bytes]) -> Iterator[bytes]:
        """A process that the command leaves behind may keep the pipe open. It is not waited for."""
        deadline = None
        while deadline is None or time.monotonic() < deadline:
            if deadline is None and self._ended.is_set():
                deadline = time.monotonic() + _LINGER_SECONDS
            if select.select([pipe], [], [], _LINGER_SECONDS)[0]:
                if not (piece := pipe.read(_PIECE)):
                    return
                yield piece

    def _write(self, piece: bytes) -> None:
        rest = memoryview(piece)
        try:
            while rest:
                try:
                    rest = rest[os.write(self._stream, rest) :]
                except BlockingIOError:
                    select.select([], [self._stream], [])
        except BrokenPipeError:  # A reader that has left, such as `head`, spoils no measurement.
            pass
        except OSError as error:
            self.error = OSError(f"The command's output could not be written: {error.strerror}")


@contextmanager
def _passing_stops(processes: list[subprocess.Popen[bytes]]) -> Iterator[list[int]]:
    """Hands on the signals that would end us, and lists them. The command decides when it ends."""
    stops: list[int] = []

    def pass_on(stop: int, _frame: object) -> None:
        stops.append(stop)
        if not (stop == signal.SIGINT and _is_in_foreground()):  # A terminal tells it directly.
            for process in processes:
                process.send_signal(stop)

    heeded = [stop for stop in _STOPS if signal.getsignal(stop) != signal.SIG_IGN]
    before = {stop: signal.signal(stop, pass_on) for stop in heeded}
    try:
        yield stops
    finally:
        for stop, handler in before.items():
            signal.signal(stop, handler)


def _is_in_foreground() -> bool:
    with suppress(OSError), Path("/dev/tty").open("rb") as terminal:
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False
