"""Random structs and unions, for kernels to copy, pass and return."""

from random import Random
from typing import NamedTuple

INTEGERS = ("u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64")
FLOATS = ("float", "double")
VECTORS = {
    "char4": ("i8", "xyzw"),
    "uchar2": ("u8", "xy"),
    "short2": ("i16", "xy"),
    "ushort3": ("u16", "xyz"),
    "float2": ("float", "xy"),
    "int4": ("i32", "xyzw"),
}


def width(kind: str) -> int:
    return int(kind[1:])


class Leaf(NamedTuple):
    """A scalar that may be read or written. With a length, it is an array of them."""

    path: str
    kind: str
    length: int = 0

    def elements(self) -> list[str]:
        return [f"{self.path}[{index}]" for index in range(self.length)] or [self.path]


class Record(NamedTuple):
    name: str
    definition: str
    leaves: list[Leaf]

    def source(self) -> list[str]:
        """Its definition, how to make one from a seed, and how to hash one. Neither touches padding."""
        elements = [(path, leaf.kind) for leaf in self.leaves for path in leaf.elements()]
        sets = " ".join(f"r{path} = draw<{kind}>(seed);" for path, kind in elements)
        mixes = " ".join(f"h = mix(h, r{path});" for path, _ in elements)
        return [
            self.definition,
            f"__device__ inline {self.name} make_{self.name}(u64 seed) {{ {self.name} r; {sets} return r; }}",
            f"__device__ inline u64 hash(const {self.name}& r) {{ u64 h = 0; {mixes} return h; }}",
        ]


def member(rng: Random, name: str, earlier: list[Record], is_packed: bool) -> tuple[str, list[Leaf]]:
    kind, roll = rng.choice(INTEGERS + FLOATS), rng.random()
    if roll < 0.25 and earlier and not is_packed:
        inner = rng.choice(earlier)
        return f"{inner.name} {name};", [leaf._replace(path=f".{name}{leaf.path}") for leaf in inner.leaves]
    if roll < 0.35 and not is_packed:
        vector, (kind, fields) = rng.choice(list(VECTORS.items()))
        return f"{vector} {name};", [Leaf(f".{name}.{field}", kind) for field in fields]
    if roll < 0.5 and not is_packed:
        length = rng.randint(2, 3)
        return f"{kind} {name}[{length}];", [Leaf(f".{name}", kind, length)]
    bits = f" : {rng.randint(2, width(kind))}" if roll > 0.85 and kind in INTEGERS else ""
    return f"{kind} {name}{bits};", [Leaf(f".{name}", kind)]


def record(rng: Random, name: str, earlier: list[Record]) -> Record:
    roll = rng.random()
    if roll < 0.15:
        # Every view covers every byte, so each can be read after any is written.
        kinds = rng.sample(INTEGERS[2:], 2) + rng.sample(INTEGERS, 1)
        views = [Leaf(f".m{at}", kind, 64 // width(kind)) for at, kind in enumerate(kinds)]
        members = " ".join(f"{view.kind} {view.path[1:]}[{view.length}];" for view in views)
        return Record(name, f"union {name} {{ {members} }};", views)
    attribute = rng.choice(["", "", "", "", "__align__(16) ", "__attribute__((packed)) "])
    parts = [member(rng, f"m{at}", earlier, "packed" in attribute) for at in range(rng.randint(2, 3))]
    members = " ".join(text for text, _ in parts)
    if roll < 0.45:
        # Only one member is ever used, and the others must not decide which bytes survive.
        return Record(name, f"union {name} {{ {members} }};", rng.choice(parts)[1])
    leaves = [leaf for _, inner in parts for leaf in inner]
    return Record(name, f"struct {attribute}{name} {{ {members} }};", leaves)
