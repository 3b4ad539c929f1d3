"""Runs tools in interleaved rounds, and prints tables of what they took."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from channels import archives
from mirror import Mirror
from programs import CUCLANG, REPO, WORK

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


def cuclang(mirror_url: str, manifest: Path = MANIFEST) -> Tool:
    home = WORK / "runs/cuclang"
    files = {"cuclang.toml": manifest.read_text(), "cuclang.lock": manifest.with_suffix(".lock").read_text()}
    env = {"CUCLANG_HOME": str(home / "store"), "CUCLANG_MIRROR": mirror_url}
    return Tool("cuclang", home, [CUCLANG, "install", "--locked"], files, env)


def pixi(mirror: Mirror, channel: str, programs: Path) -> Tool:
    """With a lock of all that the channel has."""
    names = [archive.name.rsplit("-", 2)[0] for archive in archives(WORK / "mirror" / channel)]
    manifest = (
        f'[workspace]\nchannels = ["{mirror.url}/{channel}"]\nplatforms = ["linux-64"]\n[dependencies]\n'
    )
    files = {"pixi.toml": manifest + "".join(f'"{name}" = "*"\n' for name in names)}
    tool = Tool(
        "pixi", WORK / "runs" / channel / "pixi", [programs / "pixi", "install", "--frozen"], files, {}
    )
    shutil.rmtree(tool.home, ignore_errors=True)
    project = tool.new_project("lock")
    tool.run([programs / "pixi", "lock"], project)
    files["pixi.lock"] = (project / "pixi.lock").read_text()
    return tool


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


def conclude(targets: dict[str, bool]) -> None:
    print("\n### Targets\n")
    for target, met in targets.items():
        print(f"- {target}: {'met' if met else 'MISSED'}")
    sys.exit(not all(targets.values()))
