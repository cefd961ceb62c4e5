"""What passes between the referee and a bot's process.

The referee sends frames: a kind, a length and a body. A bot's host answers in lines of JSON, never pickles: an
action's code, or a list that starts with one of the words below. A worker answers with a length and a body.
"""

import json
import socket
import struct

LOAD, START, DECIDE, EXPLAIN, FINISH, WORK = b"L", b"S", b"D", b"E", b"F", b"W"
READY, EXPLAINED, FAILED, COMPILING, COMPILED = "ready", "explained", "failed", "compiling", "compiled"

MAX_LINE = 200_000
FAULTS_FILE = "faults.txt"
_HEADER = struct.Struct("<cI")


def frame(kind: bytes, body: bytes = b"") -> bytes:
    return _HEADER.pack(kind, len(body)) + body


def read_frame(link: socket.socket) -> tuple[bytes, bytes]:
    """Unbuffered, since a host and its forks take turns on one socket."""
    kind, size = _HEADER.unpack(read(link, _HEADER.size))
    return kind, read(link, size)


def read(link: socket.socket, size: int) -> bytes:
    content = b""
    while len(content) < size:
        if not (more := link.recv(size - len(content))):
            raise EOFError
        content += more
    return content


def say(link: socket.socket, *words: object) -> None:
    link.sendall(json.dumps(words).encode() + b"\n")
