"""Which of an entrant's versions plays, on a real database."""

import asyncio

import pytest

from azul.league.accounts.registry import Accounts
from azul.league.accounts.roster import Person
from azul.league.folder import LeagueFolder
from azul.league.storage.opening import open_tables
from azul.league.submissions.versions import FORFEITS_TO_SUSPEND, Versions
from azul.v1 import league_pb2 as pb


async def after(steps, path):
    """`in` hands a version in, `ok N` passes it, `back N` picks it, and `crash N` suspends it."""
    folder = LeagueFolder(path)
    folder.create()
    async with open_tables(folder, None) as database:
        [member] = await Accounts(database, folder).invite([Person("Ada")])
        versions, ada = Versions(database), member.entrant.id
        for step, _, number in (step.partition(" ") for step in steps.split(", ")):
            if step == "in":
                await versions.add(ada, bytes(len(versions)), "", "")
            elif step == "ok":
                await versions.conclude(versions.numbered(ada, int(number)), [])
            elif step == "back":
                await versions.activate(versions.numbered(ada, int(number)))
            else:
                forfeit = versions.numbered(ada, int(number)).id, pb.BotFailure(problem="crashed")
                await versions.count_forfeits([forfeit] * FORFEITS_TO_SUSPEND)
        restarted = Versions(database)
        await restarted.load()
        assert restarted.all == versions.all
        active, judged = versions.active_of(ada), versions.standing_for(ada)
        return active and active.number, judged.number, [v.number for v in versions.lineage(judged)]


@pytest.mark.parametrize(
    ("steps", "active", "judged", "lineage"),
    [
        ("in, ok 1, in, ok 2, crash 2", 1, 1, []),
        ("in, ok 1, in, ok 2, back 1, in, ok 3", 3, 3, [1]),
        ("in, ok 1, in, ok 2, back 1, in, ok 3, crash 3", 1, 1, []),
        ("in, ok 1, in, ok 2, back 1, crash 1", None, 1, []),
        ("in, ok 1, in, ok 2, in, back 1, ok 3", 1, 1, []),
    ],
)
def test_a_version_that_was_gone_back_from_stays_out(tmp_path, steps, active, judged, lineage):
    assert asyncio.run(after(steps, tmp_path)) == (active, judged, lineage)
