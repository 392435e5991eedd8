"""Clients that play and watch, and note all that the server tells them."""

import asyncio
import json
import random
from contextlib import suppress
from dataclasses import dataclass, field

from google.protobuf.json_format import MessageToDict, Parse
from websockets.asyncio.client import connect
from websockets.exceptions import WebSocketException

from azul.v1 import play_pb2
from azul_client import format_move

RULES = ["max_rounds=1", "house max_rounds=2", "gray max_rounds=2", "official"]


@dataclass
class Notes:
    """What the clients were told about one match."""

    id: str
    names: dict = field(default_factory=dict)  # by seat, as each join was answered
    hosted: set = field(default_factory=set)
    chosen: list = field(default_factory=list)  # (turn, seat, notation) of each move sent
    receipts: list = field(default_factory=list)  # the events that answered SubmitMove
    results: list = field(default_factory=list)
    watched: list = field(default_factory=list)  # each watcher's events


@dataclass
class ManagedNotes:
    """What a backend did to one match."""

    id: str
    kinds: list  # of the events that its calls must have added, in order
    deleted: bool = False


class Crowd:
    def __init__(self, clients, http_address):
        self._play_url = f"ws://{http_address}/azul.v1.MatchService/Play"
        self.results_by_websocket = 0
        self.matches = []
        self.managed = []
        self.moves = 0
        self.closing = False
        self._clients = clients
        self._moved = asyncio.Event()

    async def wait_for_moves(self, count):
        goal = self.moves + count
        while self.moves < goal:
            self._moved.clear()
            await self._moved.wait()

    async def keep_table_busy(self, seed, hosts_a_bot, clock):
        rng = random.Random(seed)
        while not self.closing:
            await self._play_match(rng, hosts_a_bot, clock)

    async def keep_managing(self, seed):
        rng = random.Random(seed)
        while not self.closing:
            await self._manage_match(rng)

    async def _manage_match(self, rng):
        """Uses each call of an app's backend, one after another, through any of the clients."""

        def client():
            return rng.choice(self._clients)

        empty = await client().create_match()
        guest = await client().join(empty.id, "Eve")
        await client().seat(empty.id, guest.token).leave()
        await client().abort_match(empty.id)
        self.managed.append(ManagedNotes(empty.id, ["joined", "left", "ended"]))

        players = [f"player {rng.getrandbits(64)}" for _ in range(2)]
        match = await client().create_match(labels={"app": "faults"}, player_ids=players)
        tokens = [(await client().join(match.id, name)).token for name in ("Ada", "Bob")]
        kinds = ["joined", "joined"]
        for _ in range(4):
            for _ in range(2):
                now = await client().get_match(match.id)
                seat = now.state.to_move
                waiting = await client().list_matches(player_id=players[seat], to_move=True)
                assert [row.id for row in waiting.matches] == [match.id]
                mover = client().seat(match.id, tokens[seat])
                await mover.submit(rng.choice(now.legal_moves), turn=now.turn)
            await client().take_back(match.id)
            await client().pause_match(match.id)
            tokens[seat] = await client().reassign_seat(match.id, seat=seat)
            await client().resume_match(match.id)
            kinds += ["moved", "moved", "taken_back", "paused", "reassigned", "resumed"]
        kinds += await self._make_offers(client, match.id, tokens)
        await client().seat(match.id, tokens[0]).resign()
        seats = await asyncio.gather(*(client().rematch(match.id, token) for token in tokens))
        (rematch,) = {seat.match_id for seat in seats}
        await client().delete_match(rematch)
        await client().erase_player(player_id=players[0])
        kinds += ["forfeited", "ended", "rematched", "erased"]
        self.managed += [ManagedNotes(match.id, kinds), ManagedNotes(rematch, [], deleted=True)]

    async def _make_offers(self, client, match_id, tokens):
        """A draw is declined and another withdrawn. Then a move is taken back by agreement."""

        def seat(index):
            return client().seat(match_id, tokens[index])

        for answering, answer in ((1, "decline"), (0, "withdraw")):
            await seat(0).offer("draw")
            assert not (await seat(answering).offer("draw", answer)).offers
        now = await client().get_match(match_id)
        mover = now.state.to_move
        await seat(mover).submit(now.legal_moves[0], turn=now.turn)
        await seat(mover).offer("take_back")
        assert (await seat(1 - mover).offer("take_back")).moves == now.moves
        return [*["offered"] * 4, "moved", "offered", "offered", "taken_back"]

    async def _play_match(self, rng, hosts_a_bot, clock):
        def client():
            return rng.choice(self._clients)

        players = rng.randint(2, 4)
        bots = ["random"] * hosts_a_bot
        match = await client().create_match(
            players, rules=rng.choice(RULES), seed=rng.getrandbits(32), bots=bots, clock=clock
        )
        notes = Notes(match.id, hosted=set(range(len(bots))))
        self.matches.append(notes)
        async with asyncio.TaskGroup() as tasks:
            for watch in (_stream, _poll):
                tasks.create_task(watch(client(), notes))
            for number in range(players - len(bots)):
                play = rng.choice([self._submit, self._converse, self._on_websocket])
                own = random.Random(rng.random())
                tasks.create_task(self._sit(client(), notes, f"Guest {number}", play, own))

    async def _sit(self, client, notes, name, play, rng):
        seat = await client.join(notes.id, name)
        assert notes.names.setdefault(seat.index, name) == name

        def choose(turn, legal_moves):
            move = rng.choice(legal_moves)
            notes.chosen.append((turn, seat.index, format_move(move)))
            self.moves += 1
            self._moved.set()
            return move

        notes.results.append(await play(client, seat, notes, choose))

    async def _converse(self, client, seat, notes, choose):
        return await seat.play(lambda turn: choose(turn.number, turn.legal_moves))

    async def _on_websocket(self, client, seat, notes, choose):
        """No client library retries for this one, so it connects again and repeats its answer."""
        answers = {}
        while True:
            with suppress(OSError, EOFError, WebSocketException):
                async with connect(self._play_url, proxy=None) as socket:
                    attach = {"matchId": notes.id, "token": seat.token}
                    await socket.send(json.dumps({"attach": attach}))
                    async for text in socket:
                        if "error" in json.loads(text):
                            break
                        message = Parse(text, play_pb2.PlayResponse())
                        if message.HasField("over"):
                            self.results_by_websocket += 1
                            return message.over.result
                        if message.HasField("turn"):
                            number, legal_moves = message.turn.number, message.turn.legal_moves
                            if number not in answers:
                                answers[number] = MessageToDict(choose(number, legal_moves))
                            answer = {"turn": number, "move": answers[number]}
                            await socket.send(json.dumps({"answer": answer}))
            await asyncio.sleep(0.1)

    async def _submit(self, client, seat, notes, choose):
        while not (match := await seat.get_match()).HasField("result"):
            if match.legal_moves and match.state.to_move == seat.index:
                move = choose(match.turn, match.legal_moves)
                notes.receipts.append(await seat.submit(move, turn=match.turn))
            else:
                await client.poll_events(notes.id, after=match.last_event)
        return match.result


async def _stream(client, notes):
    notes.watched.append([frame.event async for frame in client.watch(notes.id)])


async def _poll(client, notes):
    events = []
    while True:
        reply = await client.poll_events(notes.id, after=len(events))
        events += [frame.event for frame in reply.frames]
        if reply.over:
            return notes.watched.append(events)
