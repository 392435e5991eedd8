"""What keeps a busy server fast, and its new calls answered."""

import subprocess
import sys

import pytest

from azul.service.transport import grpc_acceptors

# gRPC stays bound to the loops that it has met, so this runs in a process of its own.
COUNT_PASSES = """
import asyncio, time, grpc
from azul.service.runtime.loop import BatchingLoop

async def main():
    server, passes = grpc.aio.server(), 0
    channel = grpc.aio.insecure_channel(f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}")
    await server.start()
    await channel.channel_ready()
    calls = [channel.unary_unary("/no/Such")(b"", timeout=0) for _ in range(1000)]
    while not all(call.done() for call in calls):
        passes += 1
        time.sleep(0.02)  # a pass that is long, as under load
        await asyncio.sleep(0)
    print(passes)
    await server.stop(0)

with asyncio.Runner(loop_factory=BatchingLoop) as runner:
    runner.run(main())
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it needs uvloop")
def test_a_burst_of_completions_takes_few_passes_of_the_loop():
    run = subprocess.run([sys.executable, "-c", COUNT_PASSES], capture_output=True, check=True)
    assert int(run.stdout) < 400  # a plain uvloop needs one for each past the first few hundred


def test_the_pinned_grpc_has_the_private_functions_that_accept_many_calls():
    assert grpc_acceptors.is_possible()
