"""Compares PTX where results show too little: the scope and order of atomics and fences, textures and so on."""

import re
from collections.abc import Iterator
from pathlib import Path

from hunt.cases import Case
from hunt.declared import HEADERS, Function
from hunt.programs import REFERENCE, Batch, Difference, compile_cases

FUNCTIONS = re.compile(
    r"atomic|tex|surf|clock64|__(threadfence|sync|barrier|cluster|nanosleep|prof_trigger|brkpt|trap|pm\d|ld|st"
    r"|cvta|is[A-Z])"
)
INSTRUCTION = re.compile(
    r"\b(?:atom|red|fence|membar|bar|barrier|tex|tld4|suld|sust|nanosleep|pmevent|brkpt|trap|mapa|getctarank"
    r"|call|isspacep|cvta(?!\S*global)"
    r"|(?:ld|st)(?=\S*\.(?:volatile|relaxed|acquire|release|nc|ca|cg|cs|cv|lu|wb|wt)\b))\b[\w.:]*"
    r"|%(?:n?cluster\w*|is_explicit_cluster|clock64|pm\d)\b[.xyz]*"
)
# So that no compiler knows which kind of memory it is.
FORGET = 'asm volatile("mov.b64 %0, %0;" : "+l"(memory))'
# Spellings that make no difference, and the one that stands for them.
SAME = {
    r"\.(global|relaxed|gpu)\b": "",
    r"^((?:ld|st)\..*|atom.*\.add)\.[bsuf](\d+)$": r"\1.\2",
}


def calls(function: Function) -> Iterator[Case]:
    """Arguments come from memory, so that nothing is known of them."""
    is_template = any(re.search(r"\bT\b", kind) for kind in function.parameters)
    choices = ("float4", "int", "uchar2") if function.name.startswith(("tex", "surf")) else ("int4",)
    for choice in choices if is_template else ("",):
        kinds = tuple(re.sub(r"\bT\b", choice, kind) for kind in function.parameters)
        arguments = ", ".join(
            constant(function, kind, at) or f"(({kind}*)memory)[{64 * at}]" for at, kind in enumerate(kinds)
        )
        call = f"{function.name}({arguments})"
        body = call if function.result == "void" else f"*(decltype({call})*)memory = {call}"
        name = str(function._replace(parameters=kinds))
        yield Case(name, f"__global__ void kernel(char* memory) {{ {FORGET}; {body}; }}", (), 0)


def constant(function: Function, kind: str, position: int) -> str | None:
    if kind == "cudaSurfaceBoundaryMode":
        return "cudaBoundaryModeClamp"
    is_component = function.name == "tex2Dgather" and kind == "int"
    return "2" if is_component or (function.name, position) == ("__prof_trigger", 0) else None


def batch(functions: list[Function]) -> Batch:
    # The forms of a texture or surface function that return a value call those that store it.
    chosen = [f for f in functions if FUNCTIONS.match(f.name) and f.result != "T"]
    return Batch([case for function in chosen for case in calls(function)], HEADERS, [])


def instructions(batch: Batch, compiler: Path, ptx: Path) -> dict[int, str]:
    found = {n: f"does not compile: {why}" for n, why in compile_cases(batch, compiler, ptx, "-ptx").items()}
    for number, body in re.findall(r"(?s)\.entry _ZN\d+case(\d+)6kernel(.*?)(?=\.entry|\Z)", ptx.read_text()):
        words = INSTRUCTION.findall(re.sub(r"//.*", "", body))
        for pattern, usual in SAME.items():
            words = [re.sub(pattern, usual, word) for word in words]
        found[int(number)] = " ".join(words)
    return found


def compare(batch: Batch, compilers: dict[str, Path], folder: Path) -> tuple[int, list[Difference]]:
    found = {
        name: instructions(batch, compiler, folder / f"{name}.ptx") for name, compiler in compilers.items()
    }
    wanted = found.pop(REFERENCE)
    refused = {n for n, text in wanted.items() if text.startswith("does not compile")}
    return len(wanted) - len(refused), [Difference(REFERENCE, batch.cases[n], wanted[n]) for n in refused] + [
        Difference(name, batch.cases[n], f"{got[n] or 'nothing'}, where nvcc has {wanted[n] or 'nothing'}")
        for name, got in found.items()
        for n in wanted
        if n not in refused and got[n] != wanted[n]
    ]
