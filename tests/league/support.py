"""A real `azul league serve`, and the bots that the tests hand in to it."""

import csv
import io
import json
import shutil
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import grpc
from google.protobuf.message_factory import GetMessageClass

from azul.league.folder import LeagueFolder
from azul.service.calls.api import SERVICES, path_of
from azul.v1 import league_pb2 as pb

LEAGUE_SERVICE = pb.DESCRIPTOR.services_by_name["LeagueService"]
METHODS = {method.name: method for s in (*SERVICES, LEAGUE_SERVICE) for method in s.methods}
SAMPLE = Path(__file__).parents[1] / "promises/stored/league-1"
WAIT = 240

# The clock is so long that a busy machine causes no forfeit, and the ladder rests after a few sets.
SHORT_SEASON = {"seconds": 60, "startup_seconds": 60, "margin": 250, "bosses": ["random"]}
SHORT_SEASON["public"] = True
SHORTEST_SEASON = SHORT_SEASON | {"margin": 1000}

# It prints and notes its WORD, which nobody but its owner and the organizer may ever read.
PYTHON_BOT = """
import sys, azul

class Bot:
    def choose(self, turn):
        print("WORD printed", file=sys.stderr)
        move = max(turn.game.legal_moves(), key=lambda move: turn.game.preview(move).to_line)
        return azul.Answer(move, value=1.5, note="WORD noted")

@azul.hookimpl
def azul_bots():
    return {"not-my-name": Bot}
"""

# It passes the check, whose rivals are all named Opponent, and crashes in every real game.
CRASHING_BOT = """
import json, sys

for line in sys.stdin:
    message = json.loads(line)
    if "start" in message:
        checked = any(name.startswith("Opponent") for name in message["start"]["players"])
        print('{"ready":{}}', flush=True)
    elif "turn" in message:
        assert checked, "WORD crashed"
        turn = message["turn"]
        answer = {"turn": turn["number"], "move": turn["legalMoves"][0]}
        print(json.dumps({"answer": answer}), flush=True)
"""


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def wheel_of(version):
    """Of a package named tiles."""
    about = f"tiles-{version}.dist-info"
    files = {
        "tiles.py": "COLORS = 5",
        f"{about}/METADATA": f"Metadata-Version: 2.1\nName: tiles\nVersion: {version}\n",
        f"{about}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{about}/RECORD": "",
    }
    return zipped(files)


def python_entry(word):
    return zipped({"bot.py": PYTHON_BOT.replace("WORD", word)})


def crashing_entry(word, first=""):
    source = first + CRASHING_BOT.replace("WORD", word)
    return zipped({"bot.toml": 'bot = "cmd:python3 main.py"', "main.py": source})


def rows_of(table):
    """A grading's CSV, by each person's name."""
    return {row["name"]: row for row in csv.DictReader(io.StringIO(table.lstrip("\ufeff")))}


def files_holding(folder, *words):
    words = [word.encode() for word in words]
    files = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    return [path for path, data in files.items() if any(word in data for word in words)]


def until(condition):
    deadline = time.monotonic() + WAIT
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.2)
    return value


class Caller:
    """`caller.GetLeague()` makes that call once, with this caller's token."""

    def __init__(self, league, token):
        self.league, self.token = league, token

    def __getattr__(self, name):
        method = METHODS[name]
        shape = [
            "stream" if s else "unary" for s in (method.client_streaming, method.server_streaming)
        ]
        parse = GetMessageClass(method.output_type).FromString
        send = getattr(self.league.channel, "_".join(shape))(path_of(method), None, parse)
        metadata = [("authorization", f"Bearer {self.token}")] if self.token else []

        def call(**fields):
            request = GetMessageClass(method.input_type)(**fields).SerializeToString()
            sent = iter([request]) if method.client_streaming else request
            reply = send(sent, metadata=metadata, timeout=WAIT)
            if not method.server_streaming:
                return reply
            try:
                return next(reply)
            finally:
                reply.cancel()

        return call

    def hand_in(self, archive):
        """The version, once its check is over."""
        return self.checked(self.Submit(data=archive).version.number)

    def checked(self, number):
        until(lambda: self.GetVersion(version=number).version.status >= pb.VERSION_STATUS_ACCEPTED)
        return self.GetVersion(version=number)

    def games(self, **filters):
        games, token = [], ""
        while True:
            page = self.ListGames(page_size=7, page_token=token, **filters)
            games += page.games
            if not (token := page.next_page_token):
                return games


class League:
    """A league's folder, and its server while that runs."""

    def __init__(self, path, *flags):
        self.path, self.flags = path, list(map(str, flags))
        self.log = path.with_suffix(".log")
        self.process = None
        self.tokens = {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process:
            self.stop()

    def configure(self, **settings):
        self.path.mkdir(exist_ok=True)
        lines = [f"{key} = {json.dumps(value)}" for key, value in settings.items()]
        (self.path / "league.toml").write_text("\n".join(lines))
        return self

    def from_sample(self, sample=SAMPLE):
        """A paused league with games. Owner has three versions, and Rival always crashes."""
        shutil.copytree(sample, self.path)
        self.expected = json.loads((sample / "expected.json").read_bytes())
        self.tokens = dict(self.expected["tokens"])
        return self

    def invite(self, *names):
        members = self.organizer.Invite(roster="\n".join(["Name", *names]).encode()).members
        self.tokens |= {member.entrant: member.token for member in members}
        return [self[name] for name in names]

    def start(self):
        flags = ["--port=0", "--http-port=0", "--json", "--exit-with-parent", *self.flags]
        command = [sys.executable, "-m", "azul", "league", "serve", self.path, *flags]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log)
        with self.process.stdout as ready:
            line = ready.readline()
        assert line, self.log.read_text()
        self.address = json.loads(line)["grpc"]
        self.channel = grpc.insecure_channel(self.address)
        return self

    def azul(self, command, *arguments, status=0):
        """Runs `azul league COMMAND DIR ...`, and returns what it printed to stdout and stderr."""
        words = [sys.executable, "-m", "azul", "league", command, self.path, *map(str, arguments)]
        done = subprocess.run(words, capture_output=True, timeout=WAIT)
        assert done.returncode == status, done.stderr
        return done.stdout.decode(), done.stderr.decode()

    def stop(self, kill=False):
        self.channel.close()
        process, self.process = self.process, None
        process.kill() if kill else process.terminate()
        assert process.wait(WAIT) == (-9 if kill else 0), self.log.read_text()

    def __getitem__(self, name):
        return Caller(self, self.tokens[name])

    @property
    def stranger(self):
        return Caller(self, "")

    @property
    def organizer(self):
        return Caller(self, LeagueFolder(self.path).organizer_token)

    def rest(self):
        """Waits until no game is left to play, and the leaderboard has counted them all."""

        def state():
            rated = [g for g in self.organizer.games() if g.kind == pb.GAME_KIND_RATED]
            rated = [game for game in rated if not game.voided_for]
            overview = self.organizer.GetOverview()
            busy = overview.working or overview.unchecked
            return not busy and self.organizer.GetLeaderboard().games == len(rated) and len(rated)

        # The last fit may find that more games are needed, so look twice.
        until(lambda: (first := state()) and not time.sleep(0.6) and state() == first)
