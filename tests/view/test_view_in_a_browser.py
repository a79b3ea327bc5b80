"""The view in Chromium: under the MCP Inspector, and under a small host for what that lacks."""

import importlib.util
import json
import os
import re
import signal
import socket
import subprocess

import other_tools
import pytest
from support import SERVER, texts
from todo_samples import day, notebook_text

from claude_notebook.view import requests as view
from notebook import todo_view

# A host that takes context for the model, and passes tool calls to the test's `callTool`.
SMALL_HOST = """
<iframe sandbox="allow-scripts" style="width: 400px; height: 700px"></iframe>
<script>
  const view = document.querySelector("iframe");
  var context = "", isDown = false;
  onmessage = async ({ data: { id, method, params } }) => {
    const post = (message) => view.contentWindow.postMessage({ jsonrpc: "2.0", ...message }, "*");
    if (method === "ui/initialize") {
      post({ id, result: { hostCapabilities: { updateModelContext: { text: {} } } } });
    } else if (method === "ui/update-model-context") {
      context = params.content[0].text;
      post({ id, result: {} });
    } else if (method === "tools/call" && isDown) {
      post({ id, error: { code: -32000, message: "Connection closed" } });
    } else if (method === "tools/call") {
      post({ id, result: { content: [{ text: await callTool(params.arguments.request) }] } });
    }
  };
</script>
"""


def expect(locator):
    from playwright import sync_api

    sync_api.expect.set_options(timeout=20_000)
    return sync_api.expect(locator)


@pytest.fixture
def page(file):
    other_tools.require("Playwright", importlib.util.find_spec("playwright"))
    chromium = other_tools.browser()
    from playwright.sync_api import sync_playwright

    file.write_bytes(notebook_text())
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser.new_page(viewport={"width": 1300, "height": 1100}, color_scheme="light")
        browser.close()


