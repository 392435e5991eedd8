"""Plain gRPC with no retries, so that a test sees exactly what the server does."""

import json
import queue
import random
import time
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.request import ProxyHandler, build_opener

import grpc
import pytest
from google.protobuf.message_factory import GetMessageClass
from google.rpc import error_details_pb2, status_pb2

from azul.service.access.keys import Caller
from azul.service.calls.api import SERVICES, Api, path_of
from azul.service.config import Config
from azul.service.upkeep.opening import Upkeep
from azul.v1 import match_pb2, play_pb2

METHODS = {method.name: method for service in SERVICES for method in service.methods}
WAIT = 60
WAITING = match_pb2.MATCH_STATUS_WAITING
RUNNING = match_pb2.MATCH_STATUS_RUNNING
OVER = match_pb2.MATCH_STATUS_OVER


class Seated(NamedTuple):
    id: str
    creator: str
    tokens: list[str]


class Wire:
    """`wire.GetMatch(match_id=...)` makes that call."""

    def __init__(self, address, key=None, credentials=None, options=()):
        options = [("grpc.use_local_subchannel_pool", 1), *options]
        if credentials:
            self.channel = grpc.secure_channel(str(address), credentials, options)
        else:
            self.channel = grpc.insecure_channel(str(address), options)
        self.metadata = [("azul-understands", "special_factories")]
        self.metadata += [("authorization", f"Bearer {key}")] if key else []

    def __getattr__(self, name):
        if name not in METHODS:
            raise AttributeError(name)
        return lambda **fields: self.raw(name, self.request(name, **fields))

    def request(self, method, /, **fields):
        return GetMessageClass(METHODS[method].input_type)(**fields).SerializeToString()

    def stub(self, name):
        method = METHODS[name]
        shape = [
            "stream" if s else "unary" for s in (method.client_streaming, method.server_streaming)
        ]
        parse = GetMessageClass(method.output_type).FromString
        return getattr(self.channel, "_".join(shape))(path_of(method), None, parse)

    def raw(self, name, request):
        return self.stub(name)(request, metadata=self.metadata, timeout=WAIT)

    def future(self, method, /, **fields):
        request = self.request(method, **fields)
        return self.stub(method).future(request, metadata=self.metadata, timeout=WAIT)

    def start(self, **settings):
        """Creates a match, and takes every open seat."""
        created = self.CreateMatch(**settings)
        tokens = [
            ""
            if seat.bot
            else self.JoinMatch(
                match_id=created.match.id,
                name=f"P{index}",
                invitation=created.invitations[index] if created.invitations else "",
            ).token
            for index, seat in enumerate(created.match.seats)
        ]
        return Seated(created.match.id, created.creator_token, tokens)

    def get(self, table):
        return self.GetMatch(match_id=table.id, token=table.creator).match

    def next_move(self, table, **more):
        """The fields of a legal `SubmitMove`; the same ones for the same position."""
        match = self.get(table)
        move = random.Random(match.turn).choice(match.legal_moves)
        token = table.tokens[match.state.to_move]
        return {"match_id": table.id, "token": token, "turn": match.turn, "move": move, **more}

    def move(self, table, count=1):
        return [self.SubmitMove(**self.next_move(table)).event for _ in range(count)]

    def events(self, table):
        polled = self.PollEvents(match_id=table.id, token=table.creator, wait_seconds=0)
        return [frame.event for frame in polled.frames]

    def result(self, table):
        """Waits for the end."""
        *_, last = self.WatchMatch(match_id=table.id, token=table.creator)
        return last.event.ended.result

    def attach(self, table, seat):
        stream = PlayStream(self)
        stream.send(attach={"match_id": table.id, "token": table.tokens[seat]})
        return stream


class PlayStream:
    def __init__(self, wire):
        self.requests = queue.SimpleQueue()
        self.call = wire.raw("Play", iter(self.requests.get, None))
        self.call.add_done_callback(lambda _: self.requests.put(None))

    def send(self, **fields):
        self.requests.put(play_pb2.PlayRequest(**fields).SerializeToString())

    def hear(self, kind):
        message = next(self.call)
        assert message.WhichOneof("kind") == kind, message
        return getattr(message, kind)

    def answer(self, turn):
        self.send(answer={"turn": turn.number, "move": turn.legal_moves[0]})


@asynccontextmanager
async def serving(**settings):
    """Calls with no transport, in this process, so that a test can count passes of the loop."""
    upkeep = await Upkeep.open(Config(**settings))
    await upkeep.start()
    handlers = Api(upkeep.lobby).handlers

    def call(name, /, **fields):
        request = GetMessageClass(METHODS[name].input_type)(**fields)
        return handlers[path_of(METHODS[name])](request, Caller("", "127.0.0.1"))

    call.lobby = upkeep.lobby
    try:
        yield call
    finally:
        await upkeep.close()


def reason_of(error):
    for key, value in error.trailing_metadata() or ():
        if key == "grpc-status-details-bin":
            info = error_details_pb2.ErrorInfo()
            status_pb2.Status.FromString(value).details[0].Unpack(info)
            assert info.domain == "azul-arena"
            return info.reason
    return error.code().name


@contextmanager
def refused(reason, saying=""):
    with pytest.raises(grpc.RpcError) as caught:
        yield
    assert reason_of(caught.value) == reason, caught.value
    assert saying in caught.value.details()


def until(condition):
    deadline = time.monotonic() + WAIT
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.03)
    return value


def metrics(server):
    """The samples of a server that was started with `--metrics-port 0`."""
    # With `--processes`, each of the servers logs a port of its own too.
    own_lines = until(lambda: [line for line in log_of(server) if "server" not in line])
    address = next(line for line in reversed(own_lines) if line["event"] == "serving")
    with build_opener(ProxyHandler({})).open(f"http://{address['metrics']}/metrics") as page:
        lines = page.read().decode().splitlines()
    return {n: float(v) for n, v in (line.rsplit(" ", 1) for line in lines if line[0] != "#")}


def log_of(server):
    return [json.loads(line) for line in server.log.splitlines() if line.startswith('{"time"')]


@contextmanager
def full_disk(server):
    """No file of the server's may grow, which SQLite meets as it meets a full disk."""
    import resource  # which Windows lacks

    limits = resource.prlimit(server.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (1, limits[1]))
    yield
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, limits)


def children_of(pid):
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return {int(child) for path in lists for child in path.read_text().split()}


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


linux_only = pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="it needs Linux")
