"""Calls a module's functions for the process that started this one: a JSON line each way."""

import json
import os
import sys
import time
from importlib import import_module

replies = os.fdopen(os.dup(1), "w")
os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # The peers print as they go.
jobs = import_module(f"benchmarks.jobs.{sys.argv[1]}")
for line in sys.stdin:
    name, args = json.loads(line)
    started = time.perf_counter()
    result = getattr(jobs, name)(*args)
    seconds = time.perf_counter() - started
    print(json.dumps({"seconds": seconds, "result": result}), file=replies, flush=True)
