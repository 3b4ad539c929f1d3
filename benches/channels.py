"""Fills the benchmark's mirror, once, with one small channel for each package list."""

import asyncio
import json
import shutil
import tomllib
import urllib.request
from pathlib import Path

from rattler import BuildString, Gateway, GenericVirtualPackage, PackageName, RepoDataRecord, Version, solve

# The smallest list that gives the peers a toolchain of the same reach.
PEER_SPECS = [
    "clangxx=22.1.0",
    "clang-tools=22.1.0",
    "llvm-tools=22.1.0",
    "cuda-version=12.9",
    "cuda-nvcc-tools",
    "cuda-crt-dev_linux-64",
    "cuda-cudart-dev_linux-64",
    "libcurand-dev",
    "sysroot_linux-64=2.28",
    "libstdcxx-devel_linux-64=14",
    "libgcc-devel_linux-64=14",
]
MACHINE = {"__unix": "0", "__linux": "4.18", "__glibc": "2.28"}


def fill_peers(channel: Path) -> None:
    """What the peers would install: the whole closure of their list."""
    if not channel.exists():
        virtual = [
            GenericVirtualPackage(PackageName(n), Version(v), BuildString("0")) for n, v in MACHINE.items()
        ]
        write(channel, asyncio.run(solve(["conda-forge"], PEER_SPECS, virtual_packages=virtual)))


def fill_ours(channel: Path, lock: Path) -> None:
    """Exactly the archives of cuclang's lock."""
    files = set(tomllib.loads(lock.read_text())["toolchain"][0]["archives"])
    if files != {str(file.relative_to(channel)) for file in archives(channel)}:
        names = [Path(file).name.rsplit("-", 2)[0] for file in files]
        query = Gateway().query(["conda-forge"], ["linux-64", "noarch"], names, recursive=False)
        records = [record for subdir in asyncio.run(query) for record in subdir]
        write(channel, [r for r in records if f"{r.subdir}/{r.file_name}" in files])


def archives(channel: Path) -> list[Path]:
    return sorted([*channel.glob("*/*.conda"), *channel.glob("*/*.tar.bz2")])


def write(channel: Path, records: list[RepoDataRecord]) -> None:
    staging = channel.with_suffix(".staging")
    for stale in (channel, staging):
        shutil.rmtree(stale, ignore_errors=True)
    for subdir in ("linux-64", "noarch"):
        (staging / subdir).mkdir(parents=True)
        index: dict[str, dict[str, object]] = {
            "info": {"subdir": subdir},
            "packages": {},
            "packages.conda": {},
        }
        for record in (record for record in records if record.subdir == subdir):
            urllib.request.urlretrieve(record.url, staging / subdir / record.file_name)
            fields = json.loads(record.to_json())
            for origin in ("url", "channel"):
                fields.pop(origin, None)
            # The list is already solved, and each peer is to install exactly it.
            fields.update(depends=[], constrains=[])
            index["packages.conda" if record.file_name.endswith(".conda") else "packages"][
                record.file_name
            ] = fields
        (staging / subdir / "repodata.json").write_text(json.dumps(index))
    staging.rename(channel)
