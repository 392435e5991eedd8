"""Every call as a stranger, a rival, the owner, an assistant and the organizer, on a sample."""

import grpc
import pytest

from azul.v1 import league_pb2 as pb
from tests.league.support import LEAGUE_SERVICE, METHODS, Caller, League, python_entry, until
from tests.service.support import reason_of, refused

EVERYONE = "stranger", "rival", "owner", "assistant", "organizer"
STRANGER, RIVAL, OWNER, ASSISTANT, ORGANIZER = EVERYONE
STAFF = {ASSISTANT, ORGANIZER}
SIGNED_IN = {RIVAL, OWNER, *STAFF}
READERS = "everyone if the league is public"
OWN = {"entrant": "Owner", "version": 1}
# For each call, who is let in, and a request. Those that could change anything have a flaw, or
# ask for what is so already. GAME stands for a game of the owner's in which the rival did not play.
CALLS = {
    "GetLeague": (EVERYONE, {}),
    "SignUp": (EVERYONE, {"code": "open sesame", "name": "owner"}),
    "GetLeaderboard": (READERS, {}),
    "GetEntrant": (READERS, {"entrant": "Owner"}),
    "ListGames": (READERS, {"entrant": "Owner"}),
    "GetGame": (READERS, {"match_id": "GAME"}),
    "GetFinal": (READERS, {}),
    "Submit": ({OWNER, ORGANIZER}, {"data": b"no zip", "entrant": "Owner"}),
    "GetVersion": ({OWNER, *STAFF}, OWN | {"version": 2}),
    "ActivateVersion": ({OWNER, ORGANIZER}, OWN | {"version": 2}),
    "RequestGames": ({RIVAL, OWNER}, {"rival": "nobody"}),
    "GetGameLog": ({OWNER, *STAFF}, {"match_id": "GAME"}),
    "GetSource": ({OWNER, *STAFF}, OWN),
    "GetOverview": (STAFF, {}),
    "Invite": ({ORGANIZER}, {}),
    "ReplaceToken": ({ORGANIZER}, {"member_id": "0"}),
    "UpdateLeague": ({ORGANIZER}, {"paused": True}),
    "Disqualify": ({ORGANIZER}, {"entrant": "Owner", "undo": True}),
    "StartFinal": ({ORGANIZER}, {}),
    "StartGrading": (STAFF, {"bosses": ["nobody"]}),
    "GetGrades": (STAFF, {}),
    "StartSignIn": (EVERYONE, {}),
    "FinishSignIn": (EVERYONE, {}),
    "ReviewGameMove": ({OWNER, *STAFF}, {"match_id": "GAME"}),
    "GetSources": (STAFF, {}),
    "ListActions": (STAFF, {}),
    "CancelGrading": (STAFF, {}),
    "ListGradings": (STAFF, {}),
    "RerunGame": (STAFF, {"match_id": "GAME"}),
    "VoidGame": ({ORGANIZER}, {"match_id": "GAME"}),
    "GetLinks": ({ORGANIZER}, {}),
    "ReplaceOrganizerToken": ({ORGANIZER}, {}),
    "RenameMember": ({ORGANIZER}, {}),
    "RemoveMember": ({ORGANIZER}, {}),
    "ForgetMember": ({ORGANIZER}, {}),
    "SetAssistant": ({ORGANIZER}, {}),
    "Extend": ({ORGANIZER}, {"entrant": "Owner"}),
    "SetBoss": ({ORGANIZER}, {}),
    "Announce": ({ORGANIZER}, {}),
    "GetInfo": (EVERYONE, {}),
    "GetMatch": (READERS, {"match_id": "GAME"}),
    "GetRecord": (READERS, {"match_id": "GAME"}),
    "ListMatches": (READERS, {}),
    "PollEvents": (READERS, {"match_id": "GAME"}),
    "Replay": (READERS, {"match_id": "GAME"}),
    "WatchMatch": (READERS, {"match_id": "GAME"}),
}
# The sample's bots print and note these words, and a build prints one.
OWNERS_SECRETS = [b"owners-word", b"one@example.org"]
OTHERS_SECRETS = [b"rivals-word", b"rival@example.org", b"third-word", b"open sesame"]


