"""Seeded random kernels. Each thread hashes all that it computed.

Deleting an indented line, or a block, leaves a kernel whose result is still defined. reduce.py relies on it.
"""

from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random
from typing import NamedTuple

from hunt.cases import Case
from hunt.columns import Column, Lane
from hunt.declared import DOUBLE, FLOAT
from hunt.expressions import Expressions
from hunt.programs import Batch
from hunt.records import FLOATS, INTEGERS, Leaf, Record, record

PRELUDE = Path(__file__).with_suffix(".cuh").read_text()
COLUMNS = (Column(Lane(64)), Column(Lane(64)), Column(DOUBLE), Column(FLOAT), Column(Lane(32)))
INPUTS = {"u64": 0, "i64": 8, "double": 16, "float": 24, "u32": 28}
VOTES = ("__ballot_sync({m}, {c})", "__any_sync({m}, {c})", "__all_sync({m}, {c})")
REDUCTIONS = (
    "__match_any_sync({m}, (u64){i})",
    "__reduce_add_sync({m}, (u32){i})",
    "__reduce_min_sync({m}, (i32){i})",
)
ATOMICS = ("atomicAdd(&{s}, (u32){i})", "atomicXor(&{s}, (u32){i})", "atomicMin((i32*)&{s}, (i32){i})")
WHOLE_WARP = "~0u"


class Helper(NamedTuple):
    name: str
    result: Record
    parameters: list[Record]
    scalar: str


@dataclass
class Scope:
    rng: Random
    values: Expressions
    records: dict[str, Record]
    helpers: list[Helper]
    # The lanes that get here together, where that is known.
    mask: str | None
    depth: int = 0
    exits: list[str] = field(default_factory=list)

    def block(self, count: int) -> list[str]:
        return [f"  {line}" for _ in range(count) for line in self.statement()]

    def statement(self) -> list[str]:
        choices = [self.assignment] * 4 + [self.observation, self.copy] + [self.call] * bool(self.helpers) * 2
        choices += [self.branch, self.loop, self.switch] * (self.depth < 2) + [self.exit] * bool(self.exits)
        choices += [self.warp] * bool(self.mask) * 2 + [self.shared] * (self.mask == WHOLE_WARP) * 2
        return self.rng.choice(choices)()

    def nested(self, mask: str | None = None, *exits: str) -> list[str]:
        inner = replace(self, mask=mask, depth=self.depth + 1, exits=[*self.exits, *exits])
        return inner.block(self.rng.randint(1, 2))

    def assign(self, kinds: tuple[str, ...], text: str) -> str:
        return f"{self.values.place([leaf for leaf in self.values.places if leaf.kind in kinds])} = {text};"

    def instance(self, wanted: Record) -> str:
        names = [name for name, held in self.records.items() if held is wanted]
        return self.rng.choice(names) if names else f"make_{wanted.name}({self.values.integer(0)})"

    def assignment(self) -> list[str]:
        leaf = self.rng.choice(self.values.places)
        operator = self.rng.choice(["=", "+=" if leaf.kind in FLOATS else "^="])
        return [f"{self.values.place([leaf])} {operator} {self.values.value(leaf.kind)};"]

    def observation(self) -> list[str]:
        return [f"h = mix(h, {self.values.value(self.rng.choice(INTEGERS + FLOATS), 3)});"]

    def copy(self) -> list[str]:
        name, held = self.rng.choice(list(self.records.items()))
        fresh = f"make_{held.name}({self.values.integer()})"
        return [f"h += hash({name}); {name} = {self.values.condition(0)} ? {self.instance(held)} : {fresh};"]

    def call(self) -> list[str]:
        helper = self.rng.choice(self.helpers)
        arguments = [*map(self.instance, helper.parameters), self.values.value(helper.scalar, 1)]
        call = f"{helper.name}(h, {', '.join(arguments)})"
        target = self.instance(helper.result)
        return [
            f"{target} = {call};" if target in self.records else f"{{ u64 sum = hash({call}); h ^= sum; }}"
        ]

    def branch(self) -> list[str]:
        condition, mask = self.values.condition(), f"mask{self.depth}"
        if self.mask and self.rng.random() < 0.6:
            ballot = f"u32 {mask} = __ballot_sync({self.mask}, {condition})"
            return [f"if ({ballot}; {mask} >> threadIdx.x % 32 & 1) {{", *self.nested(mask), "}"]
        return [f"if ({condition}) {{", *self.nested(), "} else {", *self.nested(), "}"]

    def loop(self) -> list[str]:
        counter = f"n{self.depth}"
        if self.rng.random() < 0.4:
            bound, body = str(self.rng.randint(2, 3)), self.nested(self.mask)
        else:
            bound, body = f"{self.values.integer(0)} & 7", self.nested(None, "break", "continue")
        return [f"for (int {counter} = {bound}; {counter} > 0; {counter}--) {{", *body, "}"]

    def switch(self) -> list[str]:
        lines = [f"switch ({self.values.integer(0)} & 3) {{"]
        for label in self.rng.sample(["case 0", "case 1", "case 3", "default"], 2):
            lines += [f"{label}: {{", *self.nested(None, "break"), "}"]
        return [*lines, "}"]

    def exit(self) -> list[str]:
        return [f"if ({self.values.condition(0)}) {self.rng.choice(self.exits)};"]

    def warp(self) -> list[str]:
        if self.rng.random() < 0.5:
            form = self.rng.choice(VOTES + REDUCTIONS).replace("{m}", str(self.mask))
            return [self.assign(INTEGERS, self.values.fill(form, "u32", 1))]
        kind = self.rng.choice(("u32", "i64", *FLOATS))
        form, lane = "", f"__ffs({self.mask}) - 1"
        if self.mask == WHOLE_WARP:
            form = self.rng.choice(["", "_up", "_down", "_xor"])
            lane = f"{self.values.integer(0)} & 31, {self.rng.choice([4, 16, 32])}"
        shuffle = f"__shfl{form}_sync({self.mask}, {self.values.value(kind, 1)}, {lane})"
        return [self.assign(FLOATS if kind in FLOATS else INTEGERS, shuffle)]

    def shared(self) -> list[str]:
        """On one line, so that no barrier can be deleted alone."""
        roll = self.rng.random()
        if roll < 0.15:
            return [self.assign(INTEGERS, f"__syncthreads_count({self.values.condition()})")]
        if roll < 0.4:
            update = self.values.fill(self.rng.choice(ATOMICS).replace("{s}", "s[threadIdx.x % 5]"), "u32", 1)
            kind, write = "u32", f"s[threadIdx.x] = h; __syncthreads(); {update};"
            read = self.assign(INTEGERS, "s[threadIdx.x % 7]")
        else:
            name, held = self.rng.choice(list(self.records.items()))
            kind, write = held.name, f"s[threadIdx.x] = {name};"
            read = f"{self.instance(held)} = s[{self.values.integer(0)} & 63];"
        return [f"{{ __shared__ {kind} s[BLOCK]; {write} __syncthreads(); {read} __syncthreads(); }}"]


