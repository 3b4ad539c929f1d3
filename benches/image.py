"""Times `cuclang image` beside crane and buildah on the same tree, and the sandbox beside bubblewrap."""

import argparse
import os
import shutil
import subprocess
from dataclasses import replace

from measure import MANIFEST, MIB, Run, Tool, compare, conclude, cuclang
from programs import CUCLANG, WORK, prefix

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--rounds", type=int, default=3)
rounds = parser.parse_args().rounds

crane = prefix("benches/peers.toml") / "bin/crane"
mirror = WORK / "mirror/image"
subprocess.run([CUCLANG, "mirror", "--locked", "--manifest", MANIFEST, mirror], check=True)
ours = replace(cuclang(mirror.as_uri()), install=[CUCLANG, "image", "--output", "out/image"])
shutil.rmtree(ours.home, ignore_errors=True)
project = ours.new_project("first")
cold = ours.run(ours.install, project)
ours.run(["umoci", "unpack", "--rootless", "--image", "out/image:llvm22-cuda12.9", "unpacked"], project)

SCRIPTS = {
    "tar and crane": f"tar -C unpacked/rootfs -cf scratch/tree.tar . && '{crane}' append -f scratch/tree.tar"
    " -t localhost/a --oci-empty-base -o out/image.tar",
    "buildah": "b='buildah --root scratch/root --runroot scratch/run --storage-driver overlay'; c=$($b from scratch)"
    " && $b add $c unpacked/rootfs / && $b commit --rm --disable-compression=false $c oci:out/image",
}
peers = [replace(ours, name=name, install=["sh", "-c", script]) for name, script in SCRIPTS.items()]
sizes: dict[str, int] = {}


def again(tool: Tool, _: int) -> Run:
    for folder in (project / "out", project / "scratch"):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
    os.sync()
    run = tool.run(tool.install, project)
    sizes[tool.name] = sum(file.stat().st_size for file in (project / "out").rglob("*"))
    return run


def first(tool: Tool, round: int) -> Run:
    shutil.rmtree(ours.home / "store/v1/layers", ignore_errors=True)
    return again(tool, round)


built, lead = compare("A gzip image", [ours, *peers], rounds, first)
print(f"Sizes in MB: {', '.join(f'{name} {size / 1e6:.0f}' for name, size in sizes.items())}.")
print(f"Memory: {built.memory / MIB:.0f} MiB, or {cold.memory / MIB:.0f} MiB from an empty store.")
first(ours, 0)
anew = replace(ours, name="cuclang, first build")
_, rebuild_lead = compare(
    "The same image again",
    [ours, anew],
    rounds,
    lambda tool, round: (first if tool is anew else again)(tool, round),
)

sandbox = replace(ours, install=[CUCLANG, "run", "--sandbox", "--", "true"])
bare = replace(ours, name="bubblewrap", install=["bwrap", "--unshare-all", "--ro-bind", "/", "/", "true"])
entry, ratio = compare(
    "Entering the sandbox", [sandbox, bare], 100, lambda tool, _: tool.run(tool.install, project)
)
shutil.rmtree(ours.home)

conclude(
    {
        "image at least 3x": lead >= 3,
        "at most 5% larger": sizes[ours.name] <= 1.05 * min(sizes[peer.name] for peer in peers),
        "at most 260 MB": sizes[ours.name] <= 260e6,
        "at most 200 MiB of memory": max(built.memory, cold.memory) <= 200 * MIB,
        "the same image again at least 20x": rebuild_lead >= 20,
        "sandbox within 15 ms of bubblewrap": entry.seconds * (1 - ratio) <= 15,
    }
)
