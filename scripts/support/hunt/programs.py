"""Builds many cases into one program with each compiler, and compares the programs on a GPU.

A batch's folder holds all that comparing needs, so it can be built on one machine and run on another.
"""

import json
import re
import struct
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from toolchains import run

from hunt.cases import Case

HARNESS = Path(__file__).with_name("harness.cu").read_text()
REFERENCE = "nvcc"
SECONDS_TO_RUN = 20
# An error's text, and the first case that it or its notes point to.
ERROR = re.compile(r"(?m)^(?=.*error: (.*))(?s:.*?)\bcase(\d+)[:(]\d")


class Batch(NamedTuple):
    cases: Sequence[Case]
    prelude: str
    flags: Sequence[str]

    def source(self, numbers: Sequence[int]) -> str:
        """Diagnostics give a case's number as the name of their file."""
        kernels = "".join(
            f'#line 1 "case{n}"\nnamespace case{n} {{\n{self.cases[n].source}\n}}\n' for n in numbers
        )
        table = "".join(
            f"KERNEL(case{n}::kernel), " if n in numbers else "0, " for n in range(len(self.cases))
        )
        main = f"int main() {{\n  const void* kernels[] = {{{table}}};\n  return serve(kernels);\n}}\n"
        return f'{HARNESS}{self.prelude}{kernels}#line 1 "main"\n{main}'


class Difference(NamedTuple):
    compiler: str
    case: Case
    what: str
    memory: bytes = b""


def compile_cases(batch: Batch, compiler: Path, output: Path, *flags: str) -> dict[int, str]:
    """Leaves out the cases that the compiler refuses, and returns its reason for each."""
    source, refused = output.with_name(output.name + ".cu"), dict[int, str]()

    def errors(numbers: Sequence[int]) -> str:
        source.write_text(batch.source(numbers))
        finished = run(compiler, "-std=c++17", "-w", *batch.flags, *flags, source, "-o", output)
        return finished.stderr or "no message" if finished.returncode else ""

    def culprit(numbers: Sequence[int], text: str) -> dict[int, str]:
        """For the back end and ptxas, whose errors name no line."""
        if len(numbers) == 1:
            return {numbers[0]: " ".join(text.split())[:200]}
        first, second = numbers[: len(numbers) // 2], numbers[len(numbers) // 2 :]
        return culprit(first, found) if (found := errors(first)) else culprit(second, text)

    while text := errors(numbers := [n for n in range(len(batch.cases)) if n not in refused]):
        named = {int(n): reason for reason, n in ERROR.findall(text)}
        if not named and errors([]):
            raise SystemExit(f"{compiler} cannot build the harness:\n{text}")
        refused |= named or culprit(numbers, text)
    return refused


def build(batch: Batch, name: str, compiler: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    refused = compile_cases(batch, compiler, folder / name)
    (folder / f"{name}.refused").write_text(json.dumps(refused))
    if name == REFERENCE:
        (folder / "cases.json").write_text(json.dumps(batch.cases))


def outcomes(program: Path, cases: Sequence[Case]) -> dict[int, bytes | str]:
    """For each case, the memory that it leaves or why it leaves none."""
    refused = json.loads(program.with_name(program.name + ".refused").read_text())
    found: dict[int, bytes | str] = {int(n): f"does not compile: {why}" for n, why in refused.items()}
    # A fault ruins the process, so those that follow it get a new one.
    while waiting := {n: case.memory() for n, case in enumerate(cases) if n not in found}:
        requests = b"".join(struct.pack("3i", n, cases[n].threads, len(m)) + m for n, m in waiting.items())
        try:
            finished = subprocess.run(
                program, input=requests, capture_output=True, timeout=SECONDS_TO_RUN, check=False
            )
            printed, failure = finished.stdout, finished.stderr.decode()
        except subprocess.TimeoutExpired as expired:
            printed, failure = expired.stdout or b"", "does not end"
        if re.search("NoDevice|Driver|NoKernelImage|StubLibrary", failure):
            raise SystemExit(f"{program} needs a GPU that it was built for: {failure}")
        start = 0
        for n, memory in waiting.items():
            found[n], start = printed[start : start + len(memory)], start + len(memory)
            if start > len(printed):
                found[n] = f"fails: {failure}"
                break
    return found


def compare(folder: Path) -> tuple[int, list[Difference]]:
    """How many cases nvcc's program could run, and where the other programs differ from it."""
    cases = [Case.from_json(fields) for fields in json.loads((folder / "cases.json").read_text())]
    wanted = outcomes(folder / REFERENCE, cases)
    differences = [Difference(REFERENCE, cases[n], why) for n, why in wanted.items() if isinstance(why, str)]
    ran = {n: memory for n, memory in wanted.items() if isinstance(memory, bytes)}
    for name in sorted({file.stem for file in folder.glob("*.refused")} - {REFERENCE}):
        got = outcomes(folder / name, cases)
        for n, theirs in ran.items():
            ours = got[n]
            if isinstance(ours, str):
                differences.append(Difference(name, cases[n], ours))
            elif what := cases[n].difference(ours, theirs):
                differences.append(Difference(name, cases[n], what, ours))
    return len(ran), differences
