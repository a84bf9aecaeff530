"""Many processes filing at once."""

import multiprocessing
import time
from collections.abc import Callable


def crowd(writer: Callable[[int], Callable[[], object]], writers: int, seconds: float) -> dict:
    """`writer(n)` connects, in a process of its own, and gives the function that files once."""
    context = multiprocessing.get_context("fork")
    ready, results = context.Barrier(writers + 1), context.Queue()

    def work(number: int) -> None:
        file = writer(number)
        file()
        ready.wait()
        waits, end = [], time.monotonic() + seconds
        while (started := time.monotonic()) < end:
            file()
            waits.append(time.monotonic() - started)
        results.put(waits)

    processes = [context.Process(target=work, args=(n,), daemon=True) for n in range(writers)]
    for process in processes:
        process.start()
    ready.wait(timeout=120)
    started = time.monotonic()
    waits = [wait for _ in processes for wait in results.get(timeout=120)]
    rate = len(waits) / (time.monotonic() - started)
    for process in processes:
        process.join()
    return {"rate": rate, "longest": max(waits)}
