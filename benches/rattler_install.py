"""Installs every package of a channel with py-rattler, and prints the seconds that took.

Python's start-up and the reading of the list are left out, to py-rattler's advantage.
"""

import asyncio
import os
import sys
import time
from pathlib import Path

from rattler import Channel, RepoData, install


async def main(channel_dir: str, channel_url: str, prefix: str, cache: str) -> None:
    indexes = Path(channel_dir).glob("*/repodata.json")
    records = [
        record
        for index in indexes
        for record in RepoData.from_path(index).into_repo_data(Channel(channel_url))
    ]
    started = time.perf_counter()
    await install(records, target_prefix=prefix, cache_dir=Path(cache), show_progress=False)
    print(time.perf_counter() - started, flush=True)
    # py-rattler's threads sometimes crash while Python shuts down.
    os._exit(0)


asyncio.run(main(*sys.argv[1:]))
