"""Real Chromium for tests: fixtures, and a check against WCAG 2.2 AA."""

import asyncio
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from scripts.test_tools import CHROMIUM, HEADLESS

ROOT = Path(__file__).parents[2]
AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"
WCAG_22_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
PATIENCE_MS = 60_000

LAPTOP = {"viewport": {"width": 1280, "height": 640}}
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}

# No address but loopback resolves, which also stops redirects, sockets and Chromium's own calls.
# A request that a test intercepts with `route` never gets that far.
LOOPBACK_ONLY = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    "--no-proxy-server",
]

expect.set_options(timeout=PATIENCE_MS)


def launch_options(*, with_profile=False):
    """The system's Chromium, or else Playwright's own. Only the whole browser reads a profile."""
    program = {"executable_path": (CHROMIUM if with_profile else HEADLESS).path}
    if with_profile and not CHROMIUM.path:
        program = {"channel": "chromium"}
    return program | {"args": [*LOOPBACK_ONLY, "--disable-gpu"]}


@pytest.fixture(scope="session")
def chromium():
    with sync_playwright() as playwright:
        loop = asyncio.get_running_loop()
        yield playwright.chromium.launch(**launch_options()), loop
        asyncio._set_running_loop(loop)


@pytest.fixture(scope="module")
def browser(chromium):
    """Playwright claims the thread's event loop, so a module runs asyncio code in another."""
    browser, loop = chromium
    asyncio._set_running_loop(loop)
    yield browser
    for context in browser.contexts:
        context.close()
    asyncio._set_running_loop(None)


@contextmanager
def watched_pages(browser):
    """Yields a function that opens a page in a fresh profile. A script error or a CSP refusal in
    any of those pages is a failure.

    Close a page by its context. Chromium can drop a request to close one tab that comes near a
    navigation, and `page.close()` then waits for ever (crbug.com/536385539).
    """
    contexts, faults = [], []

    def note_refusal(message):
        if message.type == "error" and "Content Security Policy" in message.text:
            faults.append(message.text)

    def open_page(**options):
        context = browser.new_context(**LAPTOP | options)
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", note_refusal)
        contexts.append(context)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def open_page(browser):
    with watched_pages(browser) as open_page:
        yield open_page


@pytest.fixture
def page(open_page):
    return open_page()


@cache
def axe_source():
    if not AXE.exists():
        pytest.fail("axe-core is not installed. Run `npm ci`, or use `make test`.")
    return AXE.read_text(encoding="utf-8")


def accessibility_violations(page):
    """What axe-core finds against WCAG 2.2 AA in the page as it stands, one line a finding."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(axe_source())
    return page.evaluate(
        """async (tags) => {
            const { violations } = await axe.run({ runOnly: tags, resultTypes: ["violations"] });
            return violations.flatMap(({ id, nodes }) =>
                nodes.map((node) => `${id} at ${node.target}: ${node.failureSummary}`));
        }""",
        WCAG_22_AA,
    )
