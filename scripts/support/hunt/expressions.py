"""Random expressions that have one right value: no overflow, no wide shift, no NaN's bits."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from hunt.records import FLOATS, INTEGERS, Leaf, width

# {a} and {b} have the expression's type, {i} and {j} any integer type, and {c} is a condition.
# {U} is an unsigned type that is wide enough, {n} a count of bits that suits the type, and {top} the greatest.
INTEGER_FORMS = (
    *("({U}){a} + {b}", "({U}){a} - {b}", "({U}){a} * {b}", "-({U}){a}", "~{a}"),
    *("{a} & {b}", "{a} | {b}", "{a} ^ {b}", "{i}", "{i}", "{c} ? {a} : {b}", "-(i32){c}"),
    *("({U}){a} << {n}", "{a} >> {n}", "({U}){a} << ({i} & {top})", "{a} >> ({i} & {top})"),
    *("({a} >> {n}) & ((1ull << {n}) - 1)", "rotate<{T}>({a}, {i})", "rotate<{T}>({a}, {n})"),
    *("quotient<{T}>({a}, {b})", "rest<{T}>({a}, {b})", "{a} / {small}", "{a} % {small}"),
    *("(i16){i} * (i16){j}", "(u8){i} * (i8){j} + (i16){a}", "(i64)(i32){i} * (i32){j}"),
    *("(u64)(u32){i} * (u32){j}", "(i64)(i32){i} + (u16){j}", "(u128)(u64){i} * (u64){j} >> ({a} & 127)"),
    *("min(+{a}, +{b})", "max(+{a}, +{b})", "abs((i16){i})", "whole({x})", "bits({x})"),
    *("__popcll({i})", "__clz({i})", "__clzll({i})", "__ffs({i})", "__brev({i})", "__mulhi({i}, {j})"),
    *("__umul64hi({i}, {j})", "__byte_perm({i}, {j}, {a})", "__funnelshift_l({i}, {j}, {a})"),
    *("__mul24({i}, {j})", "__sad({i}, {j}, {a})", "__vaddss4({i}, {j})", "__float2int_rd({x})"),
)
# {x} is either floating-point type, and {f} the suffix of a math function.
FLOAT_FORMS = (
    *("{a} + {b}", "{a} - {b}", "{a} * {b}", "{a} / {b}", "{a} * {b} + {x}", "-{a}", "{c} ? {a} : {b}"),
    *("{i}", "{i}", "(i8){i}", "{x}", "fma{f}({a}, {b}, ({T}){x})", "sqrt{f}({a})", "fabs{f}({a})"),
    *("floor{f}({a})", "rint{f}({a})", "trunc{f}({a})", "round{f}({a})", "__saturatef({x})"),
    *("__fadd_rz({x}, {a})", "__dmul_ru({x}, {a})", "__int_as_float({i})"),
    # Adding zero hides which of two zeros was chosen.
    *("fmin{f}({a}, {b}) + 0", "fmax{f}({a}, {b}) + 0"),
)
CONDITIONS = (
    "{a} < {b}",
    "{a} <= {b}",
    "{a} == {b}",
    "{a} != {b}",
    "!({a} > {b})",
    "{i} & 1",
    "{c} && {i} > 9",
)
NUMBERS = ("0.", "-0.", "1.", "-1.", "0.5", "2.", "3.", "0.1", "-7.25", "1e-3", "1e9", "1e-40")


@dataclass
class Expressions:
    rng: Random
    places: list[Leaf]

    def place(self, among: list[Leaf]) -> str:
        leaf = self.rng.choice(among)
        if not leaf.length:
            return leaf.path
        scalars = [other for other in self.places if not other.length and other.kind in INTEGERS]
        index = f"(u32){self.place(scalars)} % {leaf.length}"
        return f"{leaf.path}[{self.rng.choice([index, self.rng.randrange(leaf.length)])}]"

    def constant(self, kind: str) -> str:
        if kind in FLOATS:
            return self.rng.choice(NUMBERS)
        bits = width(kind)
        edge = (1 << self.rng.choice([0, bits - 1, bits, self.rng.randrange(bits)])) - self.rng.randint(0, 1)
        return f"{self.rng.choice([edge, self.rng.getrandbits(bits), self.rng.randrange(9)]) % 2**bits:#x}ull"

    def value(self, kind: str, depth: int = 2) -> str:
        """Has exactly this type."""
        if depth > 0 and self.rng.random() < 0.85:
            forms = FLOAT_FORMS if kind in FLOATS else INTEGER_FORMS
            return f"(({kind})({self.fill(self.rng.choice(forms), kind, depth - 1)}))"
        if self.rng.random() < 0.2:
            return f"(({kind}){self.constant(kind)})"
        fitting = [leaf for leaf in self.places if kind in FLOATS or leaf.kind in INTEGERS]
        exact = [leaf for leaf in fitting if leaf.kind == kind]
        return f"(({kind}){self.place(self.rng.choice([exact or fitting, fitting]))})"

    def integer(self, depth: int = 1) -> str:
        return self.value(self.rng.choice(INTEGERS), depth)

    def condition(self, depth: int = 1) -> str:
        return f"(bool)({self.fill(self.rng.choice(CONDITIONS), self.rng.choice(INTEGERS + FLOATS), depth)})"

    def fill(self, form: str, kind: str, depth: int) -> str:
        bits = width(kind) if kind in INTEGERS else 0
        makers: dict[str, Callable[[], str]] = {
            "a": lambda: self.value(kind, depth),
            "b": lambda: self.value(kind, depth),
            "i": lambda: self.integer(depth),
            "j": lambda: self.integer(depth),
            "x": lambda: self.value(self.rng.choice(FLOATS), depth),
            "c": lambda: self.condition(depth - 1),
            "n": lambda: str(self.rng.choice([bits - 1, self.rng.randrange(bits), self.rng.randrange(bits)])),
            "small": lambda: str(self.rng.choice([2, 3, 7, 10, 16, 255, -5])),
        }
        parts = {name: make() for name, make in makers.items() if f"{{{name}}}" in form}
        return form.format(
            T=kind, U="u64" if bits == 64 else "u32", top=bits - 1, f="f" * (kind == "float"), **parts
        )
