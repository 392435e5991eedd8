"""What a server has confirmed is on the disk."""

import pytest

from tests.service.support import Wire

pytestmark = pytest.mark.slow


def test_a_power_cut_takes_what_was_not_flushed(disk):
    (disk.path / "note").write_text("never flushed")
    assert not (disk.cut_power() / "note").exists()


def test_every_confirmed_change_survives_power_cuts(disk, start_azul_server):
    logs = {}
    for _ in range(3):
        server = start_azul_server(data=disk.path / "new" / "data", test_mode=False)
        wire = Wire(server)
        assert {row.id for row in wire.ListMatches(page_size=200).matches} == set(logs)
        for table, events in logs.values():
            assert wire.events(table) == events
        tables = [wire.start() for _ in range(20)]
        for table in tables:
            wire.move(table, 3)
            logs[table.id] = table, wire.events(table)
        gone, _ = logs.pop(tables[0].id)
        wire.DeleteMatch(match_id=gone.id, creator_token=gone.creator)
        server.kill()
        disk.cut_power()
