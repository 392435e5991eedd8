import json

import grpc
import pytest

from azul import Candidate, Game, Move, Record
from azul.coach.losses import Summary, losses_in
from azul.players.plugins.review import judge
from azul.v1 import bot_service_pb2 as pb
from azul.v1.bot_service_pb2_grpc import BotServiceStub
from tests.rules.helpers import board, played_record, position


def kind_of(start, played, best):
    """The kind of the first move of the line `played`, where the line `best` is 9 points better."""
    lines = [tuple(map(Move.parse, line.split())) for line in (best, played)]
    found = [Candidate(line[0], value, line) for line, value in zip(lines, (4, -5), strict=True)]
    record = Record(["Ada", "Grace"], position=start, entries=list(lines[1]))
    [loss] = losses_in(1, record, [judge(Game.from_position(start), lines[1][0], found, None)])
    return loss.kind


NEARLY_A_ROW = "BYRK."


@pytest.mark.parametrize(
    ("start", "played", "best", "kind"),
    [
        (position(board(wall=NEARLY_A_ROW), factories="BBBW"), "1W1", "1B3", "ending"),
        (position(board(), factories="BBBB RRRR"), "1B1", "1B4", "floor"),
        (position(board(), factories="BBBY RRRR"), "1Y2 2R4 CB1", "1B4 2R4 CY2", "floor"),
        (
            position(board(), board(wall=NEARLY_A_ROW), factories="BBBW"),
            "1B3 CW1",
            "1W2 CB4",
            "gift",
        ),
        (
            position(board(wall="B...."), factories="YRRR"),
            "1Y2",
            "1Y1",
            "points",
        ),
        (position(board(), factories="YRRR"), "1Y2", "1Y3", "plan"),
        (position(board(), factories="YYYY"), "1Y5", "1Y4 1B1", "plan"),  # a line past the deal
    ],
)
def test_a_costly_move_is_of_the_kind_that_explains_it(start, played, best, kind):
    assert kind_of(start, played, best) == kind


def test_tiles_that_stay_on_a_line_to_the_end_were_wasted():
    start = position(board(), board(wall=NEARLY_A_ROW, lines="W"), factories="BBBB")
    assert kind_of(start, "1B5", "1B4") == "unfinished"


def test_a_summary_keeps_only_the_costliest_examples():
    game = Game(seed=7)
    first, second = game.legal_moves()[:2]
    record = Record(["Ada", "Grace"], position=game.position(), entries=[second])
    summary = Summary("Ada", 2)
    for number, loss in enumerate([1, 9, 0.1, 4], 1):
        reviewed = judge(game, second, [Candidate(first, loss), Candidate(second, 0)], None)
        summary.add(1, losses_in(number, record, [reviewed]))
    [(_, tally)] = summary.by_kind()
    assert (tally.moves, tally.points, [it.game for it in tally.examples]) == (3, 14, [2, 4])
    assert summary.headline() == "Ada gave up 3.5 points a game, in 3 of 4 moves in 4 games."


@pytest.mark.slow
def test_the_command_sums_up_one_player_alike_on_any_number_of_cores(run_azul, tmp_path):
    records = [played_record(players=2, seed=seed) for seed in range(3)]
    for record, names in zip(records, (["<b>", "Bo"], ["Bo", "<b>"], ["Bo", "Cy"]), strict=True):
        record.players = names
    file, page = tmp_path / "games.azul", tmp_path / "why.html"
    file.write_text("\n".join(map(str, records)))
    command = "analyze", file, "--nodes", 200, "--json"
    summary = json.loads(
        run_azul(*command, "--player", "<b>", "--workers", 2, "--html", page).stdout
    )
    games = map(json.loads, run_azul(*command, "--workers", 1).stdout.splitlines())
    own = [it for game in games for it in game["moves"] if game["players"][it["seat"]] == "<b>"]
    lost = sum(it["loss"] for it in own if it["verdict"] not in ("best", "good"))
    assert (summary["games"], summary["moves"]) == (2, len(own))
    for split in ("rounds", "kinds"):
        assert sum(row["loss"] for row in summary[split]) == pytest.approx(lost, abs=0.5)
    example = summary["kinds"][0]["examples"][0]
    assert {key: value for key, value in example.items() if key != "game"} in own
    assert "&lt;b&gt; gave up" in page.read_text("utf-8")
    assert "'Bo', 'Cy'" in run_azul(*command, "--player", "bo").stderr


def test_the_command_and_the_server_give_one_verdict_by_default(run_azul, azul_server):
    record = played_record(players=2, seed=1)
    record.entries = record.entries[:7]
    moves = json.loads(run_azul("analyze", "-", "--json", input=str(record)).stdout)["moves"]
    with grpc.insecure_channel(azul_server.address) as channel:
        for move in moves:
            request = pb.ReviewMoveRequest(position=move["position"], notation=move["move"])
            review = BotServiceStub(channel).ReviewMove(request).review
            assert pb.Verdict.Name(review.verdict) == f"VERDICT_{move['verdict']}".upper()
            assert round(review.loss, 2) == move["loss"]


def test_the_page_of_a_review_refuses_an_unmarked_log_of_another_game(run_azul, tmp_path):
    record, log = played_record(players=2, seed=1), tmp_path / "1.jsonl"
    record.entries = record.entries[:2]
    log.write_text('{"seat": 0, "turn": 0}')
    flags = "--game", 2, "--nodes", 10, "--logs", log, "--html", tmp_path / "game.html"
    assert "another game" in run_azul("analyze", "-", *flags, input=f"{record}\n{record}").stderr
