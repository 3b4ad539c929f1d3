"""Reduces what a line left to the facts that the two compilers should share."""

import re
import tempfile
from os.path import normpath
from pathlib import Path

from toolchains import run

from .run import Outcome, read_folder

Facts = dict[str, "Facts | str"]

ELF_FOR_CUDA = (190).to_bytes(2, "little")
FATBIN = (0xBA55ED50).to_bytes(4, "little")
# nvlink may drop a kernel that nothing launches.
LAUNCHED = r"\w*?probe_((?:kernel|template|static)_[a-d])"
STRING = r'"((?:[^"\\\n]|\\.)*)"'


def words(found: list[str]) -> str:
    return " ".join(sorted(set(found)))


def text_of(data: bytes) -> str:
    return data.decode("latin-1")


def records(text: str) -> list[dict[str, str]]:
    """The macros in each string that probe/unit.h made."""
    found = re.findall(r"<<(UNIT=[ -~]*?);>>", text)
    return [dict(pair.split("=", 1) for pair in record.split(";")) for record in found]


def by_source(found: list[dict[str, str]]) -> Facts:
    """The first record of each source, less the macros that were not defined."""
    return {
        f"macros of {record['UNIT']}": {name: value for name, value in record.items() if value != name}
        for record in reversed(found)
    }


def cubin(data: bytes) -> Facts:
    kernels = re.findall(rf"\.nv\.constant0\.{LAUNCHED}", text_of(data))
    return by_source(records(text_of(data))) | {"kernels": words(kernels)}


def ptx(text: str) -> Facts:
    arrays = re.findall(r"probe_variable_\w+\[\d+\] = \{(.*?)\}", text, re.DOTALL)
    strings = "".join(chr(int(byte)) for array in arrays for byte in array.split(","))
    # Line tables make clang, but not nvcc, write `debug` after the target.
    return by_source(records(strings)) | {
        "target": words(re.findall(r"^\.target (\w+)", text, re.MULTILINE)),
        "kernels": words(re.findall(rf"\.entry {LAUNCHED}", text)),
        "arithmetic": words(re.findall(r"\b(?:div|sqrt|fma)\.[\w.]*f32", text)),
        "line numbers": str(bool(re.search(r"^\s*\.loc\s", text, re.MULTILINE))),
        "debug information": str(
            "probe_kernel" in text and bool(re.search(r"\.debug_info\s*\{\s*\.b", text))
        ),
    }


def images(file: Path, cuobjdump: Path) -> Facts:
    with tempfile.TemporaryDirectory() as scratch:
        run("env", "-C", scratch, cuobjdump, "-all", "-xelf", "all", "-xptx", "all", file)
        extracted = read_folder(Path(scratch))
    found: dict[str, list[Facts]] = {}
    for name, data in extracted.items():
        facts = ptx(text_of(data)) if name.endswith(".ptx") else cubin(data)
        # Which empty images a file holds is of no consequence.
        if facts["kernels"]:
            found.setdefault(name[name.rindex("sm_") :], []).append(facts)
    return {
        f"image {name} #{number}": facts
        for name, several in found.items()
        for number, facts in enumerate(sorted(several, key=lambda facts: str(facts["kernels"])), 1)
    }


def symbols(file: Path) -> Facts:
    """The probe's own symbols that other objects can name, and the runtime's that it needs."""
    listing = run("readelf", "--wide", "--file-header", "--dynamic", "--syms", file).stdout
    is_linked = "Type:                              REL" not in listing
    facts: Facts = {"needs": words(re.findall(r"NEEDED.*\[(libcuda.*)\]", listing))}
    for binding, visibility, section, name in re.findall(r"(GLOBAL|WEAK) +(\w+) +(\w+) (\w+)", listing):
        own = re.search(r"probe_([a-z]+_[a-d])", name)
        if section == "UND" and re.match("cuda(StreamSynchronize|LaunchKernel)", name):
            facts[name] = "undefined"
        # nvcc has a helper beside each kernel, and linkers differ in what they make of hidden symbols.
        elif own and "__device_stub__Z" not in name and not (is_linked and visibility == "HIDDEN"):
            facts[own[1]] = "undefined" if section == "UND" else f"{binding} {visibility}"
            if "__device_stub__" in name:
                facts["kernel prefix"] = "__device_stub__"
    return facts


def preprocessed(text: str) -> Facts:
    text = re.sub(r"^#.*", "", text, flags=re.MULTILINE)
    initialisers = re.findall(rf"probe_record_\w+\s*\[\] =((?:\s*{STRING})+)", text)
    joined = "".join(part for strings, _ in initialisers for part in re.findall(STRING, strings))
    found = records(re.sub(r"\\(.)", r"\1", joined))
    return by_source(found) | {"passes": str(len(found))}


def rules(text: str) -> Facts:
    """Each target with its prerequisites, of those that are in the probe's folder."""
    facts: Facts = {}
    for rule in text.replace("\\\n", " ").splitlines():
        target, _, rest = rule.partition(":")
        if target.strip() and not target.startswith("/"):
            own = [normpath(name) for name in rest.split() if not name.startswith("/")]
            facts[f"rule {normpath(target.strip())}"] = words(own)
    return facts


def contents(data: bytes, cuobjdump: Path) -> Facts:
    text = text_of(data)
    if data.startswith(b"\x7fELF") and data[18:20] == ELF_FOR_CUDA:
        return {"cubin": cubin(data)}
    if data.startswith((b"\x7fELF", b"!<arch>", FATBIN)):
        with tempfile.NamedTemporaryFile() as copy:
            file = Path(copy.name)
            file.write_bytes(data)
            facts = images(file, cuobjdump)
            if data.startswith(FATBIN):
                return {"fatbin": facts}
            host = [record for record in records(text) if record["__CUDA_ARCH__"] == "__CUDA_ARCH__"]
            return facts | {"host": by_source(host), "symbols": symbols(file)}
    if re.search(r"^\.target ", text, re.MULTILINE):
        return {"ptx": ptx(text)}
    if "probe_record_" in text:
        return {"preprocessed": preprocessed(text)}
    if "unit.h" in text:
        return {"dependencies": rules(text)}
    return {"text": text if text.startswith("ran") else "some"} if text else {}


def observe(outcome: Outcome, cuobjdump: Path) -> Facts:
    files = outcome.written | {"standard output": outcome.stdout}
    return {name: contents(data, cuobjdump) for name, data in files.items()}
