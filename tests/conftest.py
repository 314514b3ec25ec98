import signal

import pytest
from hypothesis import HealthCheck, settings

from tests.sample_workspace import sample_files
from tests.support import copy_corpus, copy_example
from tests.workspaces import write

# Seeded, so that a failure in CI repeats. `--hypothesis-profile explore` looks further, at random.
_UNTIMED = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("seeded", derandomize=True, max_examples=300, **_UNTIMED)
settings.register_profile("explore", max_examples=5000, **_UNTIMED)
settings.register_profile("brief", derandomize=True, max_examples=30, **_UNTIMED)
settings.load_profile("seeded")

# A shell's background job starts with SIGINT ignored, and the servers under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def example(tmp_path):
    return copy_example(tmp_path / "project")


@pytest.fixture(params=["corpus", "sample"])
def copy_large(request):
    """Writes many artifacts into a folder: the reference corpus, or a sample that every clone has."""
    return copy_corpus if request.param == "corpus" else lambda folder: write(folder, sample_files())
