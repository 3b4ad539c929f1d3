"""The programs that the benchmarks compare, installed by cuclang."""

import os
import subprocess
from pathlib import Path

REPO = Path(__file__).resolve().parent.parent
WORK = REPO / "target/bench"
CUCLANG = Path(os.environ.get("CUCLANG", REPO / "target/dist/cuclang"))


def prefix(manifest: str, *options: str) -> Path:
    command = [str(CUCLANG), "prefix", "--locked", f"--manifest={REPO / manifest}", *options]
    env = {**os.environ, "CUCLANG_HOME": str(WORK / "store")}
    return Path(subprocess.check_output(command, env=env, text=True).strip())


def driver() -> Path:
    return prefix("benches/driver.toml") / "bin/nvcc"


def nvcc() -> Path:
    return prefix("tests/nvcc.toml", "--toolchain=llvm22-cuda12.9") / "bin/nvcc"
