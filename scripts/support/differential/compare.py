"""Finds the differences between two outcomes, and knows which are intended."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .observe import Facts, observe
from .run import Outcome


class Intended(NamedTuple):
    name: str
    """As docs/nvcc.md has it."""
    reason: str
    difference: str
    """A pattern for the text of the difference."""
    line: str = ""
    """A pattern for the lines on which it may occur."""


INTENDED = [
    Intended(
        "Refused options",
        "An option whose effect clang cannot give is refused by name, with the reason.",
        r"^only nvcc accepts it: .* --\S+ is not supported: ",
    ),
    Intended(
        "Lines that nvcc rejects",
        "Where such a line has one meaning, the driver takes it. sccache relies on that for -MD with -E.",
        r"^only the driver accepts it: .*(lto|is not supported when '-E'|for option 'std'|jump-table|"
        r"'keyword=value'|dependency-file|-cubin|link-time-opt|cuda_runtime.h|Permission denied)",
    ),
    Intended(
        "Architectures that clang lacks",
        "The family architectures, such as sm_100f, need LLVM 23.",
        r"^only nvcc accepts it: .*unsupported CUDA gpu architecture: sm_\d+f",
    ),
    Intended(
        "No `-arch`",
        "The manifest's architectures replace nvcc's default.",
        r"image \S+ #\d: nvcc \w+, |__CUDA_ARCH(_LIST)?__:|: target:|: rule .*(device|recent)\.h|#\d: (kernels|macros of)",
        line=r"^(?!.*(arch|architecture)[ =])",
    ),
    Intended(
        "`__NVCC__`",
        "C does not get it, or sccache would replay the steps of NVIDIA's nvcc.",
        r"__NVCC__: nvcc `1`, driver absent",
    ),
    Intended(
        "Code-generation macros",
        "nvcc preprocesses device code with the host's options; clang's device passes describe the device.",
        r"(image .*|ptx|cubin|preprocessed): macros of .: __(OPTIMIZE|PIE|FAST_MATH|AVX2)__:|__SSP_STRONG__",
    ),
    Intended(
        "Device functions",
        "Clang gives a `__device__` function no host symbol; nvcc's is a stub that exits.",
        r"symbols: function_.: nvcc `.*`, driver absent",
    ),
    Intended(
        "`-dlto`",
        "Clang cannot write NVIDIA's intermediate code, so a relocatable cubin takes its place.",
        r"image \S+\.cubin #\d: nvcc absent, driver present",
        line=r"lto|link-time",
    ),
    Intended(
        "`-E`",
        "The other passes follow the first, so that a compiler cache sees every change.",
        r"preprocessed: passes: nvcc `\d`",
    ),
    Intended(
        "Dependency files",
        "A space in the target is escaped, and a file that -ptx or -cubin passes over gets no rule.",
        r"dependencies: rule a\\? result|rules.d: nvcc present, driver absent",
        line=r"a result|c\.cpp.* --?(ptx|cubin)|-(ptx|cubin) .*c\.cpp",
    ),
    Intended(
        "`-dlink` of a source",
        "It is always compiled as relocatable code, even with -rdc=false.",
        r"a_dlink.o: image .*: nvcc absent, driver present",
        line=r"(rdc|device-code)[ =]false",
    ),
    Intended(
        "`-keep`",
        "The steps differ, and so do the files between them.",
        r"^(?!a\.o:)[^:]+: nvcc \w+, driver \w+$",
        line=r"-(keep|save-temps)( |'|$)",
    ),
]


def walk(wanted: Facts | str | None, got: Facts | str | None, path: str) -> Iterator[str]:
    def show(value: Facts | str | None) -> str:
        return "absent" if value is None else "present" if isinstance(value, dict) else f"`{value}`"

    if isinstance(wanted, dict) and isinstance(got, dict):
        for key in wanted | got:
            yield from walk(wanted.get(key), got.get(key), f"{path}{key}: ")
    elif wanted != got:
        yield f"{path}nvcc {show(wanted)}, driver {show(got)}"


def complaint(outcome: Outcome) -> str:
    errors = re.findall(r".*(?:error|fatal).*", outcome.stderr)
    return " ".join((errors[0] if errors else outcome.stderr).split())


def differences(nvcc: Outcome, driver: Outcome, cuobjdump: Path) -> list[str]:
    match nvcc.accepted, driver.accepted:
        case True, True:
            return list(walk(observe(nvcc, cuobjdump), observe(driver, cuobjdump), ""))
        case True, False:
            return [f"only nvcc accepts it: {complaint(driver)}"]
        case False, True:
            return [f"only the driver accepts it: {complaint(nvcc)}"]
    return []


def explanation(line: str, difference: str) -> Intended | None:
    fitting = (row for row in INTENDED if re.search(row.line, line) and re.search(row.difference, difference))
    return next(fitting, None)
