"""Runs a line in a fresh folder, and keeps what it leaves."""

import gzip
import hashlib
import os
import pickle
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from toolchains import REPO, output

Files = dict[str, bytes]

PROBE = Path(__file__).parent / "probe"
SCRATCH = REPO / "target/tmp/differential"


class Outcome(NamedTuple):
    accepted: bool
    stdout: bytes
    stderr: str
    written: Files


def read_folder(folder: Path) -> Files:
    files = sorted(file for file in folder.rglob("*") if file.is_file())
    return {str(file.relative_to(folder)): file.read_bytes() for file in files}


def write_folder(folder: Path, files: Files) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


class Compiler:
    def __init__(self, nvcc: Path) -> None:
        self.nvcc = nvcc
        self.inputs = read_folder(PROBE)

    def prepare(self, line: str) -> None:
        """Adds what the line writes to the inputs of later lines."""
        outcome = self.run(line)
        if not outcome.accepted:
            raise SystemExit(f"{self.nvcc} failed: {line}\n{outcome.stderr}")
        self.inputs |= outcome.written

    def run(self, line: str) -> Outcome:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            write_folder(folder, self.inputs)
            for name in ("out", "tmp"):
                (folder / name).mkdir()
            environment = {name: value for name, value in os.environ.items() if not name.startswith("NVCC_")}
            # A temporary file that is left behind counts as written.
            environment |= {"PATH": f"{self.nvcc.parent}:{os.environ['PATH']}", "TMPDIR": f"{folder}/tmp"}
            finished = subprocess.run(
                line, shell=True, cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True
            )
            written = {
                name: data for name, data in read_folder(folder).items() if data != self.inputs.get(name)
            }
        return Outcome(
            not finished.returncode, finished.stdout, finished.stderr.decode(errors="replace"), written
        )


class CachedCompiler(Compiler):
    """Keeps whole outcomes, so that a change to what is observed needs no new compiles."""

    def __init__(self, nvcc: Path) -> None:
        super().__init__(nvcc)
        self.identity = repr((output(nvcc, "--version"), output("gcc", "--version"), self.inputs))

    def prepare(self, line: str) -> None:
        super().prepare(line)
        self.identity += line

    def run(self, line: str) -> Outcome:
        entry = SCRATCH / "cache" / hashlib.sha256(f"{self.identity}\0{line}".encode()).hexdigest()
        if entry.exists():
            return Outcome(*pickle.loads(gzip.decompress(entry.read_bytes())))
        outcome = super().run(line)
        entry.parent.mkdir(parents=True, exist_ok=True)
        # Renamed into place, since a run may be interrupted.
        with tempfile.NamedTemporaryFile(dir=entry.parent, delete=False) as partial:
            partial.write(gzip.compress(pickle.dumps(tuple(outcome)), compresslevel=1))
        os.replace(partial.name, entry)
        return outcome
