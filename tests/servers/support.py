import os
import signal
from contextlib import contextmanager

from tests.service.support import log_of

ADMIN_KEY = "the-admin-key-of-the-tests"


@contextmanager
def frozen(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def ended_on(server):
    """The matches whose end this server stored. Reading its log asks it for nothing."""
    return {line["match"] for line in log_of(server) if line["event"] == "match ended"}
