"""nvcc has faults too. A CPU's result tells whose a difference in a generated kernel is."""

import os
import tempfile
from pathlib import Path

from hunt.kernels import PRELUDE
from hunt.programs import REFERENCE, Batch, Difference, build, outcomes

FLAGS = ["-xc++", "-ffp-contract=off", "-fno-strict-aliasing", f"-include{Path(__file__).with_name('cpu.h')}"]


def arbitrate(differences: list[Difference]) -> list[Difference]:
    """Where cuclang's program agrees with the CPU, the difference becomes nvcc's."""
    cases = list({each.case for each in differences if each.memory})
    if not cases:
        return differences
    with tempfile.TemporaryDirectory() as folder:
        build(Batch(cases, PRELUDE, FLAGS), "cpu", Path(os.environ.get("CXX", "c++")), Path(folder))
        right = outcomes(Path(folder, "cpu"), cases)
    return [
        Difference(REFERENCE, each.case, f"is wrong: {each.compiler} agrees with the CPU")
        if each.memory and each.memory == right[cases.index(each.case)]
        else each
        for each in differences
    ]
