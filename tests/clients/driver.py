"""Talks to the driver of one client; drivers/README.md has the commands."""

import os
import queue
import subprocess
import threading
from pathlib import Path

from azul.v1.errors_pb2 import ErrorReason

LANGUAGES = ("typescript", "go", "java", "rust")
DRIVERS = Path(__file__).parent / "drivers"
CLIENTS = Path(__file__).parents[2] / "clients"
PATIENCE = 90


def java(folder, main):
    classpath = f"{folder}{os.pathsep}{(DRIVERS / 'java/target/classpath').read_text()}"
    return ["java", "-XX:TieredStopAtLevel=1", "-Dfile.encoding=UTF-8", "-cp", classpath, main]


def driver_command(name):
    if name == "java":
        return java(DRIVERS / "java/target/classes", "Driver")
    return {
        "typescript": ["node", DRIVERS / "typescript/node.js"],
        "browser": ["node", DRIVERS / "typescript/browser.js"],
        "go": [CLIENTS / ".build/go-driver"],
        "rust": [CLIENTS / "rust/target/debug/driver"],
    }[name]


def example_bot_command(language):
    if language == "java":
        return java(CLIENTS / "java/target/test-classes", "example.ExampleBot")
    return {
        "typescript": ["node", CLIENTS / "typescript/dist/examples/bot.js"],
        "go": [CLIENTS / ".build/go-bot"],
        "rust": [CLIENTS / "rust/target/debug/examples/bot"],
    }[language]


class Failure(Exception):
    """The client's typed error."""

    def __init__(self, code, reason, *message):
        self.code = int(code)
        self.reason = ErrorReason.Name(int(reason)).removeprefix("ERROR_REASON_")
        super().__init__(f"{self.reason} ({self.code}): {' '.join(message)}")


class Driver:
    def __init__(self, name, command):
        self.name = name
        self.idle = True
        env = {key: value for key, value in os.environ.items() if not key.startswith("AZUL_")}
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8", env=env
        )
        self._lines = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self):
        with self._process.stdout as lines:
            for line in lines:
                self._lines.put(line.removesuffix("\n").split("\t"))
        self._lines.put(["exited"])

    def send(self, *words):
        self.idle = False
        print(*words, sep="\t", file=self._process.stdin, flush=True)

    def read(self):
        kind, *words = self._lines.get(timeout=PATIENCE)
        self.idle = kind in ("ok", "error")
        if kind == "error":
            raise Failure(*words)
        assert kind != "exited"
        return kind, words

    def expect(self, wanted):
        kind, words = self.read()
        assert kind == wanted, words
        return words

    def call(self, *words):
        self.send(*words)
        return self.expect("ok")

    def connect(self, address, key="", ca="", retry_seconds=60):
        self.call("connect", address, key, ca, retry_seconds)
        return self

    def connect_to(self, server, **options):
        address = f"http://{server.http_address}" if self.name == "browser" else server.address
        return self.connect(address, **options)

    def close(self):
        self._process.stdin.close()
        if not self.idle:
            self._process.terminate()
        try:
            self._process.wait(PATIENCE)
        finally:
            self._process.kill()
