"""Shrinks a generated kernel for as long as two compilers differ on it."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate

from hunt.cases import Case


def indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def deletions(lines: list[str]) -> Iterator[frozenset[int]]:
    """Each statement, with all that it encloses."""
    open_blocks: list[int] = []
    for number, line in enumerate(lines):
        if not indent(line) or line.strip() == "} else {":
            continue
        if line.endswith("{"):
            open_blocks.append(number)
        else:
            yield frozenset(range(open_blocks.pop() if line.strip() == "}" else number, number + 1))


def without_unused(source: str) -> str:
    """Drops the helpers and variables that nothing mentions any more."""
    definition = r"(?m)^(?:__device__ .* (f\d)\(.*\{\n(?:.*\n)*?return r;\n\}|\w+ (v\d) = .*)\n"
    for match in re.finditer(definition, source):
        if not re.search(rf"\b{match[1] or match[2]}\b", rest := source.replace(match[0], "")):
            return without_unused(rest)
    return source


def reduce(case: Case, differing: Callable[[Sequence[Case]], set[Case]]) -> Case:
    """Many candidates go into one program, since building and starting it is most of the cost."""
    while True:
        lines = case.source.splitlines()

        def survivors(cuts: list[frozenset[int]], lines: list[str] = lines, case: Case = case) -> dict[frozenset[int], Case]:
            kept = {cut: "\n".join(line for n, line in enumerate(lines) if n not in cut) for cut in cuts}
            candidates = {cut: case._replace(source=without_unused(text)) for cut, text in kept.items()}
            found = differing(list(candidates.values())) if cuts else set()
            return {cut: candidate for cut, candidate in candidates.items() if candidate in found}

        alone = sorted(survivors(list(deletions(lines))), key=len, reverse=True)
        together = survivors(list(accumulate(alone, frozenset.union)))
        if not together:
            return case
        case = together[max(together, key=len)]
