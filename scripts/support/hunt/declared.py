"""The device functions that a toolkit declares, as its own nvcc sees them."""

import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from toolchains import output

from hunt.columns import Column, Lane

HEADERS = """\
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#if __has_include(<cuda_fp4.h>)
#include <cuda_fp4.h>
#endif
"""
ATTRIBUTE = re.compile(r"__attribute__\s*\(\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)\)")
DECLARATION = re.compile(r"@ ?([\w *&:<>]*?) ?\b(\w+|operator ?[^\w (]+) ?\(([^()]*)\)")
NOISE = re.compile(r'\b(extern|static|inline|__inline__|constexpr|enum|__restrict__)\b|"C"')
# The toolkit's helpers, its device runtime, and members of classes.
UNDOCUMENTED = re.compile(
    r"_impl$|internal|_helper$|_simpl_|^__cmath|^__assert|^__nvvm|^__nv_(?!cvt_|bswap)|^__\w+Atomic"
    r"|^_*cuda|^operator=?$|^__(finite|isinf|isnan|signbit)|^__(any|all|ballot)$|^(any|all|ballot|sizeof)$"
)
HALF, BFLOAT, FLOAT, DOUBLE = Lane(16, 5), Lane(16, 8), Lane(32, 8), Lane(64, 11)
SCALARS = {
    "bool": Lane(1),
    "char": Lane(8),
    "short": Lane(16),
    "int": Lane(32),
    "unsigned": Lane(32),
    "long": Lane(64),
    "longlong": Lane(64),
    "float": FLOAT,
    "double": DOUBLE,
}
NAMED = {
    r"__half(_raw)?": Column(HALF),
    r"__half2(_raw)?": Column(HALF, 2),
    r"__nv_bfloat16(_raw)?": Column(BFLOAT),
    r"__nv_bfloat162(_raw)?": Column(BFLOAT, 2),
    r"__nv_fp(\d|4x2)_storage_t": Column(Lane(8)),
    r"__nv_fp[68]x2_storage_t": Column(Lane(16)),
    r"cu(Float)?Complex": Column(FLOAT, 2),
    r"cuDoubleComplex": Column(DOUBLE, 2),
}


class Function(NamedTuple):
    result: str
    name: str
    parameters: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.name}({', '.join(self.parameters)})"


def bare(kind: str) -> str:
    return " ".join(re.sub(r"\bconst\b|[*&]", " ", kind).split())


def column(kind: str) -> Column | None:
    """How a number or a vector of them lies in memory."""
    kind = bare(kind)
    for pattern, named in NAMED.items():
        if re.fullmatch(pattern, kind):
            return named
    vector = re.fullmatch(
        rf"(?:(?:un)?signed |u(?!ns))?({'|'.join(SCALARS)})(?: long)?(?: int)?([1-4]?)", kind
    )
    return Column(SCALARS[vector[1]], int(vector[2] or 1)) if vector else None


def parameter_type(parameter: str) -> str:
    words = parameter.split("=")[0].replace("*", " * ").replace("&", " & ").split()
    is_named = len(words) > 1 and words[-1] not in (*SCALARS, "*", "&")
    kind = " ".join(words[:-1] if is_named else words).removesuffix(" const")
    return kind if kind[-1] in "*&" else bare(kind)


def declared(nvcc: Path, arch: str) -> list[Function]:
    with tempfile.NamedTemporaryFile("w", suffix=".cu") as source:
        print(HEADERS, file=source, flush=True)
        text = re.sub(r"(?m)^#.*", "", output(nvcc, f"-arch={arch}", "-std=c++17", "-E", source.name))
    text = NOISE.sub("", ATTRIBUTE.sub("", text.replace("__attribute__((device))", "@")))
    functions = {}
    for result, name, listed in DECLARATION.findall(" ".join(text.split())):
        parameters = tuple(parameter_type(p) for p in listed.split(",") if p.strip() not in ("", "void"))
        is_member = not result or "operator" in result or result.endswith("::")
        if not is_member and not UNDOCUMENTED.search(name):
            # Templates spell void as a trait that checks their argument.
            function = Function("void" if "_trait<" in result else result, name, parameters)
            # One type has many spellings.
            spelling = re.sub(r"(?<=short|..ong|igned) int\b", "", str(function))
            functions[spelling] = function
    return list(functions.values())
