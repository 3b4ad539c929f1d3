"""Times kernels built by the driver beside those built by NVIDIA's nvcc. Needs a GPU of sm_90."""

import argparse
import math
import subprocess
import sys
from pathlib import Path

from programs import REPO, WORK, driver, nvcc

SOURCES = ["kernels", "gemm"]
ROUNDS = 3


def build(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    flags = ["-arch=sm_90", "-O2", "--expt-relaxed-constexpr", f"-I{driver().parents[1]}/include"]
    for name, compiler in {"nvcc": nvcc(), "driver": driver()}.items():
        for source in SOURCES:
            subprocess.run(
                [compiler, *flags, REPO / f"benches/{source}.cu", "-o", folder / f"{source}-{name}"],
                check=True,
            )


def compare(folder: Path) -> bool:
    """Prints the best of interleaved rounds, and says whether the two builds computed the same."""
    times: dict[str, dict[str, float]] = {}
    digests: dict[str, list[float]] = {}
    for source in SOURCES * ROUNDS:
        for compiler in ("nvcc", "driver"):
            for line in subprocess.check_output(folder / f"{source}-{compiler}", text=True).splitlines():
                kernel, time, digest = line.split("\t")
                best = times.setdefault(kernel, {})
                best[compiler] = min(float(time), best.get(compiler, math.inf))
                digests.setdefault(kernel, []).append(float(digest))
    print("| Kernel | nvcc | cuclang | Difference |\n| --- | --- | --- | --- |")
    for kernel, best in times.items():
        print(
            f"| {kernel} | {best['nvcc']:.3f} ms | {best['driver']:.3f} ms | {best['driver'] / best['nvcc'] - 1:+.1%} |"
        )
    wrong = [kernel for kernel, own in digests.items() if not math.isclose(min(own), max(own), rel_tol=1e-5)]
    print("\nResults differ for:", ", ".join(wrong) or "none")
    return not wrong


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--emit", type=Path, metavar="DIR", help="only build, for another machine")
parser.add_argument("--from", type=Path, metavar="DIR", dest="built", help="only run what --emit wrote")
options = parser.parse_args()
folder = (options.emit or options.built or WORK / "kernels").absolute()
if not options.built:
    build(folder)
sys.exit(not options.emit and not compare(folder))
