"""Times every command on the default manifest and on one ten times as large, and `lock` beside pixi."""

import shutil
import subprocess
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import channels
from measure import MANIFEST, MIB, Run, Tool, compare, cuclang
from mirror import Mirror
from programs import CUCLANG, REPO, WORK, prefix

MANIFESTS = [MANIFEST, REPO / "benches/large.toml"]
LIBRARIES = ["libcublas-dev", "libcudnn-dev", "nccl"]
# In this order, from an empty store. Those that leave nothing behind are timed several times.
ONCE = [
    "install",
    "install --prefix out/copy",
    "image --output out/image",
    "bundle --output out/bundle.tar",
    "nix-cache out/nix",
    "mirror out/mirror",
    "smoke",
    "store verify --dry-run",
]
OFTEN = [
    "check",
    "lock --check",
    "install",
    "prefix",
    "env",
    "run -- true",
    "run --sandbox -- true",
    "matrix",
    "generate direnv",
    "doctor",
    "store list",
    "store gc --dry-run",
]


def commands(tool: Tool) -> dict[str, Run]:
    shutil.rmtree(tool.home, ignore_errors=True)
    project = tool.new_project("project")
    runs = {}
    for command in ONCE:
        subprocess.run("sync", check=True)
        runs[f"`{command.replace('out/', '')}`"] = tool.run([CUCLANG, *command.split()], project)
        shutil.rmtree(project / "out", ignore_errors=True)
    for command in OFTEN:
        rounds = [tool.run([CUCLANG, *command.split()], project) for _ in range(7)]
        runs[f"`{command}`, warm"] = sorted(rounds, key=lambda run: run.seconds)[len(rounds) // 2]
    shutil.rmtree(project)
    runs["`store gc`, of all that"] = tool.run([CUCLANG, "store", "gc"], tool.home)
    return runs


def cell(run: Run, floor: int) -> str:
    memory = f", {run.memory / MIB:.0f} MiB" if run.memory > 1.1 * floor else ""
    return f"{run.seconds * 1000:,.0f} ms{memory}"


def pixi(url: str, environments: list[tuple[int, str]], libraries: list[str]) -> Tool:
    """The peers' package list, with an environment for each entry of the matrix."""
    text = f'[workspace]\nchannels = ["{url}/conda-forge"]\nplatforms = ["linux-64"]\n'
    for number, (llvm, cuda) in enumerate(environments):
        specs = [spec.replace("22.1.0", str(llvm)).replace("12.9", cuda) for spec in channels.PEER_SPECS]
        pairs = [spec.partition("=") for spec in specs + libraries]
        text += f"[feature.e{number}.dependencies]\n"
        text += "".join(f'"{name}" = "{version + "." if version else ""}*"\n' for name, _, version in pairs)
    text += "[environments]\n" + "".join(f'e{n} = ["e{n}"]\n' for n in range(len(environments)))
    program = prefix("benches/peers.toml") / "bin/pixi"
    return Tool("pixi", WORK / "runs/pixi", [program, "lock"], {"pixi.toml": text}, {})


def locking(name: str, ours: Tool, peer: Tool) -> None:
    ours = replace(
        ours, install=[CUCLANG, "lock"], project_files={"cuclang.toml": ours.project_files["cuclang.toml"]}
    )

    def warm(tool: Tool, round: int) -> Run:
        return tool.run(tool.install, tool.new_project(f"warm-{round}"))

    def cold(tool: Tool, _: int) -> Run:
        shutil.rmtree(tool.home, ignore_errors=True)
        return warm(tool, -1)

    compare(f"`lock` of {name}, with an empty cache", [ours, peer], 5, cold)
    compare(f"`lock` of {name}, with the index cached", [ours, peer], 5, warm)


def main() -> None:
    folder: Path = WORK / "mirror/commands"
    for manifest in MANIFESTS:
        subprocess.run([CUCLANG, "mirror", "--locked", "--manifest", manifest, folder], check=True)
    # A child's peak memory starts at its parent's, so the index is read in another process.
    with ProcessPoolExecutor(1) as other:
        other.submit(
            channels.fill_index, folder / "conda-forge", [m.with_suffix(".lock") for m in MANIFESTS]
        ).result()
    url = Mirror(folder).url
    small, large = (cuclang(url, manifest) for manifest in MANIFESTS)
    locking("the default manifest", small, pixi(url, [(22, "12.9")], []))
    locking(
        "the large one", large, pixi(url, [(n, c) for n in (21, 22) for c in ("12.9", "13.0")], LIBRARIES)
    )
    columns = [commands(small), commands(large)]
    # No child seems smaller than this process.
    floor = min(run.memory for run in columns[0].values())
    print("\n| Command | Default | Large |\n| --- | --- | --- |")
    for name in columns[0]:
        cells = (cell(runs[name], floor) for runs in columns)
        print(f"| {name} | {' | '.join(cells)} |")
    shutil.rmtree(WORK / "runs")


if __name__ == "__main__":
    main()
