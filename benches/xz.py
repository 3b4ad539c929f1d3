"""Times the install of a multi-block xz archive of real CUDA files beside tar and xz."""

import os
import shutil
import subprocess
from dataclasses import replace

from measure import MIB, Run, Tool, compare, conclude, cuclang
from programs import CUCLANG, WORK, prefix

ARCHIVE = WORK / "mirror/xz/toolkit.tar.xz"
FILES = "bin/{ptxas,nvlink,fatbinary.real} include nvvm lib/lib{cudart_static.a,cublas*.so*,cudnn_adv.so*}"

if not ARCHIVE.exists():
    ARCHIVE.parent.mkdir(parents=True, exist_ok=True)
    pack = f'tar -c --transform \'s/[.]real$//\' {FILES} | xz -2 -T0 --block-size=24MiB > "$0.new" && mv "$0.new" "$0"'
    subprocess.run(
        ["bash", "-o", "pipefail", "-c", pack, ARCHIVE], cwd=prefix("benches/large.toml"), check=True
    )
digest = subprocess.check_output(["sha256sum", ARCHIVE], text=True).split()[0]
unpacked = int(
    subprocess.check_output(["xz", "--robot", "--list", ARCHIVE], text=True).splitlines()[-1].split()[4]
)

ours = cuclang("")
shutil.rmtree(ours.home, ignore_errors=True)
project = ours.new_project("project")
(project / "cuclang.toml").write_text(
    f'llvm.version = "22"\n[cuda]\nversion = "12.9"\nlibraries = ["cudnn"]\nurl = "{ARCHIVE.as_uri()}"\nsha256 = "{digest}"\n'
)
subprocess.run([CUCLANG, "install"], cwd=project, env=os.environ | ours.env, check=True)
# Each round starts with all else in the store.
store = ours.home / "store/v1"
entry = next(
    folder for folder in store.glob("unpacked/*") if "libcublasLt" in (folder / "contents.json").read_text()
)
SCRIPTS = {
    "sha256sum, then tar -xJf": 'sha256sum "$0" && tar -xJf "$0" -C out',
    "xz -T0, piped to tar": 'xz -dc -T0 "$0" | tar -x -C out',
}
peers = [
    replace(ours, name=name, install=["sh", "-c", script, str(ARCHIVE)]) for name, script in SCRIPTS.items()
]


def unpack(tool: Tool, _: int) -> Run:
    for folder in (entry, store / "toolchains", project / "out"):
        shutil.rmtree(folder, ignore_errors=True)
    (project / "out").mkdir()
    os.sync()
    return tool.run(tool.install, project)


print(f"The archive has {ARCHIVE.stat().st_size / 1e6:.0f} MB, and unpacks to {unpacked / 1e6:.0f} MB.")
run, over_serial = compare("Beside one thread", [ours, peers[0]], 3, unpack)
_, over_threaded = compare("Beside all threads", [ours, peers[1]], 3, unpack)
print(f"\ncuclang takes {run.memory / MIB:.0f} MiB of memory.")
shutil.rmtree(ours.home)
conclude(
    {
        "at least 1 GB": unpacked >= 1e9,
        "at least 2x sha256sum and tar": over_serial >= 2,
        "no slower than xz -T0": over_threaded >= 1,
    }
)
