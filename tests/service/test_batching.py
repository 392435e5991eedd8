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

# The loop's CPU time is scripted, so that the machine's load cannot matter.
WATCH_POLICIES = """
import asyncio, os, sys, threading, time
from azul.service.runtime import precedence

os.sched_setscheduler(0, getattr(os, sys.argv[1]), os.sched_param(0))
names = {os.SCHED_OTHER: "other", os.SCHED_BATCH: "batch"}
helper = threading.Thread(target=threading.Event().wait, daemon=True)
helper.start()
precedence._SECONDS_BETWEEN_LOOKS = 0.001

async def main():
    task = asyncio.create_task(precedence.favor_a_busy_loop())
    for share in (0, 2, 0):
        time.thread_time = lambda: share * time.monotonic()
        for _ in range(10):
            await asyncio.sleep(0.002)
        print(*(names[os.sched_getscheduler(thread)] for thread in (0, helper.native_id)))

asyncio.run(main())
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it needs uvloop")
def test_a_burst_of_completions_takes_few_passes_of_the_loop():
    run = subprocess.run([sys.executable, "-c", COUNT_PASSES], capture_output=True, check=True)
    assert int(run.stdout) < 400  # a plain uvloop needs one for each past the first few hundred


def test_the_pinned_grpc_has_the_private_functions_that_accept_many_calls():
    assert grpc_acceptors.is_possible()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has batch threads")
@pytest.mark.parametrize(
    ("chosen", "policies"),
    [
        ("SCHED_OTHER", ["other other", "other batch", "other other"]),
        ("SCHED_BATCH", ["batch batch"] * 3),
    ],
)
def test_other_threads_give_way_only_while_the_loop_is_busy(chosen, policies):
    printed = subprocess.check_output([sys.executable, "-c", WATCH_POLICIES, chosen], text=True)
    assert printed.splitlines() == policies
