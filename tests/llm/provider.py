"""A chat completions server on loopback, whose model does what a test says."""

import json
import re
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKENS = 100  # for each reply


def legal_moves(request):
    return re.findall(r"Legal moves: (.*)", request["messages"][0]["content"])[0].split()


class Provider(ThreadingHTTPServer):
    """`model(request)` gives a reply's text or body, an HTTP status, or a word of `_Handler`."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, model):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.model, self.requests, self.keys = model, [], set()
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(request)
        self.server.keys.add(key := self.headers["authorization"])
        reply = self.server.model(request)
        if reply == "HANG":
            self.server.closing.wait(60)
        elif isinstance(reply, int):
            self._send(reply, json.dumps({"error": {"message": f"trouble with {key}"}}))
        elif isinstance(reply, dict):
            self._send(200, json.dumps(reply))
        elif reply == "CUT":
            self._send(200, '{"choices": [{"mess', length=500)
        elif reply == "HALF":
            self._send(200, '{"choices": [{"mess')
        elif reply == "EMPTY":
            self._send(200, '{"error": "overloaded"}')
        else:
            message = {"role": "assistant", "content": reply}
            ending = "length" if reply.endswith("…") else "stop"
            choices = [{"index": 0, "message": message, "finish_reason": ending}]
            self._send(200, json.dumps({"choices": choices, "usage": {"total_tokens": TOKENS}}))

    def _send(self, status, body, length=None):
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.send_header("content-length", length or len(body.encode()))
            self.send_header("retry-after", "0")
            self.end_headers()
            self.wfile.write(body.encode())

    def log_message(self, *arguments):
        pass