@pytest.fixture(scope="module", params=["public", "for entrants"])
def sample(request, tmp_path_factory, sandbox):
    with League(tmp_path_factory.mktemp("league") / "cup").from_sample() as league:
        league.public = request.param == "public"
        with (league.path / "league.toml").open("a") as settings:
            settings.write(f"public = {str(league.public).lower()}")
        league.start()
        until(lambda: len(league.organizer.games()) == len(league.expected["games"]))
        assistant = Caller(league, league.organizer.SetAssistant(name="Helper").assistant.token)
        callers = league.stranger, league["Rival"], league["Owner"], assistant, league.organizer
        league.callers = dict(zip(EVERYONE, callers, strict=True))
        yield league


def game_of(league, kind, *names):
    games = league.organizer.games()
    return next(g for g in games if g.kind == kind and set(names) <= {s.name for s in g.seats})


def is_let_in(caller, name, fields):
    try:
        getattr(caller, name)(**fields)
    except grpc.RpcError as error:
        assert error.code() not in (grpc.StatusCode.INTERNAL, grpc.StatusCode.UNKNOWN)
        return reason_of(error) != "WRONG_TOKEN"
    return True


@pytest.mark.slow
def test_each_call_lets_in_those_whom_it_is_for_and_nobody_else(sample):
    assert {method.name for method in LEAGUE_SERVICE.methods} <= CALLS.keys()
    own = sample.organizer.games(entrant="Owner")
    rated = [game for game in own if game.kind == pb.GAME_KIND_RATED]
    game = next(g for g in rated if "Rival" not in [seat.name for seat in g.seats])
    for name, (audience, fields) in CALLS.items():
        if audience == READERS:
            audience = EVERYONE if sample.public else SIGNED_IN
        fields = {key: game.match_id if value == "GAME" else value for key, value in fields.items()}
        let_in = {who for who, caller in sample.callers.items() if is_let_in(caller, name, fields)}
        assert let_in == set(audience), name
        sample.callers[ORGANIZER] = sample.organizer  # one call replaces its token
        if name in LEAGUE_SERVICE.methods_by_name:
            assert not is_let_in(Caller(sample, "a token that nobody has"), name, fields)


def test_the_servers_other_calls_are_the_organizers_alone(sample):
    for name in METHODS.keys() - CALLS.keys():
        for who in (STRANGER, RIVAL, OWNER, ASSISTANT):
            assert not is_let_in(sample.callers[who], name, {}), (name, who)
    assert sample.organizer.CreateMatch(players=2).match.id
    with refused("WRONG_TOKEN", "can't be deleted"):
        sample.organizer.DeleteMatch(match_id=sample.organizer.games()[0].match_id)


def everything_that(caller, league):
    """All the bytes that a caller can get by reading about every entrant, version and game."""
    requests = [(name, {}) for name in ("GetLeague", "GetLeaderboard", "GetOverview", "GetGrades")]
    requests += [(name, {}) for name in ("GetLinks", "ListActions", "ListGradings")]
    requests.append(("ListMatches", {"page_size": 1000}))
    for entrant in league.tokens:
        requests += [(name, {"entrant": entrant}) for name in ("GetEntrant", "ListGames")]
        requests += [("GetVersion", {"entrant": entrant, "version": n}) for n in (1, 2, 3)]
    for match_id in league.expected["games"]:
        requests += [(name, {"match_id": match_id}) for name in ("GetGame", "GetGameLog", "Replay")]
    said = b""
    for name, fields in requests:
        try:
            said += getattr(caller, name)(**fields).SerializeToString()
        except grpc.RpcError as error:
            said += error.details().encode()
    return said


