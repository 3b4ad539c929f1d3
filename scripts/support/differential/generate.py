"""Makes nvcc command lines, as shell commands to run in a copy of the probe folder."""

import random
import re
import shlex

from . import options

# An option with its value, or an input. Its words stay together when the line is shuffled.
Group = list[str]

COMMON = options.by_short_name(options.COMMON)
RARE = options.by_short_name(options.RARE)
JOINED = {"D", "U", "I", "L", "l", "O", "t"}
PHASE_WEIGHTS = {
    **{"c": 22, "dc": 8, "dw": 3, "ptx": 10, "cubin": 5, "fatbin": 5, "E": 8, "M": 3, "MM": 4},
    **{"dlink": 7, "lib": 5, "link": 9, "shared": 6, "run": 2},
}
LINKS = {"dlink", "lib", "link", "shared", "run"}
SYMBOL_SETTINGS = [
    ("Xcompiler", "-fvisibility=hidden"),
    ("static-global-template-stub", "true"),
    ("device-entity-has-hidden-visibility", "true"),
    ("default-stream", "per-thread"),
]
# Its folder is named like a library.
B = "lib.so.d/b.cu"

# Each compiler makes these inputs once, for the lines that do not start from a source.
PREPARE = (
    "nvcc -arch=sm_80 -Xcompiler -fPIC -dc -DCALL_B a.cu -o caller.o"
    f" && nvcc -arch=sm_80 -Xcompiler -fPIC -dc {B} -o callee.o && ar cr libcallee.a callee.o"
    " && nvcc -arch=sm_80 -Xcompiler -fPIC -c a.cu -o whole.o && nvcc -arch=sm_80 -ptx a.cu -o ready.ptx"
)
BUILT = ["caller.o callee.o", "caller.o libcallee.a", "caller.o -L. -lcallee", "whole.o", "whole.o c.cpp"]

# Options files and the two variables each have quoting rules of their own.
FILE_QUOTING = ['-DONE="a b"', r"-DTWO=\\\"s\\\"", r"-DONE=1\\,2", '-I"first"', '-Xcompiler "-DONE -DTWO"']
VARIABLE_QUOTING = ['-DONE="a b"', r"-DONE=1\,2", '-I"first"', "-DTWO='c'"]


