"""Chromium for tests: offline, and recording whatever goes wrong in a page."""

import shutil
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import Page, sync_playwright

DESKTOP = {"width": 1280, "height": 720}
PHONE = {"width": 360, "height": 740}
WCAG_21_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]


@dataclass
class Visit:
    page: Page
    failed: list[str] = field(default_factory=list)  # requests refused, failed or answered 4xx, 5xx
    errors: list[str] = field(default_factory=list)  # console errors and uncaught exceptions
    dialogs: list[str] = field(default_factory=list)  # the messages of alert() and its kin

    @property
    def problems(self):
        return self.failed + self.errors + self.dialogs

    def go(self, target):
        self.page.goto(target.resolve().as_uri() if isinstance(target, Path) else target)

    def overflow(self):
        """By how many pixels the page is wider than its window."""
        root = "document.documentElement"
        return self.page.evaluate(f"{root}.scrollWidth - {root}.clientWidth")


def wcag_violations(page):
    """Where the page, as it now stands, breaks WCAG 2.1 AA: a line for each element.

    axe-core comes from the package `axe-playwright-python`, which is in the `dev` extra.
    """
    options = {"runOnly": WCAG_21_AA, "resultTypes": ["violations"], "preload": False}
    lines = []
    for rule in Axe().run(page, options=options).response["violations"]:
        for node in rule["nodes"]:
            lines.append(f"{rule['id']} at {node['target']}: {node['failureSummary']}")
    return lines


@contextmanager
def chromium():
    """The browser on PATH. Wrap this in a module's fixture: starting it is the slow part."""
    names = ("chromium", "chromium-browser", "google-chrome", "chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def visit(browser, target, viewport=DESKTOP, **options):
    """Open a file (a Path) or a loopback URL. Requests to any other host never leave."""
    with browser.new_context(viewport=viewport, **options) as context:
        context.route(_is_remote, lambda route: route.abort())
        seen = Visit(context.new_page())
        _record(seen)
        seen.go(target)
        yield seen


def _is_remote(url):
    return urlsplit(url).hostname not in (None, "127.0.0.1", "localhost")


def _record(seen):
    on = seen.page.on
    on("requestfailed", lambda request: seen.failed.append(request.url))
    on("response", lambda reply: reply.status >= 400 and seen.failed.append(reply.url))
    on("console", lambda message: message.type == "error" and seen.errors.append(message.text))
    on("pageerror", lambda error: seen.errors.append(str(error)))
    on("dialog", lambda dialog: (seen.dialogs.append(dialog.message), dialog.dismiss()))
