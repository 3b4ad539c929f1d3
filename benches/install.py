"""Times cuclang beside its peers against a loopback mirror, and compares with the targets."""

import argparse
import hashlib
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import channels
from mirror import Mirror
from programs import CUCLANG, REPO, WORK, prefix

MANIFEST = REPO / "manifests/default.toml"
MIB = 1 << 20


@dataclass
class Run:
    seconds: float
    memory: int
    downloaded: int = 0
    disk: int = 0


@dataclass
class Tool:
    """An installer with a lock. Its store and its project both lie in `home`."""

    name: str
    home: Path
    install: Sequence[str | Path]
    project_files: dict[str, str]
    env: dict[str, str]
    times_itself: bool = False

    def new_project(self, name: str) -> Path:
        project = self.home / name
        project.mkdir(parents=True)
        for file, text in self.project_files.items():
            (project / file).write_text(text)
        return project

    def run(self, command: Sequence[str | Path], project: Path) -> Run:
        env = {"PATH": os.environ["PATH"], "HOME": str(self.home), **self.env}
        with (WORK / "output").open("w+") as output:
            started = time.perf_counter()
            child = subprocess.Popen(command, cwd=project, env=env, stdout=output, stderr=output)
            _, status, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - started
            child.returncode = status
            output.seek(0)
            if status != 0:
                sys.exit(f"{self.name} failed:\n{output.read()}")
            return Run(float(output.readlines()[-1]) if self.times_itself else seconds, usage.ru_maxrss << 10)

    def cold_install(self, mirror: Mirror) -> Run:
        shutil.rmtree(self.home, ignore_errors=True)
        project = self.new_project("first")
        os.sync()
        mirror.sent = 0
        run = self.run(self.install, project)
        run.downloaded = mirror.sent
        run.disk = sum({s.st_ino: s.st_blocks * 512 for s in map(os.lstat, self.home.rglob("*"))}.values())
        return run


def cuclang(mirror: Mirror) -> Tool:
    home = WORK / "runs/cuclang"
    files = {"cuclang.toml": MANIFEST.read_text(), "cuclang.lock": MANIFEST.with_suffix(".lock").read_text()}
    env = {"CUCLANG_HOME": str(home / "store"), "CUCLANG_MIRROR": mirror.url}
    return Tool("cuclang", home, [CUCLANG, "install", "--locked"], files, env)


def peers(mirror: Mirror, channel: str, programs: Path) -> list[Tool]:
    url, folder, homes = f"{mirror.url}/{channel}", WORK / "mirror" / channel, WORK / "runs" / channel
    archives = channels.archives(folder)

    script = [
        sys.executable,
        REPO / "benches/rattler_install.py",
        folder,
        url,
        "prefix",
        homes / "rattler/cache",
    ]
    rattler = Tool("py-rattler", homes / "rattler", list(map(str, script)), {}, {}, times_itself=True)

    dependencies = "".join(f'"{archive.name.rsplit("-", 2)[0]}" = "*"\n' for archive in archives)
    manifest = f'[workspace]\nchannels = ["{url}"]\nplatforms = ["linux-64"]\n[dependencies]\n{dependencies}'
    pixi = Tool(
        "pixi", homes / "pixi", [programs / "pixi", "install", "--frozen"], {"pixi.toml": manifest}, {}
    )
    shutil.rmtree(pixi.home, ignore_errors=True)
    project = pixi.new_project("lock")
    pixi.run([programs / "pixi", "lock"], project)
    pixi.project_files["pixi.lock"] = (project / "pixi.lock").read_text()

    explicit = "".join(f"{url}/{archive.relative_to(folder)}#{sha256(archive)}\n" for archive in archives)
    create = [
        programs / "micromamba",
        "create",
        "--yes",
        "--quiet",
        "--prefix",
        "./prefix",
        "--file",
        "lock.txt",
    ]
    mamba = Tool(
        "micromamba", homes / "mamba", list(map(str, create)), {"lock.txt": "@EXPLICIT\n" + explicit}, {}
    )
    return [rattler, pixi, mamba]


def sha256(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def compare(
    title: str, tools: list[Tool], rounds: int, measure: Callable[[Tool, int], Run]
) -> tuple[Run, float]:
    """Prints medians of interleaved rounds. Returns the first tool's, and its lead over the best other."""
    runs = [[measure(tool, round) for tool in tools] for round in range(rounds)]
    print(
        f"\n### {title}\n\n| Tool | Time (range) | Peak memory | Downloaded | On disk |\n| --- | --- | --- | --- | --- |"
    )
    medians = []
    for tool, own in zip(tools, zip(*runs, strict=True), strict=True):
        times = [run.seconds * 1000 for run in own]
        run = Run(statistics.median(times), max(run.memory for run in own), own[0].downloaded, own[0].disk)
        medians.append(run)
        sizes = (
            f"{run.memory / MIB:.0f} MiB | {run.downloaded / 1e6:.0f} MB | {run.disk / MIB:.0f} MiB"
            if run.disk
            else "| |"
        )
        print(f"| {tool.name} | {run.seconds:.1f} ms ({min(times):.1f} to {max(times):.1f}) | {sizes} |")
    lead = min(run.seconds for run in medians[1:]) / medians[0].seconds
    print(f"\ncuclang is {lead:.2f}x the fastest peer.", flush=True)
    return medians[0], lead


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds

    # A child's peak memory starts at its parent's, so the solver runs in another process.
    with ProcessPoolExecutor(1) as other:
        other.submit(channels.fill_peers, WORK / "mirror/peers").result()
        other.submit(channels.fill_ours, WORK / "mirror/conda-forge", MANIFEST.with_suffix(".lock")).result()
    programs = prefix("benches/peers.toml") / "bin"
    mirror = Mirror(WORK / "mirror")
    ours = cuclang(mirror)
    rattler, pixi, mamba = peers(mirror, "peers", programs)

    def cold(tool: Tool, _: int) -> Run:
        return tool.cold_install(mirror)

    def second_project(tool: Tool, round: int) -> Run:
        return tool.run(tool.install, tool.new_project(f"second-{round}"))

    def run_true(tool: Tool, _: int) -> Run:
        return tool.run([tool.install[0], "run", "--", "true"], tool.home / "first")

    install, cold_lead = compare("Cold install from a lock", [ours, rattler, pixi, mamba], rounds, cold)
    _, second_lead = compare("Second project with the same lock", [ours, pixi], rounds, second_project)
    _, run_lead = compare("`run -- true`", [ours, pixi], 20 * rounds, run_true)
    same_archives = peers(mirror, "conda-forge", programs)
    compare("Cold install, peers given exactly cuclang's archives", [ours, *same_archives], rounds, cold)
    mirror.bytes_per_second = 50e6
    compare("Cold install over 50 MB/s", [ours, rattler, pixi, mamba], (rounds + 1) // 2, cold)
    shutil.rmtree(WORK / "runs")

    targets = {
        "cold install at least 2x": cold_lead >= 2,
        "at most 225 MB downloaded": install.downloaded <= 225e6,
        "at most 600 MiB on disk": install.disk <= 600 * MIB,
        "at most 150 MiB of memory": install.memory <= 150 * MIB,
        "second project at least 20x": second_lead >= 20,
        "`run -- true` at least 5x": run_lead >= 5,
    }
    print("\n### Targets\n")
    for target, met in targets.items():
        print(f"- {target}: {'met' if met else 'MISSED'}")
    sys.exit(not all(targets.values()))


if __name__ == "__main__":
    main()
