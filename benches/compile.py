"""Times compiles with the driver beside NVIDIA's nvcc."""

import argparse
import os
import resource
import statistics
import subprocess
import time
from pathlib import Path

from programs import REPO, WORK, driver, nvcc

FILES = {"Plain": "a_plain", "CUB": "c_cub", "Thrust": "b_thrust"}
ARCHS = {"one": [90], "four": [75, 80, 86, 90]}
Command = list[str | Path]


def seconds(command: Command) -> tuple[float, float]:
    """By the clock, and of processor time."""
    before, started = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def medians(commands: list[Command], rounds: int) -> list[tuple[float, float]]:
    runs = [[seconds(command) for command in commands] for _ in range(rounds)]
    return [
        (statistics.median(r[0] for r in own), statistics.median(r[1] for r in own))
        for own in zip(*runs, strict=True)
    ]


def own_milliseconds(command: Command) -> float:
    """The processor time of a process itself, without that of its children."""
    process = subprocess.Popen(command)
    # Until it is reaped, its clock can still be read.
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    own = time.clock_gettime(~process.pid << 3 | 2)
    process.wait()
    return own * 1000


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--rounds", type=int, default=3)
rounds = parser.parse_args().rounds
ours, theirs = driver(), nvcc()

print("| File | Architectures | nvcc | cuclang | Lead | Processor time | The driver's own |")
print("| --- " * 7 + "|")
for name, case in FILES.items():
    for count, archs in ARCHS.items():
        flags = [f"-gencode=arch=compute_{arch},code=sm_{arch}" for arch in archs]
        flags += ["-O2", "-c", f"{REPO}/tests/cases/{case}.cu", "-o", f"{WORK}/a.o"]
        (base, base_cpu), (wall, cpu) = medians([[theirs, *flags], [ours, *flags]], rounds)
        own = statistics.median(own_milliseconds([ours, *flags]) for _ in range(rounds))
        print(
            f"| {name} | {count} | {base:.2f} s | {wall:.2f} s | {base / wall:.1f}x |",
            f"{cpu / base_cpu:.2f} of nvcc's | {own:.1f} ms |",
            flush=True,
        )
