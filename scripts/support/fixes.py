"""Shows that each fix is needed: its probe passes with it, and fails without it."""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cases import Case
from pairs import replace_table
from toolchains import CORES, DEFAULT_CUDA, REPO, Pair, all_pairs, cuclang_json, prefix

# Each has a test of its own. Later releases need the first only under CMake, and PTX shows neither of the others.
WITHOUT_PROBE = {"fatbinary-options", "host-overflow", "lazy-textures"}
# A broader fix hides these faults from their probes too, so it is left out of both runs.
HIDDEN_BY = {
    "asm-percent": "source-repairs",
    "barrier-asm": "source-repairs",
    "lenient-flags": "source-repairs",
    "rotate-64": "wide-shifts",
    "unset-arguments": "unset-variables",
}
# The channel has cuRAND for every later one.
LAST_CUDA = {"curand-header": "12.0"}
# These are needed only with packages or settings that tests/matrix.toml does not pick.
OWN_MANIFEST = {
    "refuse-managed": "tests/fixes/clang-dialect.toml",
    "deduction-guides": "tests/fixes/old-cccl.toml",
    "placement-delete": "tests/fixes/new-libstdcxx.toml",
}


def outcome(options: list[str], probe: Case) -> str:
    if probe.has_patterns:
        fault = probe.ptx_fault(prefix(options))
        return "right" if not fault else "refused" if "does not compile" in fault else "wrong"
    with tempfile.TemporaryDirectory() as scratch:
        (program,) = cuclang_json("smoke", *options, "--emit", scratch, probe.path, "--", "-O0")["programs"]
    return "refused" if "reason" in program else "right"


def check(cases: list[Case], only_ptx: bool, write: bool) -> bool:
    """Tries each fix on the last pair, in the matrix's order, that gets it."""
    setups = [pair.options for pair in all_pairs()] + [
        ["--locked", f"--manifest={REPO / file}"] for file in OWN_MANIFEST.values()
    ]
    fixes, applies = {}, dict[str, list[Pair]]()
    for options in setups:
        (verdict,) = cuclang_json("check", *options)
        for fix in verdict["fixes"]:
            applies.setdefault(fix["name"], []).append(Pair(verdict["llvm"], verdict["cuda"]))
            last = DEFAULT_CUDA if Case(fix["probe"]).has_patterns else verdict["cuda"]
            is_suited = verdict["cuda"] <= LAST_CUDA.get(fix["name"], last)
            if is_suited and Path(options[1]).name == Path(OWN_MANIFEST.get(fix["name"], "matrix.toml")).name:
                fixes[fix["name"]] = (fix, options)

    def is_needed(name: str) -> bool:
        fix, options = fixes[name]
        options = [f"--without-fix={HIDDEN_BY[name]}", *options] if name in HIDDEN_BY else options
        fixed, bare = (
            outcome(options + extra, Case(fix["probe"])) for extra in ([], [f"--without-fix={name}"])
        )
        print(
            f"{name}: {fix['probe']} is {fixed} with it and {bare} without ({options[-1].split('=')[1]})",
            flush=True,
        )
        return fixed == "refused" if name.startswith("refuse-") else fixed == "right" != bare

    probes = {case.name for case in cases if case.has_patterns or not only_ptx}
    chosen = [name for name, (fix, _) in fixes.items() if fix["probe"] in probes]
    with ThreadPoolExecutor(CORES) as pool:
        needed = list(pool.map(is_needed, [name for name in chosen if name not in WITHOUT_PROBE]))
    if write:
        rows = [
            [
                f"`{name}`",
                span([str(p.llvm) for p in applies[name]]),
                span([p.cuda for p in applies[name]]),
                plain(fix["reason"]),
                f"`{fix['probe']}`",
                fix["report"] or "",
            ]
            for name, (fix, _) in sorted(fixes.items())
        ]
        replace_table("fixes", ["Fix", "LLVM", "CUDA", "Without it", "Probe", "Upstream"], rows)
    return all(needed)


def span(versions: list[str]) -> str:
    return " to ".join(sorted({min(versions), max(versions)}))


def plain(text: str) -> str:
    return "".join("\\" + character if character in "_*<" else character for character in text)