@pytest.mark.parametrize("sample", ["public"], indirect=True)
def test_no_answer_holds_anothers_output_notes_or_token(sample):
    said = {who: everything_that(caller, sample) for who, caller in sample.callers.items()}
    tokens = [token.encode() for token in sample.tokens.values()]
    found = {
        who: [word for word in (*OWNERS_SECRETS, *OTHERS_SECRETS, *tokens) if word in text]
        for who, text in said.items()
    }
    assert found[STRANGER] == []
    assert found[RIVAL] == [b"rivals-word"]
    assert found[OWNER] == [b"owners-word"]
    assert found[ASSISTANT] == [*OWNERS_SECRETS, *OTHERS_SECRETS[:3]]
    assert found[ORGANIZER] == [*OWNERS_SECRETS, *OTHERS_SECRETS[:3], *tokens]


@pytest.mark.parametrize("sample", ["public"], indirect=True)
def test_a_game_for_grades_exists_only_for_its_owner_and_the_organizer(sample):
    game = game_of(sample, pb.GAME_KIND_GRADED, "Owner")
    assert game in sample["Owner"].games(entrant="Owner")
    assert sample["Owner"].GetGame(match_id=game.match_id).record
    for caller in (sample.stranger, sample["Rival"]):
        assert game not in caller.games(entrant="Owner") + caller.games(entrant="random")
        assert game not in caller.games()
        with refused("MATCH_NOT_FOUND"):
            caller.GetGame(match_id=game.match_id)
        with refused("WRONG_TOKEN"):
            caller.Replay(match_id=game.match_id)


def test_a_link_that_is_renewed_or_revoked_stops_working(sample):
    [member] = sample.organizer.Invite(roster=b"Name\nPassing").members
    old = Caller(sample, member.token)
    assert old.GetLeague().entrant == "Passing"
    new = Caller(sample, sample.organizer.ReplaceToken(member_id=member.id).member.token)
    assert new.GetLeague().entrant == "Passing"
    assert not is_let_in(old, "GetLeague", {})
    sample.organizer.ReplaceToken(member_id=member.id, revoke=True)
    assert not is_let_in(new, "Submit", {"data": python_entry("late")})
    assert is_let_in(new, "ListMatches", {}) == sample.public


@pytest.mark.parametrize("sample", ["for entrants"], indirect=True)
def test_the_links_of_the_staff_can_be_replaced(sample):
    old = sample.organizer
    first = old.SetAssistant(name="Passing help").assistant.token
    assert old.SetAssistant(name="passing HELP").assistant.token == first
    second = old.SetAssistant(name="Passing help", renew=True).assistant.token
    assert Caller(sample, second).GetLeague().member == "Passing help"
    old.SetAssistant(name="Passing help", remove=True)
    assert old.ReplaceOrganizerToken().token == sample.organizer.token
    sample.callers[ORGANIZER] = sample.organizer
    for token in (first, second, old.token):
        for name in ("GetOverview", "ListMatches"):
            assert not is_let_in(Caller(sample, token), name, {})


@pytest.mark.slow
def test_with_aliases_no_answer_gives_a_rival_a_real_name(league):
    league.from_sample()
    with (league.path / "league.toml").open("a") as settings:
        settings.write("aliases = true")
    rival = league.start()["Rival"]
    alias = league["Owner"].GetEntrant().desk.alias
    assert alias in [row.name for row in rival.GetLeaderboard().rows]
    assert not rival.GetLeaderboard(search="Owner").rows
    with refused("NOT_IN_LEAGUE"):
        rival.GetEntrant(entrant="Owner")
    assert rival.games(entrant=alias)
    assert league.organizer.GetEntrant(entrant=alias).name == "Owner"
    league.tokens = {alias: "", "Rival": ""}
    said = everything_that(rival, league)
    assert b"Owner" not in said
    assert b"Rival" in said
