"""A network between the browser and the server, on loopback, that can be cut or go silent."""

import socket
import threading
from contextlib import suppress


class Relay:
    def __init__(self, port):
        self._port, self._state, self._sockets = int(port), "open", []
        self._door = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._door.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._door.accept()
                if self._state == "cut":
                    near.close()
                    continue
                far = socket.create_connection(("127.0.0.1", self._port))
                self._sockets += [near, far]
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source, sink):
        with suppress(OSError):
            while content := source.recv(65536):
                if self._state == "open":
                    sink.sendall(content)
        if self._state != "silent":
            with suppress(OSError):
                sink.shutdown(socket.SHUT_RDWR)

    def _drop_all(self):
        while self._sockets:
            with self._sockets.pop() as one, suppress(OSError):
                one.shutdown(socket.SHUT_RDWR)

    def cut(self):
        self._state = "cut"
        self._drop_all()

    def silence(self):
        self._state = "silent"

    def restore(self):
        self._drop_all()
        self._state = "open"

    def close(self):
        self.cut()
        with self._door, suppress(OSError):
            self._door.shutdown(socket.SHUT_RDWR)
