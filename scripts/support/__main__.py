"""Checks what docs/support.md claims. Pairs are written like 22+12.9."""

import argparse
import sys

import cases
import differential
import fixes
import headers
import pairs
import ptx
from hunt import command as hunt
from toolchains import CORES, DEFAULT_CUDA, Pair, tested_pairs

# It shares no factor with the number of pairs, so each pair meets every case in time.
SHARES = 7
SAMPLE = [Pair.parse(text) for text in ("18+12.4", "19+12.9", "21+13.0", "22+12.9", "23+13.2")]

# It has commands and options of its own.
if sys.argv[1:2] == ["hunt"]:
    sys.exit(not hunt.check(sys.argv[2:]))

parser = argparse.ArgumentParser(prog="scripts/support", description=__doc__)
parser.add_argument("check", choices=["pairs", "ptx", "nvcc", "fixes", "headers", "hunt", "differential"])
parser.add_argument(
    "pairs", nargs="*", type=Pair.parse, help="default: the tested ones for `pairs`, else five of them"
)
parser.add_argument("--rotate", type=int, metavar="N", help="take one pair, one level and a share of cases")
parser.add_argument("--compile-only", action="store_true", help="use no GPU")
parser.add_argument("--only-ptx", action="store_true", help="take only the fixes that PTX shows")
parser.add_argument("--write", action="store_true", help="update docs/support.md")
parser.add_argument("--count", type=int, default=500, help="how many command lines `differential` tries")
parser.add_argument("--first", type=int, default=0, help="the number of the first of them")
parser.add_argument("--seed", type=int, default=0, help="what they are generated from")
parser.add_argument("--jobs", type=int, default=CORES, help="how many of them run at once")
options = parser.parse_intermixed_args()

named, every = options.pairs, tested_pairs()
levels, chosen = pairs.LEVELS, cases.every()
if options.rotate is not None:
    # A step that shares no factor with the table's sides changes both versions each time.
    options.pairs = [every[options.rotate * 7 % len(every)]]
    levels = [levels[options.rotate // len(every) % len(levels)]]
    chosen = chosen[options.rotate % SHARES :: SHARES]

match options.check:
    case "pairs":
        passed = [pairs.check(options.pairs or every, chosen, levels, options.compile_only, options.write)]
    case "fixes":
        passed = [fixes.check(chosen, options.only_ptx, options.write)]
    case "ptx":
        passed = [
            ptx.check(pair) for pair in options.pairs or every if pair.cuda == DEFAULT_CUDA or options.pairs
        ]
    case "nvcc":
        passed = [cases.check_nvcc(pair, chosen) for pair in named or [Pair(22, DEFAULT_CUDA)]]
    case "differential":
        lines = range(options.first, options.first + options.count)
        passed = [differential.check(options.seed, lines, options.jobs)]
    case _:
        passed = [headers.check(pair) for pair in options.pairs or SAMPLE]
sys.exit(not all(passed))
