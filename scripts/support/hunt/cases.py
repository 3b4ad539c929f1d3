"""A kernel with its memory, and what it means for two runs of it to agree."""

import math
from collections.abc import Iterator
from itertools import accumulate
from typing import Any, NamedTuple

from hunt.columns import Column, Lane, filled


class Case(NamedTuple):
    name: str
    # It defines `kernel`, for harness.cu to launch.
    source: str
    columns: tuple[Column, ...]
    threads: int
    # In units of the last place. Integers are always exact.
    tolerance: int = 0
    subnormals_are_zero: bool = False

    @classmethod
    def from_json(cls, fields: list[Any]) -> "Case":
        case = cls(*fields)
        return case._replace(columns=tuple(Column(Lane(*lane), lanes) for lane, lanes in fields[2]))

    def memory(self) -> bytes:
        return b"".join(
            filled(column, position, self.threads) for position, column in enumerate(self.columns)
        )

    def row(self, memory: bytes, thread: int) -> Iterator[tuple[Lane, int]]:
        starts = accumulate((column.size * self.threads for column in self.columns), initial=0)
        for column, start in zip(self.columns, starts, strict=False):
            for bits in column.read(memory[start : start + column.size * self.threads], thread):
                yield column.lane, bits

    def difference(self, ours: bytes, theirs: bytes) -> str | None:
        """Describes the thread whose results are furthest apart, if any are too far."""
        if ours == theirs:
            return None
        gaps = {}
        for thread in range(self.threads):
            pairs = zip(self.row(ours, thread), self.row(theirs, thread), strict=True)
            gap = max(self.distance(lane, our, their) for (lane, our), (_, their) in pairs)
            if gap > self.tolerance:
                gaps[thread] = gap
        if not gaps:
            return None
        worst = max(gaps, key=gaps.__getitem__)
        before, our, their = (
            ", ".join(lane.show(bits) for lane, bits in self.row(memory, worst))
            for memory in (self.memory(), ours, theirs)
        )
        by = f" by up to {gaps[worst]} ulp" if gaps[worst] < math.inf else ""
        return f"{len(gaps)} threads differ{by}; thread {worst} turns ({before}) into ({our}), nvcc ({their})"

    def distance(self, lane: Lane, a: int, b: int) -> float:
        if not lane.exponent_bits:
            return 0 if a == b else math.inf
        sizes = a % lane.sign, b % lane.sign
        if max(sizes) > lane.infinity:
            # Neither compiler promises the sign or payload of a NaN.
            return 0 if min(sizes) > lane.infinity else math.inf
        if self.subnormals_are_zero and 0 < max(sizes) < 1 << lane.fraction_bits:
            return 0
        a, b = (lane.sign - 1 - bits if bits & lane.sign else bits for bits in (a, b))
        return abs(a - b)
