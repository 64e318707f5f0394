"""Run `dask ...` or `perudo ...`, and end the process before any socket can use another address."""

import os
import sys
from importlib.metadata import entry_points


def keep_to_loopback(event, arguments):
    if event in ("socket.bind", "socket.connect", "socket.sendto") and arguments[1][0] != "127.0.0.1":
        print(f"{event} left the loopback address: {arguments[1]}", file=sys.stderr, flush=True)
        os._exit(99)


if __name__ == "__main__":
    sys.addaudithook(keep_to_loopback)
    del sys.argv[0]
    entry_points(group="console_scripts")[sys.argv[0]].load()()