@pytest.fixture
def open_view(page, home):
    """Starts the Inspector on the server, and gives a function that opens the view in it."""
    command = [other_tools.from_npm("mcp-inspector"), "--web", *SERVER]
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    variables = {
        "PATH": other_tools.PATH,
        "HOME": str(home),
        "HOST": "127.0.0.1",
        "CLIENT_PORT": str(port),
        "MCP_SANDBOX_PORT": "0",
        "MCP_APP_ORIGIN_PORT": "0",
        "MCP_AUTO_OPEN_ENABLED": "false",
        "MCP_INSPECTOR_SECRET_STORE": "memory",  # and not the computer's keychain
    }

    def open_it(title=""):
        page.goto(address)
        page.get_by_role("switch").click(force=True)
        page.get_by_text("Apps", exact=True).click()
        page.get_by_role("button", name="show_todos").click()
        if title:
            page.get_by_test_id("apps-form").get_by_role("textbox").fill(title)
        page.get_by_test_id("open-app").click()
        return page.frame_locator("iframe").frame_locator("iframe")

    with subprocess.Popen(
        command, env=variables, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as inspector:
        try:
            address = next(line for line in inspector.stdout if "_TOKEN=" in line)
            address = re.search(r"http://\S+", address)[0]
            yield open_it
        finally:
            os.killpg(inspector.pid, signal.SIGTERM)


def test_ticking_adding_and_undoing_with_the_mouse(open_view, file):
    frame = open_view()
    status = frame.get_by_role("status")
    expect(frame.get_by_role("heading", level=2)).to_have_text(
        ["Overdue", "Today", "Tomorrow", "Shopping", "House", "Not in a list"]
    )
    milk = frame.get_by_role("checkbox", name="milk").nth(1)
    milk.click()
    frame.get_by_text("eggs").click()  # without waiting for the first
    expect(status).to_have_text('Ticked "eggs" in "Shopping".')
    assert texts(file)[-1] == "# Shopping\n- [ ] milk\n- [x] eggs\n- [x] milk"
    milk.click()
    expect(status).to_have_text('Unticked "milk" in "Shopping".')

    frame.get_by_label("List to add it to").select_option("House")
    frame.get_by_label("New todo").fill("oil the gate")
    frame.get_by_role("button", name="Add").click()
    expect(frame.get_by_role("checkbox", name="oil the gate")).to_be_visible()
    assert texts(file)[0].endswith("- [ ] oil the gate")

    for _ in range(4):
        frame.get_by_role("button", name="Undo").click()
    expect(frame.get_by_role("checkbox", name="eggs")).not_to_be_checked()
    expect(frame.get_by_role("checkbox", checked=True)).to_have_count(0)
    expect(frame.get_by_role("button", name="Undo")).to_be_hidden()
    assert file.read_bytes() == notebook_text()


def test_one_list_by_keyboard_alone(open_view, page, file):
    frame = open_view("shopping")
    expect(frame.get_by_role("checkbox")).to_have_count(3)
    frame.get_by_role("button", name="All lists").focus()
    for key in ("Tab", "Tab", "Space"):
        page.keyboard.press(key)
    expect(frame.get_by_role("status")).to_contain_text("Ticked")
    expect(frame.get_by_role("checkbox", name="eggs")).to_be_focused()
    for key in ("Tab", "Tab", "j", "a", "m", "Enter"):
        page.keyboard.press(key)
    expect(frame.get_by_role("status")).to_contain_text("Added")
    assert texts(file)[-1] == "# Shopping\n- [ ] milk\n- [x] eggs\n- [ ] milk\n- [ ] jam"
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(frame.get_by_role("checkbox")).to_have_count(3)
    frame.get_by_role("button", name="All lists").press("Enter")
    expect(frame.get_by_role("heading", name="Overdue")).to_be_visible()


def test_notes_are_only_text_and_fit_320_pixels_in_both_themes(open_view, page, file):
    markup = "<img src=x onerror=\"document.title='run'\"></script><b>bold</b>"
    with file.open("a", encoding="utf-8") as notes:
        notes.write(f"{day(0)} 00:00  # <i>{'W' * 70}</i>\n  - [ ] {markup}\n  - [ ] {'x' * 90}\n")
        notes.write("  - [ ] اشترِ الحليب 🥛\n" + "".join(f"  - [ ] no. {n}\n" for n in range(9)))
    frame = open_view()
    frame.get_by_text(markup).click()
    expect(frame.get_by_role("status")).to_contain_text("<img")
    expect(frame.locator("img, b, i")).to_have_count(0)

    page.locator("iframe").evaluate("frame => frame.style.width = '320px'")
    root = frame.locator("html")
    expect(root).to_have_js_property("scrollWidth", 320)
    for theme, is_bright in (("light", True), ("dark", False)):
        expect(root).to_have_css("color-scheme", theme)
        colours = frame.locator("body").evaluate(
            "body => [getComputedStyle(body).backgroundColor, getComputedStyle(body).color]"
        )
        paper, ink = (int(re.search(r"\d+", colour)[0]) for colour in colours)
        assert (paper > 200 and ink < 100) if is_bright else (paper < 60 and ink > 150)
        page.get_by_role("button", name="Toggle color scheme").click()

    frame.get_by_role("button", name="Show 1 more").click()
    expect(frame.get_by_role("checkbox")).to_have_count(12)


def test_the_model_is_told_and_a_lost_connection_is_put_plainly(page, file):
    page.expose_function("callTool", lambda request: todo_view(request))
    page.set_content(SMALL_HOST)
    page.evaluate(f"view.srcdoc = {json.dumps(view.html())}")
    frame = page.frame_locator("iframe")
    frame.get_by_text("eggs").click()
    frame.get_by_text("ring Ida").click()
    page.wait_for_function("context.includes('Ida')")
    assert page.evaluate("context").split("\n")[1:] == [
        'Ticked "eggs" in "Shopping". (change 1)',
        'Ticked "ring Ida". (change 2)',
    ]

    page.evaluate("isDown = true")
    frame.get_by_text("service the boiler").click()
    expect(frame.get_by_role("status")).to_contain_text("The notebook did not answer")
    expect(frame.get_by_role("checkbox", name="service the boiler")).not_to_be_checked()
    frame.get_by_label("New todo").fill("jam")
    frame.get_by_label("New todo").press("Enter")
    expect(frame.get_by_label("New todo")).to_have_value("jam")
    frame.get_by_role("button", name="Undo").click()

    page.evaluate("isDown = false")
    frame.get_by_role("button", name="Try again").click()
    expect(frame.get_by_role("status")).to_be_empty()
    frame.get_by_role("button", name="Undo").click()  # The undo that failed is still to be had.
    expect(frame.get_by_role("checkbox", name="ring Ida")).not_to_be_checked()
