"""The programs of tests/cases, and what their first lines say of them.

`// smoke:` gives flags and more sources. `// ptx:` and `// not ptx:` give patterns that the PTX must
and must not have, so that a wrong program shows with no GPU. `// from CUDA:` gives the oldest release
that it is for, and `// nvcc:` says why nvcc refuses it.
"""

import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from toolchains import CASES, CORES, Pair, run

NVCC_SPELLINGS = {"-fgpu-rdc": "-rdc=true", "--offload-arch": "-arch", "-std=gnu": "-std=c"}


class Case(NamedTuple):
    name: str

    @property
    def path(self) -> Path:
        return CASES / f"{self.name}.cu"

    def says(self, key: str) -> list[str]:
        return re.findall(rf"^// {key}: (.*)", self.path.read_text(), re.MULTILINE)

    @property
    def has_patterns(self) -> bool:
        return bool(self.says("ptx") or self.says("not ptx"))

    def suits(self, pair: Pair) -> bool:
        return all(pair.cuda >= oldest for oldest in self.says("from CUDA"))

    def nvcc_arguments(self) -> list[str]:
        line = " ".join(self.says("smoke"))
        for clangs, nvccs in NVCC_SPELLINGS.items():
            line = line.replace(clangs, nvccs)
        words = [str(CASES / word) if word.endswith(".cu") else word for word in line.split()]
        return [*([] if re.search("-arch|-gencode", line) else ["-arch=sm_90"]), *words, str(self.path)]

    def ptx_fault(self, root: Path) -> str | None:
        """What is wrong with the PTX that a toolchain makes of it."""
        with tempfile.TemporaryDirectory() as kept:
            keep = ["-keep", "-keep-dir", kept, "-o", f"{kept}/output"]
            # Only lambdas need the host's pass to come out right.
            goal = "-c" if "--extended-lambda" in self.nvcc_arguments() else "-ptx"
            finished = run(root / "bin/nvcc", goal, *self.nvcc_arguments(), *keep)
            if finished.returncode:
                return f"it does not compile:\n{finished.stderr}"
            ptx = "".join(file.read_text() for file in Path(kept).glob("*.ptx" if goal == "-c" else "output"))
        faults = [f"its PTX lacks {it}" for it in self.says("ptx") if not re.search(it, ptx)]
        faults += [f"its PTX has {it}" for it in self.says("not ptx") if re.search(it, ptx)]
        return "; ".join(faults) or None


def every() -> list[Case]:
    return [Case(path.stem) for path in sorted(CASES.glob("*.cu"))]


def check_nvcc(pair: Pair, cases: list[Case]) -> bool:
    """NVIDIA's nvcc compiles every case, but for those that say why not."""
    nvcc = pair.nvcc()

    def agrees(case: Case) -> bool:
        with tempfile.TemporaryDirectory() as scratch:
            finished = run(nvcc, "-c", "-odir", scratch, *case.nvcc_arguments())
        if bool(finished.returncode) != bool(case.says("nvcc")):
            print(f"nvcc {pair.cuda} {case.name}: {finished.stderr or 'no longer refused'}", flush=True)
            return False
        return True

    with ThreadPoolExecutor(CORES) as pool:
        verdicts = list(pool.map(agrees, [case for case in cases if case.suits(pair)]))
    print(f"nvcc {pair.cuda}: {sum(verdicts)} of {len(verdicts)} cases are taken or refused as they say")
    return all(verdicts)
