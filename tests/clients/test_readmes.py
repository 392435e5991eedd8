"""Builds each README's program as an outside project, on the client's package where it has one."""

import os
import re
import subprocess
import tarfile

import pytest

from tests.clients.driver import CLIENTS, LANGUAGES, java


def block(language, kind):
    readme = (CLIENTS / language / "README.md").read_text("utf-8")
    return re.search(rf"^```{kind}\n(.*?)^```$", readme, re.DOTALL | re.MULTILINE)[1]


def shell(script, folder):
    subprocess.run(["bash", "-ec", script], cwd=folder, check=True)


def typescript_project(folder):
    shell(f"npm pack --silent --pack-destination '{folder}'", CLIENTS / "typescript")
    shell("npm init -y && npm install --prefer-offline --no-audit ./*.tgz", folder)
    (folder / "main.mjs").write_text(block("typescript", "ts"))
    return ["node", "main.mjs"]


def go_project(folder):
    (folder / "main.go").write_text(block("go", "go"))
    commands = block("go", "console").replace("/path/to/azul-arena/clients", f"'{CLIENTS}'")
    shell(f"go mod init outside\n{commands}", folder)
    return ["go", "run", "."]


def java_project(folder):
    """The driver has the README's dependency, and so its class path holds the installed jar."""
    driver = (CLIENTS.parent / "tests/clients/drivers/java/pom.xml").read_text()
    assert "".join(block("java", "xml").split()) in "".join(driver.split())
    (folder / "Main.java").write_text(block("java", "java"))
    return java(folder, "Main.java")


def rust_project(folder):
    shell(f"cargo package -q --no-verify --allow-dirty --target-dir '{folder}'", CLIENTS / "rust")
    [crate] = folder.glob("package/*.crate")
    with tarfile.open(crate) as archive:
        archive.extractall(folder.parent, filter="data")
    unpacked = f"'{folder.parent / crate.stem}'"
    commands = block("rust", "console").replace("/path/to/azul-arena/clients/rust", unpacked)
    shell(f"cargo init -q --vcs none\n{commands}", folder)
    (folder / "src/main.rs").write_text(block("rust", "rust"))
    # With the crate's own profile and folder, what it depends on is compiled already.
    reuse = ["--config", "profile.dev.debug=0", "--target-dir", CLIENTS / "rust/target"]
    return ["cargo", "run", "-q", *reuse]


def test_the_code_in_the_backend_guide_is_that_of_the_tested_service():
    guide = (CLIENTS.parent / "docs/apps/backend.md").read_text("utf-8")
    files = (CLIENTS / "typescript/examples/correspondence").glob("*.ts")
    service = " ".join(word for file in files for word in file.read_text("utf-8").split())
    excerpts = re.findall(r"^```ts\n(.*?)^```$", guide, re.DOTALL | re.MULTILINE)
    assert excerpts
    for excerpt in excerpts:
        assert " ".join(excerpt.split()) in service


PROJECTS = {
    "typescript": typescript_project,
    "go": go_project,
    "java": java_project,
    "rust": rust_project,
}


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_readmes_program_plays_a_game(language, need_language, server, referee, tmp_path):
    need_language(language)
    (folder := tmp_path / "outside").mkdir()
    command = PROJECTS[language](folder)
    env = {**os.environ, "AZUL_SERVER": server.address}

    output = subprocess.check_output(command, cwd=folder, env=env, text=True)

    scores = [int(number) for number in re.findall(r"\d+", output)]
    assert scores == referee.list_matches().matches[0].result.scores
    assert len(scores) == 2