def scope(rng: Random, scalars: dict[str, str], records: dict[str, Record], helpers: list[Helper]) -> Scope:
    places = [Leaf(name, kind) for name, kind in scalars.items()]
    for name, held in records.items():
        places += [
            leaf._replace(path=name + leaf.path) for leaf in rng.sample(held.leaves, min(len(held.leaves), 3))
        ]
    return Scope(rng, Expressions(rng, places), records, helpers, mask=None)


def define(rng: Random, helper: Helper, earlier: list[Helper]) -> list[str]:
    records = {f"p{at}": held for at, held in enumerate(helper.parameters)}
    parameters = "".join(f"{held.name} {name}, " for name, held in records.items())
    body = scope(rng, {"x": helper.scalar, "y": "u32"}, records | {"r": helper.result}, earlier)
    body.depth, body.exits = 1, ["return r"]
    inlining = rng.choice(["__noinline__", "__noinline__", "static __noinline__", "inline"])
    return [
        f"__device__ {inlining} {helper.result.name} {helper.name}(u64& h, {parameters}{helper.scalar} x) {{",
        f"u32 y = h; auto r = make_{helper.result.name}(h);",
        *body.block(2),
        *(f"  h += hash({name});" for name in records),
        "return r;",
        "}",
    ]


def kernel(seed: int) -> Case:
    rng, types, helpers = Random(seed), list[Record](), list[Helper]()
    for number in range(rng.randint(1, 3)):
        types.append(record(rng, f"R{number}", types))
    lines = [line for held in types for line in held.source()]
    for number in range(rng.randint(0, 2)):
        parameters = rng.choices(types, k=rng.randint(1, 2))
        helper = Helper(f"f{number}", rng.choice(types), parameters, rng.choice(INTEGERS + FLOATS))
        lines += define(rng, helper, helpers)
        helpers.append(helper)

    records = {"given": rng.choice(types), "made": rng.choice(types)}
    scalars = {f"v{at}": kind for at, kind in enumerate([*rng.sample(INTEGERS, 4), *FLOATS])}
    lines += [f"__global__ void kernel(char* memory, {records['given'].name} given) {{", "u64 h = id();"]
    for name, kind in scalars.items():
        origin = kind if kind in FLOATS else rng.choice(["u64", "i64", "u32"])
        lines.append(f"{kind} {name} = cell<{origin}>(memory, {INPUTS[origin]});")
    lines.append(f"auto made = make_{records['made'].name}(cell<u64>(memory, 8));")
    lines += replace(scope(rng, scalars, records, helpers), mask=WHOLE_WARP).block(rng.randint(4, 7))
    lines += [f"  h = mix(h, {name});" for name in scalars] + [f"  h += hash({name});" for name in records]
    return Case(f"kernel {seed}", "\n".join([*lines, "cell<u64>(memory, 0) = h;", "}"]), COLUMNS, threads=256)


def batch(seeds: range) -> Batch:
    # Where to fuse a multiplication with an addition is each compiler's choice.
    return Batch([kernel(seed) for seed in seeds], PRELUDE, ["-fmad=false"])
