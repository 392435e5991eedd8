"""What the starters' tests share."""

import os
import shutil

import pytest

TOOLS = {"typescript": "node", "go": "go", "java": "javac", "rust": "cargo", "cpp": "c++"}
PATIENT = ["--seconds", 30, "--startup-seconds", 60]
missing = pytest.fail if os.environ.get("CI") else pytest.skip


def require(language):
    if (tool := TOOLS.get(language)) and not shutil.which(tool):
        missing(f"{tool} is not installed")
