"""Compares device code built by cuclang with NVIDIA's nvcc. Pairs are written like 22+12.9."""

import argparse
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from toolchains import CORES, Pair

from hunt import instructions, intrinsics, kernels
from hunt.arbiter import arbitrate
from hunt.cases import Case
from hunt.declared import declared
from hunt.programs import REFERENCE, Batch, Difference, build, compare
from hunt.reduce import reduce

CASES_A_PROGRAM = 250
Compilers = dict[str, Path]
Outcome = tuple[int, list[Difference]]


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="scripts/support hunt", description=__doc__)
    commands = top.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str, arch: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary)
        added.add_argument("toolchains", nargs="*", default=["22+12.9"], help="pairs, or toolchains' folders")
        added.add_argument("--nvcc", type=Path, help="default: the one of the first pair's CUDA version")
        added.add_argument("--arch", default=arch, help="default: %(default)s")
        added.set_defaults(emit=None)
        return added

    ptx = command("instructions", "atomics, fences and textures, by their PTX; needs no GPU", "sm_90")
    sweep = command("intrinsics", "each device function's results", "native")
    generated = command("kernels", "the results of random kernels", "native")
    for each in (ptx, sweep):
        each.add_argument("--only", default="", metavar="TEXT", help="the functions with this in their name")
    for each in (sweep, generated):
        each.add_argument(
            "--emit", type=Path, metavar="FOLDER", help="only build, for `run`; give --arch too"
        )
    generated.add_argument("--seed", type=int, default=0, help="the first kernel's; the others count up")
    generated.add_argument("--count", type=int, default=1000, help="default: %(default)s")
    generated.add_argument(
        "--reduce", type=int, default=0, metavar="N", help="shrink and print N that differ"
    )
    commands.add_parser("run", help="compare what --emit built").add_argument("folder", type=Path)
    return top


def compilers_of(toolchains: list[str], nvcc: Path | None) -> Compilers:
    if Path(toolchains[0]).is_dir() and not nvcc:
        raise SystemExit("a toolchain's folder needs --nvcc")
    roots = [Path(text).resolve() if Path(text).is_dir() else Pair.parse(text).root() for text in toolchains]
    ours = {Path(text).name: root / "bin/nvcc" for text, root in zip(toolchains, roots, strict=True)}
    return {REFERENCE: nvcc or Pair.parse(toolchains[0]).nvcc(), **ours}


def emit(batches: dict[str, Batch], compilers: Compilers, folder: Path, size: int = CASES_A_PROGRAM) -> None:
    with ThreadPoolExecutor(CORES) as pool:
        jobs = []
        for title, batch in batches.items():
            parts = -(-len(batch.cases) // size)
            for part in range(parts):
                # Neighbours cost alike, so they are dealt out.
                dealt = batch._replace(cases=batch.cases[part::parts])
                jobs += [
                    pool.submit(build, dealt, *each, folder / f"{title}-{part}") for each in compilers.items()
                ]
        for job in jobs:
            job.result()


def run(folder: Path) -> Outcome:
    def outcome(batch: Path) -> Outcome:
        count, differences = compare(batch)
        return count, arbitrate(differences) if batch.name.startswith("kernels") else differences

    with ThreadPoolExecutor(CORES) as pool:
        outcomes = list(pool.map(outcome, (file.parent for file in folder.glob("*/cases.json"))))
    return sum(count for count, _ in outcomes), [each for _, differences in outcomes for each in differences]


def differing(batch: Batch, compilers: Compilers, cases: Sequence[Case]) -> set[Case]:
    with tempfile.TemporaryDirectory() as scratch:
        emit({"kernels": batch._replace(cases=cases)}, compilers, Path(scratch))
        return {each.case for each in run(Path(scratch))[1] if each.compiler != REFERENCE}


def print_reduced(differences: Iterable[Difference], batch: Batch, compilers: Compilers) -> None:
    def reduced(difference: Difference) -> str:
        two = {name: compilers[name] for name in (REFERENCE, difference.compiler)}
        case = reduce(difference.case, partial(differing, batch, two))
        return f"\n// {case.name} with {difference.compiler}; it needs kernels.cuh\n{case.source}"

    with ThreadPoolExecutor(CORES) as pool:
        for text in pool.map(reduced, differences):
            print(text, flush=True)


def report(count: int, differences: list[Difference]) -> bool:
    """What nvcc itself refuses or gets wrong is listed, but is no failure."""
    for compiler, case, what, _ in sorted(differences):
        print(f"{compiler}: {case.name}: {what}")
    tally = Counter(each.compiler for each in differences if each.compiler != REFERENCE)
    verdict = ", ".join(f"{number} with {name}" for name, number in sorted(tally.items())) or "none"
    print(f"{count} cases compared; differing from nvcc: {verdict}", flush=True)
    return count > 0 and not tally


def check(arguments: list[str]) -> bool:
    options = parser().parse_args(arguments)
    if options.command == "run":
        return report(*run(options.folder.resolve()))
    if options.emit and any(options.emit.glob("*")):
        raise SystemExit(f"{options.emit} is not empty")
    compilers = compilers_of(options.toolchains, options.nvcc)
    if options.command == "kernels":
        batches = {"kernels": kernels.batch(range(options.seed, options.seed + options.count))}
    else:
        functions = [f for f in declared(compilers[REFERENCE], options.arch) if options.only in f.name]
        is_sweep = options.command == "intrinsics"
        batches = dict(intrinsics.batches(functions)) if is_sweep else {"ptx": instructions.batch(functions)}
    batches = {title: b._replace(flags=[f"-arch={options.arch}", *b.flags]) for title, b in batches.items()}

    with tempfile.TemporaryDirectory() as scratch:
        if options.command == "instructions":
            return report(*instructions.compare(batches["ptx"], compilers, Path(scratch)))
        emit(batches, compilers, options.emit or Path(scratch))
        if options.emit:
            return True
        count, differences = run(Path(scratch))
    passed = report(count, differences)
    if options.command == "kernels":
        by_case = {each.case: each for each in sorted(differences) if each.compiler != REFERENCE}
        print_reduced(list(by_case.values())[: options.reduce], batches["kernels"], compilers)
    return passed
