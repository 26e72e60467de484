"""What the benchmarks share: side-by-side timing and Markdown tables."""

import os
import subprocess
import sys
import time


def side_by_side(jobs, repeats=5, clock=time.perf_counter, warm=True):
    """Return the median seconds of each named job. Turns alternate, so drift hits all alike."""
    seconds = {name: [] for name in jobs}
    for _ in range(repeats + warm):
        for name, job in jobs.items():
            start = clock()
            job()
            seconds[name].append(clock() - start)
    return {name: sorted(times[warm:])[repeats // 2] for name, times in seconds.items()}


def print_table(title, header, rows):
    print(f"\n**{title}**\n")
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(f"{x:.3g}" if isinstance(x, float) else str(x) for x in row), "|")


def command(*words, cache=None):
    """Run Python with these arguments. Return the seconds, and the largest process's megabytes."""
    environment = os.environ | {"TQDM_DISABLE": "1"}
    if cache:
        environment["PCASTAB_CACHE"] = str(cache)
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *words], env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"Failed: {words}")
    return time.perf_counter() - start, round(usage.ru_maxrss / 1024)
