"""Shrinks a generated kernel for as long as two compilers differ on it."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from operator import or_

from hunt.cases import Case

Cut = frozenset[int]
Differing = Callable[[Sequence[Case]], set[Case]]


def deletions(lines: list[str]) -> Iterator[Cut]:
    """Each statement, with all that it encloses."""
    open_blocks: list[int] = []
    for number, line in enumerate(lines):
        if not line.startswith(" ") or line.strip() == "} else {":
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


def survivors(case: Case, cuts: list[Cut], differing: Differing) -> dict[Cut, Case]:
    """All candidates go into one program, since building and starting it is most of the cost."""
    lines = list(enumerate(case.source.splitlines()))
    kept = {cut: "\n".join(line for number, line in lines if number not in cut) for cut in cuts}
    candidates = {cut: case._replace(source=without_unused(text)) for cut, text in kept.items()}
    found = differing(list(candidates.values()))
    return {cut: candidate for cut, candidate in candidates.items() if candidate in found}


def reduce(case: Case, differing: Differing) -> Case:
    alone = survivors(case, list(deletions(case.source.splitlines())), differing)
    together = survivors(case, list(accumulate(sorted(alone, key=len, reverse=True), or_)), differing)
    return reduce(together[max(together, key=len)], differing) if together else case
