"""One code-server for all these tests; each test gets a window and a workspace of its own."""

import pytest

from tests.support import copy_example, require_tool
from tests.vscode.code_server import running_editor


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "shared_editor" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("vscode"))


@pytest.fixture(scope="package")
def shared_editor(tmp_path_factory):
    tools = require_tool("code-server"), require_tool("chromium")
    with running_editor(*tools, tmp_path_factory.mktemp("vscode")) as editor:
        yield editor


@pytest.fixture
def editor(shared_editor):
    shared_editor.configure({})
    return shared_editor


@pytest.fixture
def project(tmp_path):
    return copy_example(tmp_path / "trailhead")


@pytest.fixture
def window(editor, project):
    with editor.window(project) as window:
        yield window
