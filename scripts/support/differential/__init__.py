"""Gives generated command lines to NVIDIA's nvcc and to the driver, and compares what they make."""

import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from toolchains import REPO, Pair, output, prefix

from . import generate, options
from .compare import INTENDED, differences, explanation
from .run import CachedCompiler, Compiler

# The tables in options.py are for this nvcc.
PAIR = Pair(22, "12.9")


def check(seed: int, indices: range, jobs: int) -> bool:
    nvcc, driver = CachedCompiler(PAIR.nvcc()), Compiler(PAIR.root() / "bin/nvcc")
    cuobjdump = prefix(["--locked", f"--manifest={REPO}/tests/components.toml"]) / "bin/cuobjdump"
    for compiler in (nvcc, driver):
        compiler.prepare(generate.PREPARE)

    def examine(index: int) -> tuple[str, bool, list[str]]:
        line = generate.line(seed, index)
        wanted = nvcc.run(line)
        return line, wanted.accepted, differences(wanted, driver.run(line), cuobjdump)

    accepted = failed = 0
    seen: Counter[str] = Counter()
    with ThreadPoolExecutor(jobs) as pool:
        for index, (line, is_accepted, found) in zip(indices, pool.map(examine, indices), strict=True):
            rows = {difference: explanation(line, difference) for difference in found}
            seen.update({row.name for row in rows.values() if row})
            unexplained = [difference for difference, row in rows.items() if not row]
            if unexplained:
                print(f"line {index}: {line}", *unexplained, sep="\n    ", flush=True)
            accepted += is_accepted
            failed += bool(unexplained)
    for row in INTENDED:
        print(f"{seen[row.name]:4} lines: {row.name}")
    print(f"{len(indices)} lines, of which nvcc accepts {accepted}; {failed} with unexplained differences")

    documented = re.findall(r"^--([\w-]+)", output(nvcc.nvcc, "--help"), re.MULTILINE)
    page = (REPO / "docs/nvcc.md").read_text()
    gaps = [f"options.py lacks --{name}" for name in documented if name not in options.LONG.values()]
    gaps += [f"docs/nvcc.md lacks: | {row.name} | {row.reason} |" for row in INTENDED if row.name not in page]
    for gap in gaps:
        print(gap)
    return not failed and not gaps
