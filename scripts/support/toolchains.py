"""The pairs of tests/matrix.toml, and the means to run cuclang on them."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

REPO = Path(__file__).resolve().parents[2]
CASES = REPO / "tests/cases"
CUCLANG = os.environ.get("CUCLANG", str(REPO / "target/debug/cuclang"))
DEFAULT_CUDA = "12.9"
CORES = len(os.sched_getaffinity(0))


class Pair(NamedTuple):
    llvm: int
    cuda: str

    @classmethod
    def parse(cls, text: str) -> "Pair":
        llvm, cuda = text.split("+")
        return cls(int(llvm), cuda)

    def __str__(self) -> str:
        return f"{self.llvm}+{self.cuda}"

    @property
    def options(self) -> list[str]:
        return [
            "--locked",
            f"--manifest={REPO}/tests/matrix.toml",
            f"--toolchain=llvm{self.llvm}-cuda{self.cuda}",
        ]

    def root(self) -> Path:
        return prefix(self.options)

    def nvcc(self) -> Path:
        return (
            prefix(["--locked", f"--manifest={REPO}/tests/nvcc.toml", f"--toolchain=llvm22-cuda{self.cuda}"])
            / "bin/nvcc"
        )


def all_pairs() -> list[Pair]:
    matrix = tomllib.loads((REPO / "tests/matrix.toml").read_text())["matrix"]
    return [Pair(int(llvm), cuda) for llvm in matrix["llvm"] for cuda in matrix["cuda"]]


def tested_pairs() -> list[Pair]:
    verdicts = cuclang_json("check", f"--manifest={REPO}/tests/matrix.toml")
    return [Pair(verdict["llvm"], verdict["cuda"]) for verdict in verdicts if not verdict["untested"]]


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)


def output(*command: str | Path) -> str:
    finished = run(*command)
    if finished.returncode:
        sys.exit(finished.stderr)
    return finished.stdout


def prefix(options: list[str]) -> Path:
    return Path(output(CUCLANG, *options, "prefix").strip())


def cuclang_json(command: str, *arguments: str | Path) -> Any:
    """The report of a command, which may well have failed."""
    finished = run(CUCLANG, command, "--json", *arguments)
    if not finished.stdout:
        sys.exit(finished.stderr)
    return json.loads(finished.stdout)
