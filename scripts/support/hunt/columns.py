"""The values that kernels take and give: edge cases first, then random ones."""

import math
import struct
from functools import cache
from random import Random
from typing import NamedTuple

EDGES = 24
EDGE_NUMBERS = (
    *(0.0, -0.0, 1.0, -1.0, 0.5, -0.5, 1.5, 2.5, -2.5, 3.0, 255.5, -40000.0, math.pi),
    *(2.0**31, -(2.0**31), 2.0**32, 2.0**63, math.inf, -math.inf),
)


class Lane(NamedTuple):
    """An integer, or with an exponent a floating-point number. Either is handled as its bits."""

    bits: int
    exponent_bits: int = 0

    @property
    def fraction_bits(self) -> int:
        return self.bits - 1 - self.exponent_bits

    @property
    def bias(self) -> int:
        return (1 << self.exponent_bits - 1) - 1

    @property
    def sign(self) -> int:
        return 1 << self.bits - 1

    @property
    def infinity(self) -> int:
        return self.sign - (1 << self.fraction_bits)

    def encode(self, number: float) -> int:
        """Exact for zero, infinity and normal numbers that fit; others are cut short."""
        (double,) = struct.unpack("<Q", struct.pack("<d", abs(number)))
        size = (double >> 52 - self.fraction_bits) - (1023 - self.bias << self.fraction_bits)
        return max(0, min(int(size), self.infinity)) | (self.sign if math.copysign(1, number) < 0 else 0)

    def decode(self, bits: int) -> float:
        size, one = bits % self.sign, 1 << self.fraction_bits
        exponent = size // one
        if size >= self.infinity:
            number = math.inf if size == self.infinity else math.nan
        else:
            number = math.ldexp(size % one / one + (exponent > 0), max(exponent, 1) - self.bias)
        return -number if bits & self.sign else number

    def show(self, bits: int) -> str:
        return repr(self.decode(bits)) if self.exponent_bits else hex(bits)

    def edges(self) -> list[int]:
        if self.exponent_bits:
            largest_subnormal = (1 << self.fraction_bits) - 1
            limits = [
                1,
                self.sign | largest_subnormal,
                self.infinity - 1,
                self.sign - 1,
                self.encode(0.5) - 1,
            ]
            return [self.encode(number) for number in EDGE_NUMBERS] + limits
        small = [0, 1, 2, 7, 31, 32, 33, 64, 255, -1, -2, -33]
        packed = [0x7F7F8080, 0x807F01FF, 0x8000FFFF, 0x7FFF8000, 0x800000, 0xFFFFFF, 0x1000001]
        wide = [self.sign, self.sign - 1, self.sign + 1, 1 << 32, (1 << 53) + 1]
        return [number % (1 << self.bits) for number in small + packed + wide]

    def random(self, rng: Random) -> int:
        if rng.random() < 0.25:
            return rng.getrandbits(self.bits)
        if self.exponent_bits:
            return self.encode(rng.choice((-1, 1, 1)) * rng.uniform(1, 2) * 2 ** rng.randint(-6, 6))
        return rng.getrandbits(rng.randint(1, self.bits))


class Column(NamedTuple):
    """For each thread, a scalar or a vector."""

    lane: Lane
    lanes: int = 1

    @property
    def size(self) -> int:
        return max(self.lane.bits // 8, 1) * self.lanes

    def read(self, memory: bytes, thread: int) -> list[int]:
        step, start = self.size // self.lanes, thread * self.size
        return [
            int.from_bytes(memory[at : at + step], "little") for at in range(start, start + self.size, step)
        ]


@cache
def filled(column: Column, position: int, threads: int) -> bytes:
    """Neighbouring columns meet in every pair of edge cases, given threads enough."""
    rng, edges = Random(position), column.lane.edges()
    edge_threads = min(EDGES**2, threads * 2 // 3)

    def value(thread: int, lane: int) -> int:
        if thread >= edge_threads:
            return column.lane.random(rng)
        return edges[(thread + thread // EDGES * position + 5 * lane) % EDGES]

    values = (value(thread, lane) for thread in range(threads) for lane in range(column.lanes))
    return b"".join(bits.to_bytes(column.size // column.lanes, "little") for bits in values)
