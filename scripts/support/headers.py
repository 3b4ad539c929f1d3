"""Compiles each public header of the toolkit alone, and asks nvcc about those that clang rejects."""

import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from toolchains import CORES, REPO, Pair, run

# Folders and files that the toolkit's own documentation treats as implementation.
PRIVATE = re.compile(
    r"(^|/)(crt|details?|__\w*|agent|dispatch|specializations|internal)(/|\.|$)|\.(hpp|inl|in|txt|md|TXT)$"
)


def public_headers(root: Path) -> list[str]:
    files = (
        str(file.relative_to(root / "include")) for file in (root / "include").rglob("*") if file.is_file()
    )
    return sorted({name.removeprefix("cccl/") for name in files if not PRIVATE.search(name)})


def is_listed(header: str) -> bool:
    return f"`{header}`" in (REPO / "docs/differences.md").read_text()


def check(pair: Pair) -> bool:
    root, nvcc = pair.root(), pair.nvcc()

    def examine(header: str) -> str:
        with tempfile.TemporaryDirectory() as scratch:
            source = Path(scratch, "alone.cu")
            source.write_text(f"#include <{header}>\n")
            clang = run(root / "bin/clang++", "-fsyntax-only", "-w", "-Wfatal-errors", source)
            if clang.returncode == 0:
                return "compiles"
            if run(nvcc, "-arch=sm_90", "-c", source, "-o", source.with_suffix(".o")).returncode:
                return "nvcc rejects too"
        if is_listed(header):
            return "listed"
        errors = [
            line.replace(f"{root}/bin/../", "") for line in clang.stderr.splitlines() if "error:" in line
        ]
        print(f"{pair} {header}: {errors[0]}", flush=True)
        return "FAILS"

    with ThreadPoolExecutor(CORES) as pool:
        outcomes = list(pool.map(examine, public_headers(root)))
    print(
        f"{pair}:", ", ".join(f"{outcomes.count(kind)} {kind}" for kind in sorted(set(outcomes))), flush=True
    )
    return "FAILS" not in outcomes
