import signal
import sys

import pytest
from hypothesis import HealthCheck, settings

from tests.editor_client import Editor, start_process
from tests.forked_python import start_forked
from tests.sample_workspace import sample_files
from tests.support import copy_corpus, copy_example
from tests.workspaces import write

# Seeded, so that a CI failure can be reproduced. `--hypothesis-profile explore` runs more random examples.
_UNTIMED = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("seeded", derandomize=True, max_examples=300, **_UNTIMED)
settings.register_profile("quick", derandomize=True, max_examples=100, **_UNTIMED)
settings.register_profile("explore", max_examples=5000, **_UNTIMED)
settings.register_profile("brief", derandomize=True, max_examples=30, **_UNTIMED)
settings.load_profile("seeded")

# A shell's background job starts with SIGINT ignored, and the servers under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

if sys.platform == "linux":
    Editor.start = start_forked


@pytest.fixture
def unforked(monkeypatch):
    """For tests of how the server's process starts and ends."""
    monkeypatch.setattr(Editor, "start", start_process)


@pytest.fixture
def example(tmp_path):
    return copy_example(tmp_path / "project")


@pytest.fixture(params=["corpus", "sample"])
def copy_large(request):
    """A function that fills a folder with the reference corpus, or with a generated sample workspace."""
    return copy_corpus if request.param == "corpus" else lambda folder: write(folder, sample_files())
