"""A loopback relay whose connections can be cut, as a network's can."""

import socket
import threading
from contextlib import suppress


class Proxy:
    def __init__(self, target):
        self.lead_to(target)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._sockets = []
        self._lost = None
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        self.cuts = 0
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._sockets.append(self._listener)
        self.cut()

    def lead_to(self, target):
        """New connections go to this address. Those that are open stay where they are."""
        self._target = ("127.0.0.1", int(target.rpartition(":")[2]))

    def lose_reply(self, took_effect):
        """Cuts the connection in place of the first bytes that come back once this is true."""
        self._lost = took_effect

    def cut(self):
        sockets, self._sockets = self._sockets, []
        self.cuts += 1
        for each in sockets:
            with each, suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                far = socket.create_connection(self._target)
                self._sockets += [near, far]
                for ends in ((near, far, False), (far, near, True)):
                    ends[1].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._relay, args=ends, daemon=True).start()

    def _relay(self, source, sink, returning):
        with suppress(OSError):
            while data := source.recv(65536):
                if returning and (took_effect := self._lost) and took_effect():
                    self._lost = None
                    self.cut()
                    return
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)
