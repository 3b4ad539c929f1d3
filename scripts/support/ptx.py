"""Checks the PTX of each case that has patterns for it."""

from concurrent.futures import ThreadPoolExecutor

from cases import Case, every
from pairs import expected_refusals
from toolchains import CORES, Pair


def check(pair: Pair) -> bool:
    root, refusals = pair.root(), expected_refusals(pair)

    def fault(case: Case) -> str | None:
        found = case.ptx_fault(root)
        if case.name in refusals:
            return None if found and refusals[case.name] in found else found or "no longer refused"
        return found

    cases = [case for case in every() if case.has_patterns and case.suits(pair)]
    with ThreadPoolExecutor(CORES) as pool:
        faults = [f"{case.name}: {it}" for case, it in zip(cases, pool.map(fault, cases), strict=True) if it]
    print(f"{pair}: the PTX of {len(cases)} cases has {len(faults)} faults", *faults, sep="\n", flush=True)
    return not faults
