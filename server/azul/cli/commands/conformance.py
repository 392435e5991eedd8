"""`azul conformance`: checks a server against the contract."""

import asyncio
from collections import Counter
from dataclasses import asdict
from pathlib import Path

import click

from azul.cli.shared.options import FILE, SECONDS, json_option, print_json, user_errors
from azul.text import legible


@click.command(
    "conformance", epilog="Example: azul conformance --server 127.0.0.1:50051 --junit report.xml"
)
@click.argument("files", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--server", metavar="HOST:PORT", help="By default $AZUL_SERVER or 127.0.0.1:50051.")
@click.option("--http", metavar="HOST:PORT", help="Its HTTP port, to try WebSockets too.")
@click.option("--api-key", envvar="AZUL_API_KEY", default="", help="If the server wants one.")
@click.option("--admin-key", envvar="AZUL_ADMIN_KEY", default="", help="To check that one too.")
@click.option("--tls", is_flag=True, help="Use TLS, and trust the public authorities.")
@click.option(
    "--tls-ca",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Use TLS, and trust this certificate.",
)
@click.option(
    "--with",
    "features",
    multiple=True,
    metavar="FEATURE",
    help="Also run the scenarios that require this, such as max-matches.",
)
@click.option(
    "--only", default="", metavar="TEXT", help="Run those whose topic or name holds this."
)
@click.option(
    "--timeout", type=SECONDS, default=30.0, help="The wait for each answer; 30 by default."
)
@click.option("--junit", type=FILE, metavar="FILE", help="Write JUnit XML.")
@json_option
def command(
    files: tuple[Path, ...],
    server: str | None,
    http: str | None,
    api_key: str,
    admin_key: str,
    tls: bool,
    tls_ca: Path | None,
    features: tuple[str, ...],
    only: str,
    timeout: float,
    junit: Path | None,
    as_json: bool,
) -> None:
    """Check a server that runs with --test-mode against the contract. Exits 1 if a scenario fails.

    FILES are scenario files or folders of your own, to run instead of the built-in ones.
    """
    from azul.testing._conformance import CannotTest, Verdict, check_server, junit_xml
    from azul.testing._scenarios import ScenarioError, load_scenarios
    from azul_client import AzulError

    verdicts: list[Verdict] = []

    async def run() -> None:
        async for verdict in check_server(
            chosen,
            server,
            http_address=http,
            api_key=api_key.strip(),
            admin_key=admin_key.strip(),
            tls=tls_ca or tls,
            features=features,
            timeout=timeout,
        ):
            verdicts.append(verdict)
            if as_json:
                print_json(asdict(verdict))
                continue
            click.echo(legible(f"{verdict.status:<8}{verdict.topic}: {verdict.name}"))
            if verdict.detail:
                click.echo(legible(f"{'':<10}{verdict.detail}"))

    with user_errors(CannotTest, ScenarioError, AzulError):
        scenarios = load_scenarios(files)
        known = {feature for scenario in scenarios for feature in scenario.requires}
        if unknown := sorted(set(features) - known):
            raise ScenarioError(f"no scenario requires {unknown[0]}: there are {sorted(known)}")
        chosen = [s for s in scenarios if only.lower() in f"{s.topic}: {s.name}".lower()]
        if not chosen:
            raise ScenarioError(f"no scenario matches {only!r}" if only else "there is no scenario")
        asyncio.run(run())
        if junit:
            junit.parent.mkdir(parents=True, exist_ok=True)
            junit.write_bytes(junit_xml(verdicts))
    counts = Counter(verdict.status for verdict in verdicts)
    click.echo(", ".join(f"{counts[s]} {s}" for s in ("passed", "failed", "skipped")), err=True)
    if counts["failed"]:
        raise SystemExit(1)
