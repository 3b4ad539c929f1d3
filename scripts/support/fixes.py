"""Shows that each fix is needed: its probe passes with it, and fails without it."""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pairs import replace_table
from toolchains import CASES, CORES, REPO, Pair, all_pairs, cuclang_json

# Without these a probe still compiles, so only a GPU shows the fault.
WRONG_AT_RUN_TIME = {
    "embed-ptx",
    "fast-math",
    "mul24",
    "round-to-zero",
    "scalbln",
    "scoped-atomics",
    "whole-unions",
    "precise-sqrt",
    "redux-operands",
    "std-min",
}
# Later releases need the first only under CMake, and the second's probe a newer driver.
LAST_LLVM = {"fatbinary-options": 21, "embed-ptx": 22}
# The channel has cuRAND for every later one.
LAST_CUDA = {"curand-header": "12.0"}
# These are needed only with packages that tests/matrix.toml does not pick.
OWN_MANIFEST = {
    "deduction-guides": "tests/fixes/old-cccl.toml",
    "placement-delete": "tests/fixes/new-libstdcxx.toml",
}


def outcome(options: list[str], probe: str, on_gpu: bool) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        emit = [] if on_gpu else ["--emit", scratch]
        program = cuclang_json("smoke", *options, *emit, Path(CASES, probe + ".cu"), "--", "-O0")["programs"][
            0
        ]
    return "refused" if "does not compile" in program.get("reason", "") else str(program["outcome"])


def check(on_gpu: bool, write: bool) -> bool:
    """Tries each fix on the last pair, in the matrix's order, that gets it."""
    setups = [pair.options for pair in all_pairs()] + [
        ["--locked", f"--manifest={REPO / file}"] for file in OWN_MANIFEST.values()
    ]
    fixes, applies = {}, dict[str, list[Pair]]()
    for options in setups:
        (verdict,) = cuclang_json("check", *options)
        for fix in verdict["fixes"]:
            applies.setdefault(fix["name"], []).append(Pair(verdict["llvm"], verdict["cuda"]))
            is_suited = verdict["llvm"] <= LAST_LLVM.get(fix["name"], verdict["llvm"])
            is_suited &= verdict["cuda"] <= LAST_CUDA.get(fix["name"], verdict["cuda"])
            if is_suited and Path(options[1]).name == Path(OWN_MANIFEST.get(fix["name"], "matrix.toml")).name:
                fixes[fix["name"]] = (fix, options)

    def is_needed(name: str) -> bool:
        fix, options = fixes[name]
        mended, bare = (
            outcome(options + extra, fix["probe"], on_gpu) for extra in ([], [f"--without-fix={name}"])
        )
        print(
            f"{name}: {fix['probe']} is {mended} with it and {bare} without ({options[-1].split('=')[1]})",
            flush=True,
        )
        if name.startswith("refuse-"):
            return mended == "refused" and bare != "refused"
        return mended in ("passed", "compiled") and bare in ("refused", "failed")

    with ThreadPoolExecutor(CORES) as pool:
        needed = list(
            pool.map(is_needed, [name for name in fixes if on_gpu or name not in WRONG_AT_RUN_TIME])
        )
    if write:
        rows = [
            [
                f"`{name}`",
                span([str(p.llvm) for p in applies[name]]),
                span([p.cuda for p in applies[name]]),
                plain(fix["reason"]),
                f"`{fix['probe']}`",
            ]
            for name, (fix, _) in sorted(fixes.items())
        ]
        replace_table("fixes", ["Fix", "LLVM", "CUDA", "Without it", "Probe"], rows)
    return all(needed)


def span(versions: list[str]) -> str:
    return " to ".join(sorted({min(versions), max(versions)}))


def plain(text: str) -> str:
    return "".join("\\" + character if character in "_*<" else character for character in text)
