"""Starts a Chromium that cannot reach the network."""

from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.vscode.code_server import OFFLINE_CHROMIUM


@contextmanager
def offline_browser(executable):
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=executable, args=OFFLINE_CHROMIUM) as browser,
    ):
        yield browser
