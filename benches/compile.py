"""Times compiles with the nvcc front beside NVIDIA's nvcc."""

import argparse
import resource
import statistics
import subprocess
import time
from pathlib import Path

from programs import REPO, WORK, front, nvcc

FILES = {"Plain": "a_plain", "CUB": "c_cub", "Thrust": "b_thrust"}
ARCHS = {"one": [90], "four": [75, 80, 86, 90]}


def seconds(command: list[str | Path]) -> tuple[float, float]:
    """By the clock, and of processor time."""
    before, started = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def medians(commands: list[list[str | Path]], rounds: int) -> list[tuple[float, float]]:
    runs = [[seconds(command) for command in commands] for _ in range(rounds)]
    return [
        (statistics.median(r[0] for r in own), statistics.median(r[1] for r in own))
        for own in zip(*runs, strict=True)
    ]


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--rounds", type=int, default=3)
rounds = parser.parse_args().rounds
ours, theirs = front(), nvcc()

print("| File | Architectures | nvcc | Front | Front, `--threads 0` | Speed-up | Processor time |")
print("| --- " * 7 + "|")
for name, case in FILES.items():
    for count, archs in ARCHS.items():
        flags = [f"-gencode=arch=compute_{arch},code=sm_{arch}" for arch in archs]
        flags += ["-O2", "-c", f"{REPO}/tests/cases/{case}.cu", "-o", f"{WORK}/a.o"]
        (base, base_cpu), (plain, cpu), (threaded, _) = medians(
            [[theirs, *flags], [ours, *flags], [ours, "-t0", *flags]], rounds
        )
        print(
            f"| {name} | {count} | {base:.2f} s | {plain:.2f} s | {threaded:.2f} s |",
            f"{base / plain:.2f}x, {base / threaded:.2f}x | {cpu / base_cpu:.2f} of nvcc's |",
            flush=True,
        )

# A dry run does all of the front's own work. Each pass then goes through the launcher once.
clang = ours.with_name("clang++")
jobs: list[str | Path] = [
    "-###",
    "--cuda-host-only",
    "--offload-arch=sm_90",
    "-c",
    REPO / "tests/cases/a_plain.cu",
]
times = medians(
    [
        [ours, "--dryrun", *flags],
        ["true"],
        [clang, *jobs],
        [clang.with_name("clang.real"), "--driver-mode=g++", *jobs],
    ],
    200,
)
dry, idle, launched, direct = (wall * 1000 for wall, _ in times)
print(
    f"\nA dry run takes {dry:.1f} ms (`true`: {idle:.1f} ms), and the launcher adds {launched - direct:.1f} ms to a pass."
)
