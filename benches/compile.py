"""Times compiles of a source that is being edited, with the driver beside NVIDIA's nvcc."""

import argparse
import os
import resource
import shutil
import statistics
import subprocess
import time
from itertools import count
from pathlib import Path

import chart
from programs import REPO, WORK, driver, nvcc

FILES = {"Plain": "a_plain", "CUB": "c_cub", "Thrust": "b_thrust"}
ARCHS = {"one": [90], "four": [75, 80, 86, 90]}
Command = list[str | Path]
SOURCE = WORK / "edited.cu"
CACHE = WORK / "headers"
EDITS = count()


def seconds(command: Command) -> tuple[float, float]:
    """By the clock, and of processor time, after an edit."""
    with SOURCE.open("a") as source:
        source.write(f"int edit{next(EDITS)};\n")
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

os.environ["CUCLANG_HEADER_CACHE"] = str(CACHE)

print(
    "| File | Architectures | nvcc | With `--threads 0` | First | Second | Later | Lead | The driver's own |"
)
print("| --- " * 9 + "|")
bars = {}
for name, case in FILES.items():
    for several, archs in ARCHS.items():
        if name != "Plain" and len(archs) > 1:
            continue
        shutil.copy(REPO / f"tests/cases/{case}.cu", SOURCE)
        shutil.rmtree(CACHE, ignore_errors=True)
        flags = [f"-gencode=arch=compute_{arch},code=sm_{arch}" for arch in archs]
        flags += ["-O2", "-c", str(SOURCE), "-o", f"{WORK}/a.o"]
        first, second = (seconds([ours, *flags]) for _ in range(2))
        commands: list[Command] = [[theirs, *flags], [theirs, "--threads", "0", *flags], [ours, *flags]]
        base, threaded, later = medians(commands, rounds)
        own = statistics.median(own_milliseconds([ours, *flags]) for _ in range(rounds))
        cells = " | ".join(f"{wall:.2f} ({cpu:.2f})" for wall, cpu in (base, threaded, first, second, later))
        print(f"| {name} | {several} | {cells} | {base[0] / later[0]:.1f}x | {own:.0f} ms |", flush=True)
        bars[f"{name}, {len(archs)} arch."] = [base[0], first[0], later[0]]
chart.draw(REPO / "docs/compile.svg", ["nvcc 12.9", "cuclang, empty cache", "cuclang, warm cache"], bars)
