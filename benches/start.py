"""Times the way from a bare Debian to a compiled kernel, beside pixi with nvcc. Needs root, for debootstrap."""

import argparse
import os
import shutil
import subprocess
import tarfile
from pathlib import Path

import channels
from measure import MANIFEST, Run, Tool, compare, conclude, cuclang, pixi
from mirror import Mirror
from programs import CUCLANG, REPO, WORK, prefix

NVCC_SPECS = ["cuda-nvcc", "cuda-version=12.9"]
COMPILE = "nvcc -arch=sm_90 kernel.cu -o kernel"
ROOT, SERVED = WORK / "debian", WORK / "mirror"

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--rounds", type=int, default=5)
rounds = parser.parse_args().rounds

if not ROOT.exists():
    packages = "--include=ca-certificates,curl,python3-pip"
    subprocess.run(
        ["debootstrap", "--variant=minbase", packages, "trixie", ROOT.with_suffix(".new")], check=True
    )
    ROOT.with_suffix(".new").rename(ROOT)
shutil.rmtree(SERVED / "release", ignore_errors=True)
settings = {"DIST": str(SERVED / "release"), "BUILT": str(CUCLANG)}
subprocess.run([REPO / "scripts/release", "x86_64"], env=os.environ | settings, check=True)
channels.fill_ours(SERVED / "conda-forge", MANIFEST.with_suffix(".lock"))
channels.fill_peers(SERVED / "nvcc", NVCC_SPECS)
programs = prefix("benches/peers.toml") / "bin"
with tarfile.open(SERVED / "pixi.tar.gz", "w:gz", compresslevel=6, dereference=True) as archive:
    archive.add(programs / "pixi", "bin/pixi")
    # Its own releases are static, and the channel's build is not.
    for line in subprocess.check_output(["ldd", programs / "pixi"], text=True).splitlines():
        if str(programs.parent) in line:
            archive.add(line.split()[2], f"lib/{line.split()[0]}")
mirror = Mirror(SERVED)


def contained(name: str, tool: Tool, script: str) -> Tool:
    mounts: list[str | Path] = ["--ro-bind", ROOT, "/", "--bind", tool.home, "/root", "--tmpfs", "/tmp"]
    bwrap: list[str | Path] = ["bwrap", *mounts, "--proc", "/proc", "--dev", "/dev", "--chdir", "/root/first"]
    variables = (
        f"export HOME=/root PATH=/root/bin:/usr/bin CUCLANG_MIRROR={mirror.url} R={mirror.url}/release"
    )
    files = tool.project_files | {"kernel.cu": (REPO / "tests/cases/a_plain.cu").read_text()}
    return Tool(name, tool.home, [*bwrap, "sh", "-ec", f"{variables}; {script}; test -x kernel"], files, {})


def cold(tool: Tool, _: int) -> Run:
    return tool.cold_install(mirror)


run = f"cuclang run --locked -- {COMPILE}"
(wheel,) = SERVED.glob("release/*.whl")
pip = f"pip install --no-index --target ~ $R/{wheel.name}"
scripts = {
    "the install script": f"curl -fsS $R/install.sh | CUCLANG_RELEASE=$R sh -s ~/bin; {run}",
    "the wheel": f"{pip}; {run}",
}
theirs = f"curl -fsS {mirror.url}/pixi.tar.gz | tar xz -C ~; pixi run --frozen {COMPILE}"
peer = contained("pixi", pixi(mirror, "nvcc", programs), theirs)
targets = {}
for name, script in scripts.items():
    tools = [contained("cuclang", cuclang(mirror.url), script), peer]
    targets[f"{name} at least 2x"] = compare(f"With {name}", tools, rounds, cold)[1] >= 2
shutil.rmtree(WORK / "runs")
conclude(targets)
