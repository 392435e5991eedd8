"""Matches under each variant, with all that a match under the printed rules can do."""

import random

import pytest

from azul import Game, Record, Rules
from tests.service.support import PlayStream, Wire, refused
from tests.service.test_manners import as_seat, own

RULES = [
    "factories=special",
    "factories=special wall=mosaic1",
    "wall=mosaic2 floor_costs=1012123 bonuses=3/10/12",
]
SPLIT = "split:RKKW pull_Y:BYYW BYRW BRRR YRRW"


def test_variants_are_previewed_played_taken_back_and_restored_as_the_kernel_has_them(
    start_azul_server, tmp_path
):
    server = start_azul_server(data=tmp_path)
    wire, played = Wire(server), []
    for seed, text in enumerate(RULES):
        rng, rules = random.Random(seed), Rules.parse(f"{text} max_rounds=2")
        deal = Game(2, rules=rules, manual_deals=True).deal_from(bytes(32))
        table = wire.start(rules={"text": str(rules)}, deals=[" ".join(deal)], seed=seed)
        match = wire.get(table)
        while not match.HasField("result"):
            game = Game.from_position(match.state.position)
            assert match.legal_notations == [str(move) for move in game.legal_moves()]
            if match.moves and rng.random() < 0.1:
                wire.TakeBack(**own(table, moves=1))
                match = wire.get(table)
                continue
            asked = as_seat(table, match.to_move, move=rng.choice(match.legal_moves))
            preview = wire.PreviewMove(**asked).effect
            reply = wire.SubmitMove(**asked, turn=match.turn, wait_seconds=0, with_text=True)
            assert reply.event.moved.effect == preview and reply.event.text
            match = reply.match
        record = Record.parse(wire.GetRecord(match_id=table.id).record)
        assert (record.entries[0], record.replay().scores) == (deal, match.result.scores)
        played.append((table, wire.Replay(match_id=table.id, with_text=True).frames))
    server.restart()
    for table, frames in played:
        assert Wire(server).Replay(match_id=table.id, with_text=True).frames == frames


def test_an_agreed_take_back_undoes_a_split_take_with_all_that_it_sent(wire):
    table = wire.start(rules={"text": "factories=special"}, deals=[SPLIT])
    before = wire.get(table).state
    for turn, move in enumerate(["1K2", "R>2", "W>5"]):
        reply = wire.SubmitMove(**as_seat(table, 0, turn=turn, notation=move, wait_seconds=0))
    assert reply.match.to_move == 1
    for seat in 0, 1:
        wire.Offer(**as_seat(table, seat, kind="OFFER_KIND_TAKE_BACK"))
    assert wire.get(table).state == before


@pytest.mark.parametrize(("text", "is_refused"), [(RULES[0], True), (RULES[2], False)])
def test_an_older_client_cannot_attach_where_it_would_drop_moves(
    wire, azul_server, text, is_refused
):
    table, older = wire.start(rules={"text": text}), Wire(azul_server)
    older.metadata = []
    stream = PlayStream(older)
    stream.send(attach=as_seat(table, 0))
    if is_refused:
        with refused("UNSUPPORTED_RULES", "upgrade the client"):
            stream.hear("start")
    else:
        assert stream.hear("start").layout.bonuses
