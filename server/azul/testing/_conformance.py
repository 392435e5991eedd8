"""Takes a server through scenarios, and reports how each went."""

import re
import ssl
import time
from collections.abc import AsyncIterator, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal
from xml.etree import ElementTree

import grpc

from azul.testing._matching import Mismatch
from azul.testing._runner import Run, opens_a_stream
from azul.testing._scenarios import Scenario
from azul.testing._websocket import open_socket
from azul.v1 import bot_service_pb2
from azul_client import AsyncClient, AzulError, DeniedError, UnavailableError

_NOT_XML = re.compile("[^\t\n -\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


class CannotTest(Exception):
    """The server is out of reach, or is not in test mode."""


@dataclass(frozen=True)
class Verdict:
    topic: str
    name: str
    status: Literal["passed", "failed", "skipped"]
    detail: str = ""
    seconds: float = 0.0


async def check_server(
    scenarios: Sequence[Scenario],
    address: str | None,
    *,
    http_address: str | None = None,
    api_key: str = "",
    admin_key: str = "",
    tls: bool | Path = False,
    features: Collection[str] = (),
    timeout: float = 30.0,
) -> AsyncIterator[Verdict]:
    """Runs each scenario whose requirements are among `features`, or follow from the keys given.

    With `http_address`, each that has a stream runs once more, with its streams on WebSockets.
    """
    async with AsyncClient(address, api_key=api_key, tls=tls, retry_seconds=5.0) as client:
        await _require_test_mode(client)
        present = {*features, *await _analysis_features(client)}
        present |= {name for name, key in (("api-key", api_key), ("admin-key", admin_key)) if key}
        for scenario in scenarios:
            if missing := [name for name in scenario.requires if name not in present]:
                detail = f"requires {', '.join(missing)}"
                yield Verdict(scenario.topic, scenario.name, "skipped", detail)
            else:
                yield await _run(scenario, Run(client._channel, api_key, admin_key, timeout))
                if http_address and opens_a_stream(scenario.steps):
                    sockets = partial(open_socket, http_address, _trusting(tls), timeout=timeout)
                    again = replace(scenario, name=f"{scenario.name} (on a WebSocket)")
                    yield await _run(
                        again, Run(client._channel, api_key, admin_key, timeout, sockets)
                    )


def _trusting(tls: bool | Path) -> ssl.SSLContext | None:
    return (
        ssl.create_default_context(cafile=tls if isinstance(tls, Path) else None) if tls else None
    )


async def _run(scenario: Scenario, run: Run) -> Verdict:
    began, problem = time.monotonic(), ""
    try:
        await run.steps(scenario.steps)
    except Mismatch as error:
        problem = str(error)
    finally:
        await run.clean_up()
    seconds = round(time.monotonic() - began, 3)
    return Verdict(
        scenario.topic, scenario.name, "failed" if problem else "passed", problem, seconds
    )


async def _require_test_mode(client: AsyncClient) -> None:
    try:
        await client.check_test_mode()
    except (UnavailableError, DeniedError) as error:
        raise CannotTest(str(error)) from None
    except AzulError as error:
        if error.code != grpc.StatusCode.UNIMPLEMENTED:
            raise CannotTest(f"the server at {client.address} failed: {error}") from None
        raise CannotTest(
            f"the server at {client.address} is not in test mode: start it with --test-mode"
        ) from None


async def _analysis_features(client: AsyncClient) -> list[str]:
    try:
        reply = await client._call(bot_service_pb2.ListBotsRequest(), lambda reply: reply)
    except AzulError:
        return []  # the scenario for ListBots reports it
    if not reply.max_analysis_seconds:
        return ["no-analysis"]
    return ["analysis"] if any(bot.analyzes for bot in reply.bots) else []


def junit_xml(verdicts: Sequence[Verdict]) -> bytes:
    statuses = [verdict.status for verdict in verdicts]
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        root,
        "testsuite",
        name="azul conformance",
        tests=str(len(verdicts)),
        failures=str(statuses.count("failed")),
        errors="0",
        skipped=str(statuses.count("skipped")),
        time=f"{sum(verdict.seconds for verdict in verdicts):.3f}",
    )
    for verdict in verdicts:
        topic, name, detail = (
            _NOT_XML.sub("\ufffd", text) for text in (verdict.topic, verdict.name, verdict.detail)
        )
        case = ElementTree.SubElement(
            suite, "testcase", classname=topic, name=name, time=f"{verdict.seconds:.3f}"
        )
        if verdict.status != "passed":
            tag = "failure" if verdict.status == "failed" else "skipped"
            ElementTree.SubElement(case, tag, message=detail)
    ElementTree.indent(root)
    xml: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return xml + b"\n"
