"""Builds `smoke --all` and every case with each pair, and records the outcome in the docs."""

import json
import re
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from cases import Case
from toolchains import CORES, REPO, Pair, cuclang_json, tested_pairs

LEVELS = ["-O2", "-O0"]
RECORD = REPO / "docs/support.json"
PAGE = REPO / "docs/support.md"
# Not a program by itself, and a probe that suits only some pairs.
LEFT_OUT = {"f_rdc_lib", "managed_library", "arch_sm_110"}


class Refusal(NamedTuple):
    """A compile error that docs/differences.md describes."""

    programs: set[str]
    applies: Callable[[Pair], bool]
    message: str


REFUSALS = [
    Refusal({"host_coverage"}, lambda _: True, 'add "sanitizers"'),
    Refusal(
        {"cuda_barrier", "attribute_after_device"},
        lambda pair: pair.llvm <= 20,
        "an attribute list cannot appear here",
    ),
    Refusal({"ctad_device"}, lambda pair: pair.llvm <= 21, "reference to __host__ function"),
    Refusal({"device_launch"}, lambda pair: pair.llvm <= 21, "reference to __global__ function"),
    Refusal({"surface_read_twice"}, lambda pair: pair.llvm <= 20, "surfaces need LLVM 21"),
]


def expected_refusals(pair: Pair) -> dict[str, str]:
    return {
        name: refusal.message for refusal in REFUSALS if refusal.applies(pair) for name in refusal.programs
    }


class Cell(NamedTuple):
    on_gpu: bool
    builds: int
    refused: list[str]
    faults: list[str]


def is_ptx_too_new(report: Any) -> bool:
    """Whether the driver is too old to compile the toolchain's PTX."""
    ptx, driver = (text.split(".") for text in (report["toolchain"]["ptx_of"], report["driver"]["cuda"]))
    return list(map(int, ptx)) > list(map(int, driver))


def examine(pair: Pair, chosen: list[Case], levels: list[str], compile_only: bool) -> Cell:
    cases = [case.path for case in chosen if case.name not in LEFT_OUT and case.suits(pair)]
    expected = expected_refusals(pair)
    outcomes, faults = [], []
    for level in levels:
        for programs in (["--all"], cases):
            with tempfile.TemporaryDirectory() as scratch:
                emit = ["--emit", scratch] if compile_only else []
                report = cuclang_json("smoke", *pair.options, *emit, *map(str, programs), "--", level)
            for program in report["programs"]:
                name, reason = program["name"], program.get("reason", "")
                if name == "ptx_embedded" and "CUDA call" in reason and is_ptx_too_new(report):
                    continue
                if name not in expected and not reason:
                    outcomes.append(program["outcome"])
                elif name not in expected or expected[name] not in reason:
                    faults.append(f"{pair} {level} {name}: {reason or 'no longer refused'}")
    cell = Cell(set(outcomes) == {"passed"}, len(outcomes), sorted(expected), faults)
    print(
        f"{pair}: {cell.builds} {'ran on a GPU' if cell.on_gpu else 'compiled'}, {len(faults)} faults",
        *faults,
        sep="\n",
        flush=True,
    )
    return cell


def check(pairs: list[Pair], chosen: list[Case], levels: list[str], compile_only: bool, write: bool) -> bool:
    # `smoke` uses every core, but not while it waits for its slowest program.
    with ThreadPoolExecutor(max(2, CORES // 3)) as pool:
        cells = dict(
            zip(pairs, pool.map(lambda pair: examine(pair, chosen, levels, compile_only), pairs), strict=True)
        )
    if write:
        record = json.loads(RECORD.read_text()) if RECORD.exists() else {}
        record |= {
            str(pair): "FAILS" if cell.faults else "GPU" if cell.on_gpu else "compiled"
            for pair, cell in cells.items()
        }
        RECORD.write_text(json.dumps(record, indent=0, sort_keys=True) + "\n")
        write_tables(record)
    return not any(cell.faults for cell in cells.values())


def write_tables(record: dict[str, str]) -> None:
    pairs = tested_pairs()
    llvms, cudas = sorted({pair.llvm for pair in pairs}), sorted({pair.cuda for pair in pairs})
    cells = [[str(llvm), *(record.get(f"{llvm}+{cuda}", "not run") for cuda in cudas)] for llvm in llvms]

    def refused_by(refusal: Refusal) -> str:
        return ", ".join(
            str(llvm) for llvm in llvms if any(refusal.applies(Pair(llvm, cuda)) for cuda in cudas)
        )

    refusals = [
        [", ".join(f"`{name}`" for name in sorted(r.programs)), refused_by(r), f"`{r.message}`"]
        for r in REFUSALS
    ]
    replace_table("pairs", ["LLVM \\ CUDA", *cudas], cells)
    replace_table("refusals", ["Programs", "LLVM", "The error contains"], refusals)


def replace_table(name: str, head: list[str], rows: list[list[str]]) -> None:
    table = "".join(f"| {' | '.join(row)} |\n" for row in [head, ["---"] * len(head), *rows])
    PAGE.write_text(
        re.sub(rf"(<!-- {name} -->\n)(\|.*\n)*", lambda found: found[1] + table, PAGE.read_text())
    )
