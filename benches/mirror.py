"""A loopback file server that counts its bytes and can imitate a slower link."""

import io
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

SLICE = 256 << 10


class Mirror(ThreadingHTTPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, root: Path) -> None:
        super().__init__(("127.0.0.1", 0), partial(Handler, directory=str(root)))
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.sent = 0
        self.bytes_per_second: float | None = None
        self._link_free_at = 0.0
        self._lock = threading.Lock()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def carry(self, count: int) -> None:
        """Accounts for bytes on the one link that all connections share."""
        with self._lock:
            self.sent += count
            if self.bytes_per_second is None:
                return
            now = time.monotonic()
            self._link_free_at = max(self._link_free_at, now - 0.01) + count / self.bytes_per_second
            wait = self._link_free_at - now
        time.sleep(max(wait, 0))


class Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Mirror

    def copyfile(self, source: Any, outputfile: Any) -> None:
        # sendfile keeps the server from taking processor time from the program being measured.
        size = source.seek(0, io.SEEK_END)
        step = SLICE if self.server.bytes_per_second else max(size, 1)
        for offset in range(0, size, step):
            count = min(step, size - offset)
            self.server.carry(count)
            self.connection.sendfile(source, offset, count)

    def log_message(self, format: str, *args: Any) -> None:
        pass
