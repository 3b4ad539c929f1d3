"""Loads the extension that setup.py built, or with `inline`, builds it on the spot. Then calls it."""

import sys
from pathlib import Path

import torch
from torch.utils.cpp_extension import load_inline

if sys.argv[1:] == ["inline"]:
    source = Path("extension.cu").read_text()
    triple = load_inline("inline", "at::Tensor triple(at::Tensor);", source, functions=["triple"]).triple
else:
    torch.ops.load_library(str(next(Path("site").glob("recipe*.so"))))
    triple = torch.ops.recipe.triple

# An exception crosses from the extension's C++ library to PyTorch's.
try:
    triple(torch.ones(1))
    sys.exit("a CPU tensor was accepted")
except RuntimeError as error:
    assert "not cpu" in str(error), error

if not torch.cuda.is_available():
    sys.exit(77)
values = torch.randn(1000, device="cuda")
sys.exit(not torch.equal(triple(values), 3 * values))
