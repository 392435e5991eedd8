import pytest

from azul.rules import Game, Record
from azul.v1 import event_pb2, match_pb2
from azul.wire.moves import tiles_to_proto
from tests.service.support import OVER, RUNNING, WAITING, Seated, Wire, refused


def deal(*factories):
    return {"factories": [{"tiles": tiles_to_proto(tiles)} for tiles in factories]}


def test_a_seed_gives_the_deals_of_game_and_the_record_replays_to_the_result(wire):
    table = wire.start(seed=7, seats=[{"bot": "greedy"}, {"bot": "random", "name": "Rand"}])
    result = wire.result(table)
    record, game = Record.parse(wire.GetRecord(match_id=table.id).record), Game(seed=7)
    for entry in record.entries:
        if isinstance(entry, tuple):
            assert entry == game.factories
        else:
            game.play(entry)
    assert (game.is_over, game.scores, game.winners) == (True, result.scores, result.winners)
    assert record.players == ["greedy", "Rand"] and wire.get(table).seed_chosen


def test_a_match_goes_on_from_a_position_or_a_record_and_says_so(wire):
    table = wire.start(players=3, first_player=1, rules={"wall": "WALL_RULE_GRAY"})
    wire.move(table, 20)
    state, record = wire.get(table).state, wire.GetRecord(match_id=table.id).record
    for start, origin, turn in (
        ({"position": state.position}, match_pb2.ORIGIN_POSITION, 0),
        ({"record": record}, match_pb2.ORIGIN_RECORD, 20),
    ):
        saved = wire.start(**start)
        match = wire.get(saved)
        assert (match.state, match.origin, match.turn) == (state, origin, turn)
        assert not match.deals_scripted
        wire.move(saved, 20)
        wire.AbortMatch(match_id=saved.id, creator_token=saved.creator)
        replayed = Record.parse(wire.GetRecord(match_id=saved.id).record).replay()
        assert replayed.position() == wire.get(saved).state.position
        for other in ({"players": 2}, {"rules": {"preset": 2}}, {"draw_first_player": True}):
            with refused("INVALID_FIELD"):
                wire.CreateMatch(**start, **other)
    assert wire.events(saved)[1].moved.chooser == event_pb2.CHOOSER_RECORD


@pytest.mark.slow
@pytest.mark.parametrize("wall", ["WALL_RULE_COLORED", "WALL_RULE_GRAY"])
def test_a_record_cut_at_any_turn_starts_a_match_that_stands_as_it_did_then(wire, wall):
    table = wire.start(seed=7, rules={"wall": wall})
    states = []
    while (match := wire.get(table)).status == RUNNING:
        states.append(match.state)
        wire.move(table)
    for turn, state in enumerate(states):
        again = wire.start(record=wire.GetRecord(match_id=table.id, turn=turn).record)
        assert (wire.get(again).turn, wire.get(again).state) == (turn, state)
    whole = wire.GetRecord(match_id=table.id)
    assert wire.GetRecord(match_id=table.id, turn=match.turn) == whole
    for turn in (-1, match.turn + 1):
        with refused("INVALID_FIELD", f"from 0 to {match.turn}"):
            wire.GetRecord(match_id=table.id, turn=turn)


def test_after_an_undo_the_same_seed_brings_the_same_deals(wire):
    table = wire.start(seed=7)
    wire.move(table, 40)
    again = wire.start(seed=7, record=wire.GetRecord(match_id=table.id, turn=20).record)
    wire.move(again, 20)
    assert wire.get(again).state == wire.get(table).state


def test_a_drawn_first_player_follows_from_the_secret(wire):
    def firsts():
        created = (wire.CreateMatch(players=3, seed=s, draw_first_player=True) for s in range(12))
        return [each.match.first_player for each in created]

    assert firsts() == firsts() and set(firsts()) == {0, 1, 2}


def test_pages_list_each_public_match_once_newest_first(start_azul_server):
    wire = Wire(start_azul_server())
    waiting = [wire.CreateMatch().match.id for _ in range(3)]
    running, over, _ = wire.start(), wire.start(), wire.start(private=True)
    wire.Resign(match_id=over.id, token=over.tokens[0])

    def listed(status=0):
        page = wire.ListMatches(page_size=2, status=status)
        ids = [match.id for match in page.matches]
        while page.next_page_token:
            wire.CreateMatch(private=True)
            page = wire.ListMatches(page_size=2, status=status, page_token=page.next_page_token)
            ids += [match.id for match in page.matches]
        return ids

    assert listed() == [over.id, running.id, *reversed(waiting)]
    assert [listed(s) for s in (WAITING, RUNNING, OVER)] == [waiting[::-1], [running.id], [over.id]]
    for summary, table in zip(wire.ListMatches().matches, (over, running), strict=False):
        whole = wire.get(table)
        for name in ("state", "legal_moves", "legal_notations", "layout"):
            whole.ClearField(name)
        assert summary == whole


def test_a_stream_may_attach_before_the_start_and_hears_an_abort(wire):
    for starts in (True, False):
        created = wire.CreateMatch()
        token = wire.JoinMatch(match_id=created.match.id, name="Ada").token
        stream = wire.attach(Seated(created.match.id, "", [token]), 0)
        stream.send(ready={})
        stream.send(answer={"move": {"take": {"factory": 1, "color": 1, "floor": True}}})
        assert stream.hear("refused").reason == "MATCH_NOT_STARTED"
        if starts:
            wire.JoinMatch(match_id=created.match.id, name="Grace")
            assert stream.hear("start").players == ["Ada", "Grace"]
            assert not stream.hear("turn").HasField("seconds")
        wire.AbortMatch(match_id=created.match.id, creator_token=created.creator_token)
        assert stream.hear("over").result.ending == match_pb2.ENDING_ABORTED


def test_scripted_deals_come_first_and_one_that_the_bag_cannot_give_aborts(wire):
    seats = [{}, {"bot": "random"}]
    created = wire.CreateMatch(seats=seats, clock={"move_seconds": 600, "on_timeout": 2})
    table, blue = Seated(created.match.id, "", []), deal(*["BBBB"] * 5)
    wire.ScriptDeals(match_id=table.id, deals=[blue, blue])
    wire.JoinMatch(match_id=table.id, name="Ada")
    match = wire.get(table)
    assert match.deals_scripted and "BBBB/BBBB/BBBB/BBBB/BBBB" in match.state.position
    result = wire.AdvanceClock(match_id=table.id, seconds=6000).match.result
    assert result.ending == match_pb2.ENDING_ABORTED and "round 2" in result.detail


@pytest.mark.parametrize("factories", [["BBBB"] * 4, ["BBBBB"] * 5, ["B"] * 5, ["BBB."] * 5])
def test_a_deal_that_is_plainly_impossible_is_refused(wire, factories):
    with refused("INVALID_DEAL"):
        wire.ScriptDeals(match_id=wire.CreateMatch().match.id, deals=[deal(*factories)])
