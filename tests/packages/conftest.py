import zipfile
from functools import cache

import pytest
from build_vsix import build
from targets import TARGETS


@pytest.fixture(scope="package")
def package(tmp_path_factory):
    """Returns a target's .vsix, and the folder of the extension as the editor would unpack it."""

    @cache
    def built(name):
        folder = tmp_path_factory.mktemp(name) / "café extensions"
        vsix = build(TARGETS[name], folder)
        with zipfile.ZipFile(vsix) as archive:
            for entry in archive.infolist():
                archive.extract(entry, folder)
                (folder / entry.filename).chmod(entry.external_attr >> 16 & 0o777 or 0o644)
        return vsix, folder / "extension"

    return built
