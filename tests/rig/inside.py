"""Runs an agent client, and ends all that it started.

    inside.py private|shared SOCKET PORT COMMAND...

The scripted model lives in the test's process, outside the client's network namespace, so this
also relays 127.0.0.1:PORT to the model's Unix socket.
"""

import contextlib
import ctypes
import fcntl
import signal
import socket
import struct
import subprocess
import sys
import threading

import psutil

PR_SET_CHILD_SUBREAPER = 36
SIOCSIFFLAGS = 0x8914
IFF_UP = 1


def copy(source, target):
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 16):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)


def relay(listener, path):
    while True:
        client, _ = listener.accept()
        model = socket.socket(socket.AF_UNIX)
        model.connect(path)
        for ends in ((client, model), (model, client)):
            threading.Thread(target=copy, args=ends, daemon=True).start()


def end_descendants():
    while children := psutil.Process().children(recursive=True):
        for child in children:
            with contextlib.suppress(psutil.NoSuchProcess):
                child.kill()
        psutil.wait_procs(children, timeout=5)


def main(network, path, port, *command):
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)  # Daemons stay our descendants.
    if network == "private":
        with socket.socket() as handle:  # A new namespace starts with its loopback down.
            fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit(1))
    listener = socket.create_server(("127.0.0.1", int(port)))
    threading.Thread(target=relay, args=(listener, path), daemon=True).start()
    try:
        return subprocess.Popen(command).wait()
    finally:
        for number in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.SIG_IGN)
        end_descendants()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