class Generator(random.Random):
    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def option(self, short: str, value: str | None = None) -> Group:
        """One of the spellings of an option."""
        name = f"--{options.LONG[short]}" if self.chance(0.3) else f"-{short}"
        if value is None:
            return [name]
        if name[1:] in JOINED and self.chance(0.6):
            return [name + value]
        return self.choice([[name, value], [f"{name}={value}"]])

    def sample_of(self, short: str) -> Group:
        values = (COMMON | RARE)[short]
        return self.option(short, self.choice(values) if values else None)

    def inputs(self, phase: str) -> list[Group]:
        if phase in LINKS and self.chance(0.5):
            return [self.choice(BUILT).split()]
        if phase in ("cubin", "fatbin") and self.chance(0.15):
            return [["ready.ptx"]]
        if self.chance(0.07):
            language, source = self.choice([("cu", "c.cpp"), ("cu", "d.c"), ("c++", "a.cu"), ("c", "c.cpp")])
            return [self.option("x", language), [source]]
        sources = ["a.cu", B, "c.cpp", "d.c", f"a.cu {B}", "a.cu c.cpp d.c"]
        return [[source] for source in self.choices(sources, [30, 6, 2, 1, 2, 2])[0].split()]

    def architectures(self, phase: str, numbers: list[str]) -> list[Group]:
        number, other = self.choice(numbers), self.choice(["86", "90"])
        real, virtual = f"sm_{number}", f"compute_{number}"

        def arch(name: str) -> Group:
            return self.option("arch", name)

        def gencode(code: str, source: str = virtual) -> Group:
            return self.option("gencode", f"arch={source},code={code}")

        # -ptx and -cubin take one architecture, so most of these are mistakes there.
        several = 0.2 if phase in ("ptx", "cubin") else 1
        weighted: list[tuple[float, list[Group]]] = [
            (20, [arch(real)]),
            (3, [arch(f"sm_{other}"), arch(real)]),
            (3, [arch(virtual), self.option("code", real)]),
            (5, [gencode(real)]),
            (1, [self.option("gencode", f"code={real},arch={virtual}")]),
            (1, [gencode("sm_86", "compute_75")]),
            (1.5, []),
            (3 * several, [arch(virtual)]),
            (2 * several, [arch(virtual), self.option("code", f"{real},{virtual}")]),
            (1 * several, [arch("compute_80"), self.option("code", "sm_80"), self.option("code", "sm_86")]),
            (2 * several, [gencode(f"[{real},{virtual}]")]),
            (2 * several, [gencode(f'"{real},{virtual}"')]),
            (2 * several, [gencode(real), gencode(virtual)]),
            (3 * several, [gencode(real), gencode(f"sm_{other}", f"compute_{other}")]),
            (1 * several, [gencode(real), arch(f"sm_{other}")]),
            (0.5 * several, [gencode(f"[{real},lto_{number}]")]),
            (0.2 * several, [arch("all-major")]),
        ]
        return self.choices([groups for _, groups in weighted], [weight for weight, _ in weighted])[0]

    def outputs(self, phase: str, named: float) -> list[Group]:
        groups: list[Group] = []
        while self.chance(named / (1 + 4 * len(groups))):
            groups.append(
                self.option("o", self.choice(["result", "result.x", "out/result.v1.x", "a result.x"]))
            )
        if self.chance(0.12):
            groups.append(self.option("odir", "out"))
        lists_dependencies = phase in ("M", "MM")
        if phase != "E" and not lists_dependencies and self.chance(0.18):
            groups.append(self.option(self.choice(["MD", "MMD"])))
            lists_dependencies = True
        for short, value in [("MF", "rules.d"), ("MT", "target"), ("MP", None)]:
            if self.chance(0.35 if lists_dependencies else 0.005):
                groups.append(self.option(short, value))
        return groups

    def settings(self) -> list[Group]:
        groups = []
        favoured = ["D"] * 5 + ["Xcompiler"] * 7
        for short in self.choices([*COMMON, *favoured], k=self.randint(1, 5)):
            # Twice, to see which wins.
            groups += [self.sample_of(short) for _ in range(2 if self.chance(0.25) else 1)]
        if self.chance(0.25):
            groups += [self.option(*setting) for setting in self.sample(SYMBOL_SETTINGS, self.randint(1, 2))]
        return groups

    def move(self, groups: list[Group], quoting: list[str]) -> str:
        """Takes some groups that need no quoting off the line."""
        plain = [group for group in groups if re.fullmatch(r"[^\s\\\"']+", "".join(group))]
        moved = self.sample(plain, min(len(plain), self.randint(1, 2)))
        for group in moved:
            groups.remove(group)
        return " ".join(
            [word for group in moved for word in group] + self.sample(quoting, self.randint(0, 1))
        )

    def command(self, groups: list[Group]) -> str:
        self.shuffle(groups)
        before = ""
        # The second file may take the option that names the first.
        for file in ("inner.txt", "outer.txt"):
            if self.chance(0.4 if before else 0.07):
                before += f"printf '%s\\n' {shlex.quote(self.move(groups, FILE_QUOTING))} >{file}; "
                groups.insert(self.randint(0, len(groups)), self.option("optf", file))
        for variable in ("NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"):
            if self.chance(0.08):
                before += f"{variable}={shlex.quote(self.move(groups, VARIABLE_QUOTING))} "
        return before + shlex.join(["nvcc", *(word for group in groups for word in group)])

    def ordinary(self) -> str:
        phase = self.choices(list(PHASE_WEIGHTS), list(PHASE_WEIGHTS.values()))[0]
        inputs = self.inputs(phase)
        is_built = inputs[0][0].endswith((".o", ".ptx"))
        numbers = (
            ["80"] * 6 + ["86"] if is_built else ["75", "80", "86", "89", "90"] * 3 + ["90a", "100f", "120"]
        )
        groups = inputs + self.architectures(phase, numbers) + self.settings()
        groups += self.outputs(phase, named=0.4 if phase in LINKS or len(inputs) == 1 else 0.1)
        if phase != "link" or self.chance(0.3):
            groups.append(self.option(phase))
        if phase == "shared":
            groups.append(self.option("Xcompiler", "-fPIC"))
        if phase in LINKS:
            # NVIDIA's link-time optimiser is in libnvvm, which tests/nvcc.toml does not install.
            groups = [group for group in groups if not re.search("lto|link-time", " ".join(group))]
        if phase in LINKS and self.chance(0.25):
            groups.append(self.sample_of("cudart"))
        if self.chance(0.07):
            groups.append(self.option(self.choice(list(PHASE_WEIGHTS))))
        if self.chance(0.1):
            groups.append(self.choice(options.MISTAKES).split())
        return self.command(groups)

    def showing(self, short: str) -> str:
        """A plain line, so that nothing else decides whether this option is accepted."""
        phase = options.PHASE_OF.get(short, "c")
        groups = [self.sample_of(short), self.option(phase), self.option("arch", "sm_80")]
        groups += [
            ["caller.o", "callee.o"] if phase == "dlink" else ["whole.o" if phase in LINKS else "a.cu"]
        ]
        if short.startswith("forward-unknown"):
            groups.append(["--as-needed" if phase == "link" else "-funsigned-char"])
        return self.command(groups)


def line(seed: int, index: int) -> str:
    """Every fourth line shows the next rare option."""
    generator = Generator(f"{seed} {index}")
    turn, place = divmod(index, 4)
    if place == 3 and turn < len(RARE):
        return generator.showing(random.Random(seed).sample(list(RARE), len(RARE))[turn])
    return generator.ordinary()
