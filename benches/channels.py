"""Fills the benchmark's mirror, once, with one small channel for each package list."""

import asyncio
import json
import shutil
import tomllib
import urllib.request
from pathlib import Path

from rattler import (
    BuildString,
    Gateway,
    GenericVirtualPackage,
    PackageName,
    RepoDataRecord,
    Subdir,
    Version,
    solve,
)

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
SUBDIRS = [Subdir("linux-64"), Subdir("noarch")]
MACHINE = {"__unix": "0", "__linux": "4.18", "__glibc": "2.28"}


def fill_peers(channel: Path, specs: list[str]) -> None:
    """What the peers would install: the whole closure of their list."""
    if not channel.exists():
        virtual = [
            GenericVirtualPackage(PackageName(n), Version(v), BuildString("0")) for n, v in MACHINE.items()
        ]
        write(channel, asyncio.run(solve(["conda-forge"], specs, virtual_packages=virtual)))


def fill_ours(channel: Path, lock: Path) -> None:
    """Exactly the archives of cuclang's lock."""
    files = set(tomllib.loads(lock.read_text())["toolchain"][0]["archives"])
    if files != {str(file.relative_to(channel)) for file in archives(channel)}:
        names = [Path(file).name.rsplit("-", 2)[0] for file in files]
        query = Gateway().query(["conda-forge"], SUBDIRS, names, recursive=False)
        records = [record for subdir in asyncio.run(query) for record in subdir]
        write(channel, [r for r in records if f"{r.subdir}/{r.file_name}" in files])


def archives(channel: Path) -> list[Path]:
    return sorted([*channel.glob("*/*.conda"), *channel.glob("*/*.tar.bz2")])


def fill_index(channel: Path, locks: list[Path]) -> None:
    """Every version of every package that the locks or the peers may need, with no archives."""
    if not (channel / "noarch/repodata.json").exists():
        names = {archive["name"] for lock in locks for archive in tomllib.loads(lock.read_text())["archive"]}
        specs = [*names, "clang", *(spec.split("=")[0] for spec in PEER_SPECS)]
        query = Gateway().query(["conda-forge"], SUBDIRS, specs, recursive=True)
        write_index(channel, [record for subdir in asyncio.run(query) for record in subdir], {})


def write(channel: Path, records: list[RepoDataRecord]) -> None:
    staging = channel.with_suffix(".staging")
    for stale in (channel, staging):
        shutil.rmtree(stale, ignore_errors=True)
    # The list is already solved, and each peer is to install exactly it.
    write_index(staging, records, {"depends": [], "constrains": []})
    for record in records:
        urllib.request.urlretrieve(record.url, staging / record.subdir / record.file_name)
    staging.rename(channel)


def write_index(channel: Path, records: list[RepoDataRecord], overrides: dict[str, list[str]]) -> None:
    for subdir in map(str, SUBDIRS):
        index: dict[str, dict[str, object]] = {
            "info": {"subdir": subdir},
            "packages": {},
            "packages.conda": {},
        }
        for record in (record for record in records if record.subdir == subdir):
            fields = {
                key: value
                for key, value in json.loads(record.to_json()).items()
                if key not in ("url", "channel")
            }
            section = "packages.conda" if record.file_name.endswith(".conda") else "packages"
            index[section][record.file_name] = fields | overrides
        (channel / subdir).mkdir(parents=True, exist_ok=True)
        (channel / subdir / "repodata.json").write_text(json.dumps(index))
