"""Cases that call each device function: on values from memory, and on constants that compilers fold."""

import re
from collections.abc import Iterator

from hunt.cases import Case
from hunt.columns import EDGES, Column
from hunt.declared import HEADERS, SCALARS, Function, bare, column
from hunt.programs import Batch

THREADS = 1024
ENUMS = {"cudaRoundMode": 4, "__nv_saturation_t": 2} | {f"__nv_fp{n}_interpretation_t": 2 for n in (4, 6, 8)}
# Their effect is no function of their arguments. instructions.py looks at these.
NO_VALUE = re.compile(r"^(clock|__(nanosleep|prof_trigger|barrier|brkpt|trap|pm\d))")
# Arguments for which most values are undefined or take too long, by function and position.
FIXED = {
    (r".*_sync|__syncwarp", 0): "~0u",
    (r"__shfl.*", 2): "id() / 32 + id() % 3 * 5",
    (r"__shfl.*", 3): "32 >> id() / 32 % 6",
    (r"__fns", 1): "id() % 32",
    (r"__fns", 2): "id() % 9 - 4",
    (r"[jy]nf?", 0): "id() % 7",
    (r"r?normf?", 0): "1",
    (r"nanf?", 0): '""',
}


def fixed(function: Function, position: int) -> str | None:
    if (kind := function.parameters[position]) in ENUMS:
        # Each position has its own period, so that all combinations occur.
        return f"({kind})(id() / {5**position} % {ENUMS[kind]})"
    matches = (
        text for (name, at), text in FIXED.items() if at == position and re.fullmatch(name, function.name)
    )
    return next(matches, None)


def on_memory(function: Function) -> Case | None:
    """Arguments are passed in place, so what is written through a pointer is compared too."""
    columns: list[Column] = []

    def cell(kind: str) -> str | None:
        if (found := column(kind)) is None:
            return None
        before = sum(earlier.size for earlier in columns)
        columns.append(found)
        return f"{'&' * ('*' in kind)}cell<{bare(kind)}>(memory, {before})"

    arguments = [fixed(function, at) or cell(kind) for at, kind in enumerate(function.parameters)]
    result = "(void)" if function.result == "void" else cell(function.result)
    if result is None or None in arguments or not columns or NO_VALUE.match(function.name):
        return None
    call = f"{function.name}({', '.join(map(str, arguments))})"
    body = call if function.result == "void" else f"{result} = {call}"
    return Case(str(function), f"__global__ void kernel(char* memory) {{ {body}; }}", tuple(columns), THREADS)


def on_constants(function: Function) -> Case | None:
    kinds = (function.result, *function.parameters)
    columns = [found for kind in kinds if (found := column(kind)) and kind.split()[-1] in SCALARS]
    if len(columns) < len(kinds) or len(kinds) == 1 or re.search("sync|fns|^[jy]n", function.name):
        return None
    # Each call of a math function is much code.
    rows = range(0, EDGES, 1 if function.name.startswith("__") else 3)

    def call(row: int) -> str:
        arguments = (
            f"from_bits<{kind}>({columns[at].lane.edges()[(row * (6 * at - 5) + at - 1) % EDGES]:#x}ull)"
            for at, kind in enumerate(function.parameters, start=1)
        )
        return f"  (({function.result}*)memory)[{row}] = {function.name}({', '.join(arguments)});\n"

    source = f"__global__ void kernel(char* memory) {{\n{''.join(map(call, rows))}}}"
    return Case(str(function), source, (columns[0],), threads=64)


def in_mode(case: Case, mode: str) -> Case:
    """Without fusion every result must be exact, and so must those of intrinsics in any mode."""
    # Each compiler chooses what to fuse in a math function, and which of its approximate steps to fold.
    is_loose = mode != "unfused" and not case.name.startswith("__")
    # nvcc folds these two exactly, though the GPU flushes.
    flushes = mode == "fast-math" or (mode == "constants" and case.name.startswith(("__sinf", "__tanf")))
    return case._replace(name=f"{case.name}, {mode}", tolerance=2 * is_loose, subnormals_are_zero=flushes)


def batches(functions: list[Function]) -> Iterator[tuple[str, Batch]]:
    # In a complex product, the choice of what to fuse decides what cancels and what overflows.
    fusable = [function for function in functions if not function.name.startswith("cuCmul")]
    for mode, made, flags in (
        ("unfused", map(on_memory, functions), ["-fmad=false"]),
        ("default", map(on_memory, fusable), []),
        ("fast-math", map(on_memory, fusable), ["--use_fast_math"]),
        ("constants", map(on_constants, functions), ["-fmad=false"]),
    ):
        # The small-float conversions assert that they get a rounding mode which they have.
        yield mode, Batch([in_mode(case, mode) for case in made if case], HEADERS, ["-DNDEBUG", *flags])
