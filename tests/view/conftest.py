import importlib.util
import os

import other_tools
import pytest
from chats import Chat
from todo_samples import notebook_text


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    other_tools.require("Playwright", importlib.util.find_spec("playwright"))
    chromium = other_tools.browser()
    from playwright.sync_api import sync_playwright

    variables = {"PATH": os.environ["PATH"], "HOME": str(tmp_path_factory.mktemp("browser"))}
    # In a process of its own, a sandboxed frame may set its timers before a test's clock is there.
    flags = ["--disable-site-isolation-trials"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, env=variables, args=flags)
        yield browser
        browser.close()


@pytest.fixture
def has_touch():
    return False


@pytest.fixture
def page(browser, file, has_touch):
    file.write_bytes(notebook_text())
    size = {"width": 1300, "height": 1100}
    page = browser.new_page(viewport=size, color_scheme="light", has_touch=has_touch)
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert not errors


@pytest.fixture
def chat(page):
    return Chat(page)
