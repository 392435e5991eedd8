"""Serves the server's counts to Prometheus, from a thread of its own."""

from collections.abc import Callable, Iterator

from prometheus_client import CollectorRegistry, ProcessCollector, start_http_server
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from azul.service.live.lobby import Lobby


def serve_metrics(lobby: Lobby, host: str, port: int) -> tuple[int, Callable[[], None]]:
    """Returns the port, and the way to stop."""
    registry = CollectorRegistry()
    registry.register(_Collector(lobby))
    ProcessCollector(registry=registry)
    server, _ = start_http_server(port, host, registry)

    def stop() -> None:
        server.shutdown()
        server.server_close()

    return server.server_port, stop


class _Collector(Collector):
    def __init__(self, lobby: Lobby) -> None:
        self._lobby = lobby

    def collect(self) -> Iterator[Metric]:
        lobby, counts = self._lobby, self._lobby.counts
        for name, text, value in (
            ("matches_unfinished", "Matches that wait or run.", lobby.quotas.matches.held),
            ("matches_in_memory", "Unfinished matches that are in memory.", len(lobby.live)),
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
        for name, text, labels, counter in (
            ("calls", "Calls received.", ["method"], counts.calls),
            ("refusals", "Calls that failed.", ["method", "reason"], counts.refusals),
            ("matches_ended", "Matches ended.", ["ending"], counts.ended),
        ):
            family = CounterMetricFamily(f"azul_{name}", text, labels=labels)
            for key, count in list(counter.items()):  # one step, so the loop can't change it midway
                family.add_metric([key] if isinstance(key, str) else key, count)
            yield family
