"""Times cuclang beside its peers against a loopback mirror, and compares with the targets."""

import argparse
import hashlib
import shutil
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import channels
from measure import MANIFEST, MIB, Run, Tool, compare, conclude, cuclang, pixi
from mirror import Mirror
from programs import CUCLANG, REPO, WORK, prefix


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
    return [rattler, pixi(mirror, channel, programs), mamba]


def from_bundle(ours: Tool) -> Tool:
    bundle = WORK / "runs/bundle.tar"
    ours.run([CUCLANG, "bundle", "--output", bundle], ours.home / "first")
    print(f"\nThe bundle has {bundle.stat().st_size / 1e6:.0f} MB, and is read from a file.")
    return replace(ours, install=[*ours.install, "--from", bundle])


def sha256(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds

    # A child's peak memory starts at its parent's, so the solver runs in another process.
    with ProcessPoolExecutor(1) as other:
        other.submit(channels.fill_peers, WORK / "mirror/peers", channels.PEER_SPECS).result()
        other.submit(channels.fill_ours, WORK / "mirror/conda-forge", MANIFEST.with_suffix(".lock")).result()
    programs = prefix("benches/peers.toml") / "bin"
    mirror = Mirror(WORK / "mirror")
    ours = cuclang(mirror.url)
    rattler, peer, mamba = peers(mirror, "peers", programs)

    def cold(tool: Tool, _: int) -> Run:
        return tool.cold_install(mirror)

    def second_project(tool: Tool, round: int) -> Run:
        return tool.run(tool.install, tool.new_project(f"second-{round}"))

    def run_true(tool: Tool, _: int) -> Run:
        return tool.run([tool.install[0], "run", "--", "true"], tool.home / "first")

    install, cold_lead = compare("Cold install from a lock", [ours, rattler, peer, mamba], 3 * rounds, cold)
    _, second_lead = compare("Second project with the same lock", [ours, peer], rounds, second_project)
    _, run_lead = compare("`run -- true`", [ours, peer], 20 * rounds, run_true)
    _, bundle_lead = compare("Cold install from a bundle", [from_bundle(ours), rattler], rounds, cold)
    same_archives = peers(mirror, "conda-forge", programs)
    compare("Cold install, peers given exactly cuclang's archives", [ours, *same_archives], rounds, cold)
    mirror.bytes_per_second = 50e6
    compare("Cold install over 50 MB/s", [ours, rattler, peer, mamba], (rounds + 1) // 2, cold)
    shutil.rmtree(WORK / "runs")

    targets = {
        "cold install at least 2x": cold_lead >= 2,
        "at most 225 MB downloaded": install.downloaded <= 225e6,
        "at most 600 MiB on disk": install.disk <= 600 * MIB,
        "at most 150 MiB of memory": install.memory <= 150 * MIB,
        "install from a bundle at least 4x": bundle_lead >= 4,
        "second project at least 20x": second_lead >= 20,
        "`run -- true` at least 5x": run_lead >= 5,
    }
    conclude(targets)


if __name__ == "__main__":
    main()
