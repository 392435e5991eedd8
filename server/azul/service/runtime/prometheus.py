"""Serves the server's counts to Prometheus, from a thread of its own."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from itertools import accumulate, product

from prometheus_client import CollectorRegistry, ProcessCollector, start_http_server
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.parser import text_string_to_metric_families
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from azul.service.counts import LATENCY_BOUNDS, Counts
from azul.service.live.lobby import Lobby
from azul.v1.errors_pb2 import ErrorReason
from azul.v1.match_pb2 import Ending

# The first value of an enum is the unspecified one.
_REASONS = [name.removeprefix("ERROR_REASON_") for name in ErrorReason.keys()[1:]]
_ENDINGS = [name.removeprefix("ENDING_").lower() for name in Ending.keys()[1:]]
_SECONDS_TO_SCRAPE = 5  # half of what Prometheus waits by default


def metrics_of(lobby: Lobby) -> CollectorRegistry:
    registry = CollectorRegistry()
    registry.register(_LobbyCollector(lobby))
    ProcessCollector(registry=registry)
    return registry


def metrics_of_group(addresses: Callable[[], Mapping[int, str | None]]) -> CollectorRegistry:
    """The metrics of several servers. `addresses` gives each one's metrics port by its number."""
    registry = CollectorRegistry()
    registry.register(_GroupCollector(addresses))
    return registry


def serve_metrics(
    registry: CollectorRegistry, host: str, port: int
) -> tuple[int, Callable[[], None]]:
    """Returns the port, and the way to stop."""
    server, _ = start_http_server(port, host, registry)

    def stop() -> None:
        server.shutdown()
        server.server_close()

    return server.server_port, stop


class _GroupCollector(Collector):
    """Labels each sample with its server. In a sum, one restart would look like a reset of all."""

    def __init__(self, addresses: Callable[[], Mapping[int, str | None]]) -> None:
        self._addresses = addresses

    def collect(self) -> Iterator[Metric]:
        families: dict[str, Metric] = {}
        for number, address in self._addresses().items():
            for found in text_string_to_metric_families(_scrape(address) if address else ""):
                empty = Metric(found.name, found.documentation, found.type)
                family = families.setdefault(found.name, empty)
                for sample in found.samples:
                    labels = {**sample.labels, "server": str(number)}
                    family.add_sample(sample.name, labels, sample.value)
        yield from families.values()


def _scrape(address: str) -> str:
    """Empty for a server that is down, which must not hide the others."""
    try:
        with closing(HTTPConnection(address, timeout=_SECONDS_TO_SCRAPE)) as connection:
            connection.request("GET", "/metrics")
            return connection.getresponse().read().decode()
    except (OSError, HTTPException):
        return ""


class _LobbyCollector(Collector):
    def __init__(self, lobby: Lobby) -> None:
        self._lobby = lobby

    def collect(self) -> Iterator[Metric]:
        lobby, counts = self._lobby, self._lobby.counts
        for name, text, value in (
            ("matches_unfinished", "Matches that wait or run.", lobby.quotas.matches.held),
            (
                "matches_in_memory",
                "Unfinished matches that are in memory.",
                len(lobby.matches.unfinished),
            ),
            ("streams_open", "Open watches, polls and Play streams.", lobby.quotas.streams.held),
        ):
            yield GaugeMetricFamily(f"azul_{name}", text, value)
        for name, text, total in (
            ("matches_created", "Matches created.", counts.created),
            ("moves", "Moves stored.", counts.moves),
            ("commits", "Transactions stored.", counts.commits),
            ("commit_seconds", "Time spent storing transactions.", counts.commit_seconds),
            ("storage_failures", "Transactions that failed.", counts.storage_failures),
            ("stalled_seconds", "Delay that no player was charged for.", lobby.clock.stalled),
        ):
            yield CounterMetricFamily(f"azul_{name}", text, total)
        yield from _labelled_counters(counts)
        yield _latencies(counts)


def _labelled_counters(counts: Counts) -> Iterator[Metric]:
    """Every series is there from the start, since Prometheus sees no rise in one that is new."""
    calls = CounterMetricFamily("azul_calls", "Calls received.", labels=["method"])
    for method, count in counts.calls.items():
        calls.add_metric([method], count)
    refusals = CounterMetricFamily(
        "azul_refusals", "Calls that failed.", labels=["method", "reason"]
    )
    for key in product(counts.calls, _REASONS):
        refusals.add_metric(key, counts.refusals[key])
    ended = CounterMetricFamily("azul_matches_ended", "Matches ended.", labels=["ending"])
    for ending in _ENDINGS:
        ended.add_metric([ending], counts.ended[ending])
    yield from (calls, refusals, ended)


def _latencies(counts: Counts) -> Metric:
    family = HistogramMetricFamily("azul_call_seconds", "Time to answer a call.", labels=["method"])
    bounds = [*map(floatToGoString, LATENCY_BOUNDS), "+Inf"]
    for method, latencies in counts.latencies.items():
        buckets = list(zip(bounds, accumulate(latencies.buckets), strict=True))
        family.add_metric([method], buckets, latencies.seconds)
    return family
