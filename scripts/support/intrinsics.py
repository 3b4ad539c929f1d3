"""Calls every scalar device function that nvcc declares, and compares clang's results on a GPU."""

import math
import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from toolchains import Pair, output, run

SCALAR = r"(?:(?:un)?signed|char|short|int|long|float|double|bool| )+"
ATTRIBUTE = re.compile(r"__attribute__\s*\(\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)\)")
DECLARATION = re.compile(rf"@device\s+({SCALAR}|void)\s+(\w+)\s*\(([^()]+)\)")
# Implementation details, functions whose result is no function of their arguments, and stores
# and loads, which tests/cases/cache_hint_family.cu covers.
LEFT_OUT = re.compile(
    r"_impl$|^__nv|^__internal|Atomic|^__(ldg|ld\w\w|st\w\w)$|^__(nanosleep|prof_trigger|barrier|bar_|syncwarp|fns|signbit|isinf|isnan|finite)|^__(shfl|ballot|any|all)(_up|_down|_xor)?$|^(any|all|ballot)$"
)


class Function(NamedTuple):
    result: str
    name: str
    parameters: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.name}({', '.join(self.parameters)})"

    def kernel(self, number: int) -> str:
        lines, arguments, kept = [], [], list[str]()
        for position, kind in enumerate(self.parameters):
            if "*" in kind:
                lines.append(
                    f"auto p{position} = cell<{kind.replace('const', '').replace('*', '')}>(cells, {position});"
                )
                arguments.append(f"p{position}")
                kept.append(f"keep(results, {len(kept) + 1}, *p{position});")
            else:
                arguments.append(self.fixed(position) or f"argument<{kind}>({position})")
        call = f"{self.name}({', '.join(arguments)})"
        lines.append(f"{call};" if self.result == "void" else f"keep<{self.result}>(results, 0, {call});")
        return f"__global__ void k{number}(Result* results, Cell* cells) {{ {' '.join(lines + kept)} }}"

    def fixed(self, position: int) -> str | None:
        """Arguments for which most values are undefined or take too long."""
        if self.name.endswith("_sync") and position == 0:
            return "~0u"
        if self.name.startswith("__shfl"):
            return {2: "threadIdx.x % 7", 3: "16"}.get(position)
        if re.fullmatch(r"l*abs", self.name):
            return f"argument<{self.parameters[0]}>(0) / 2"
        if re.fullmatch(r"[jy]nf?", self.name) and position == 0:
            return "threadIdx.x % 5"
        return None


def declared(nvcc: Path, scratch: Path) -> list[Function]:
    (scratch / "empty.cu").touch()
    text = re.sub(r"(?m)^#.*", "", output(nvcc, "-arch=sm_90", "-E", scratch / "empty.cu"))
    text = ATTRIBUTE.sub("", text.replace("__attribute__((device))", "@device"))
    text = re.sub(r"\b(extern|static|inline|__inline__|constexpr)\b", "", " ".join(text.split()))
    functions = {}
    for result, name, parameters in DECLARATION.findall(text):
        kinds = [
            re.fullmatch(rf"((?:const )?{SCALAR}\b ?\*?) ?(?:const )?\w*(?: ?=.*)?", p.strip())
            for p in parameters.split(",")
        ]
        kinds_only = tuple(" ".join(kind[1].split()) for kind in kinds if kind)
        is_plain = (
            all(kinds)
            and not re.search(r"long double|char ?\*", result + parameters)
            and not re.match(r"r?normf?$", name)
        )
        if is_plain and not LEFT_OUT.search(name):
            function = Function(" ".join(result.split()), name, kinds_only)
            functions[str(function)] = function
    return list(functions.values())


def agree(ours: str, theirs: str, loosely: bool) -> bool:
    (our_bits, our_number), (their_bits, their_number) = ours.split(), theirs.split()
    a, b = float(our_number), float(their_number)
    close = math.isclose(a, b, rel_tol=1e-5, abs_tol=1e-6) if loosely else a == b
    return our_bits == their_bits and (close or (math.isnan(a) and math.isnan(b)))


def build(pair: Pair, folder: Path) -> bool:
    """Writes one program by each compiler, named after it."""
    nvcc, source = pair.nvcc(), folder / "all.cu"
    functions = list(enumerate(declared(nvcc, folder)))
    kernels = "\n".join(function.kernel(number) for number, function in functions)
    reports = "\n".join(f'report("{function}", k{number});' for number, function in functions)
    harness = Path(__file__).with_suffix(".cu").read_text()
    source.write_text(f"{harness}\n{kernels}\nint main() {{\n{reports}\n}}\n")
    output(nvcc, "-arch=sm_90", "-std=c++17", "-w", source, "-o", folder / "nvcc")
    clang = run(pair.root() / "bin/clang++", "-O2", "-w", "-ferror-limit=0", source, "-o", folder / "clang")
    print(clang.stderr, end="")
    return clang.returncode == 0


def compare(pair: Pair, folder: Path) -> bool:
    ours, theirs = (
        [line.split("\t") for line in output(folder / name).splitlines()] for name in ("clang", "nvcc")
    )
    differing = 0
    for (name, status, *got), (_, nvcc_status, *wanted) in zip(ours, theirs, strict=True):
        # The compilers fuse multiplications and additions differently inside math functions.
        loosely = not re.match(r"(\w+_r[nzud]|sqrtf?)\(", name)
        wrong = [(a, b) for a, b in zip(got, wanted, strict=True) if not agree(a, b, loosely)]
        if wrong or (status, nvcc_status) != ("0", "0"):
            differing += 1
            print(
                f"{pair} {name}: statuses {status} and {nvcc_status}, {len(wrong)} results differ, such as {wrong[:2]}"
            )
    print(f"{pair}: {len(ours)} functions, {differing} differ from nvcc", flush=True)
    return differing == 0


def check(pair: Pair, on_gpu: bool) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        return build(pair, Path(folder)) and (not on_gpu or compare(pair, Path(folder)))
