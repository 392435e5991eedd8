import os

import pytest


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Installs a module as a plugin distribution, for the processes that the test starts."""
    site = tmp_path / "site"
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)

    def install(name, source):
        info = site / f"{name}-1.dist-info"
        info.mkdir(parents=True)
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[azul]\n{name} = {name}\n")
        (site / f"{name}.py").write_text(source)

    return install
