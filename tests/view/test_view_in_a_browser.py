"""Ticking, adding and undoing in Chromium: under the MCP Inspector, and under host.html."""

import os
import re
import signal
import socket
import subprocess

import other_tools
import pytest
from chats import expect
from support import SERVER, day, logged, texts
from todo_samples import a_list, notebook_text

from notebook import (
    add_note,
    delete_note,
    edit_note,
    move_items,
    read_note,
    tick_todos,
    write_note,
)

pytestmark = pytest.mark.long


@pytest.fixture
def open_in_the_inspector(page, home):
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
        page.get_by_role("button", name="Todos").click()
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


# In the Inspector


def test_ticking_adding_and_undoing_with_the_mouse(open_in_the_inspector, file):
    frame = open_in_the_inspector()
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

    frame.get_by_label("New todo in House").fill("oil the gate")
    frame.get_by_role("button", name="Add").click()
    expect(frame.get_by_role("checkbox", name="oil the gate")).to_be_visible()
    assert texts(file)[0].endswith("- [ ] oil the gate")

    for undone in ('Added "oil the gate"', 'Unticked "milk"', 'Ticked "eggs"', 'Ticked "milk"'):
        frame.get_by_role("button", name="Undo").click()
        expect(status).to_contain_text(f"Undone: {undone}")
    expect(frame.get_by_role("checkbox", checked=True)).to_have_count(0)
    expect(frame.get_by_role("button", name="Undo")).to_be_hidden()
    assert file.read_bytes() == notebook_text()


def test_notes_are_only_text_and_fit_320_pixels_in_both_themes(open_in_the_inspector, page, file):
    markup = "<img src=x onerror=\"document.title='run'\"></script><b>bold</b>"
    items = [markup, "x" * 90, "اشترِ الحليب 🥛", *(f"no. {n}" for n in range(9))]
    file.write_bytes(notebook_text() + a_list(f"<i>{'W' * 70}</i>", items))
    frame = open_in_the_inspector()
    frame.get_by_text(markup).click()
    expect(frame.get_by_role("status")).to_contain_text("<img")
    expect(frame.locator("img, b, i")).to_have_count(0)

    page.locator("iframe").evaluate("frame => frame.style.width = '320px'")
    root = frame.locator("html")
    expect(root).to_have_js_property("scrollWidth", 320)
    assert frame.locator("main").evaluate("main => main.scrollWidth <= main.clientWidth")
    for theme, is_bright in (("light", True), ("dark", False)):
        expect(root).to_have_css("color-scheme", theme)
        colours = frame.locator("body").evaluate(
            "body => [getComputedStyle(body).backgroundColor, getComputedStyle(body).color]"
        )
        paper, ink = (int(re.search(r"\d+", colour)[0]) for colour in colours)
        assert (paper > 200 and ink < 100) if is_bright else (paper < 60 and ink > 150)
        page.get_by_role("button", name="Toggle color scheme").click()

    frame.get_by_role("button", name="Full screen").click()
    frame.get_by_role("button", name="Lists", exact=True).click()
    frame.get_by_role("button", name="WWW").click()
    expect(frame.get_by_role("checkbox")).to_have_count(12)


# A click names exactly the line that was drawn


def test_a_click_on_a_todo_that_is_gone_does_not_tick_its_namesake(chat, file):
    write_note("Trip", "Anna:\n- [ ] passport\nBen:\n- [ ] passport")
    chat.open("Trip")
    with chat.out_of_date():
        write_note("Trip", "Anna:\nBen:\n- [ ] passport")
        chat.box("passport").first.click()
    chat.says("That todo had changed meanwhile, so nothing was done.")
    chat.shows("Anna", "Ben", "passport")
    assert "[x]" not in texts(file)[-1]
    chat.box("passport").click()
    chat.says('Ticked "passport" under "Ben" in "Trip".')


def test_after_an_insertion_the_clicked_row_is_ticked_and_stays_under_the_pointer(chat, file):
    write_note("Shopping", "- [x] old\n- [ ] milk\n- [ ] eggs")
    chat.open()
    chat.box("milk").click()
    chat.says('Ticked "milk" in "Shopping".')
    edit_note("- [x] old", "- [ ] jam\n- [x] old", title="Shopping")
    before = chat.box("eggs").bounding_box()
    chat.box("eggs").click()
    chat.says('Ticked "eggs" in "Shopping".')
    assert chat.box("eggs").bounding_box() == before
    expect(chat.frame.locator(".list").first.locator("li")).to_have_text(["jam", "milk", "eggs"])
    assert texts(file)[-1] == "# Shopping\n- [ ] jam\n- [x] old\n- [x] milk\n- [x] eggs"
    chat.page.mouse.wheel(0, -500)
    expect(chat.frame.get_by_role("heading", name="Overdue")).to_be_in_viewport(ratio=1)


def test_a_row_that_came_in_above_the_pointer_shows_once_that_leaves(chat):
    chat.open("Shopping")
    before = chat.box("eggs").bounding_box()
    with chat.out_of_date():
        edit_note("# Shopping", "# Shopping\n- [ ] jam\n- [ ] tea", title="Shopping")
        chat.box("eggs").click()
    chat.says('Ticked "eggs" in "Shopping".')
    assert chat.box("eggs").bounding_box() == before
    chat.title.hover()
    expect(chat.box("jam")).to_be_in_viewport(ratio=1)


def test_clicks_before_any_reply_tick_just_those_rows_once(chat, file):
    chat.open("Shopping")
    chat.behave("hold requests")
    for box in (chat.box("milk").last, chat.box("milk").last, chat.box("eggs")):
        box.click()
    chat.behave("well")
    chat.says('Ticked "eggs" in "Shopping".')
    assert texts(file)[-1] == "# Shopping\n- [ ] milk\n- [x] eggs\n- [x] milk"


def test_a_twin_is_not_ticked_once_its_list_has_other_lines(chat, file):
    chat.open("Shopping")
    chat.behave("hold requests")
    chat.box("milk").last.click()
    edit_note("# Shopping", "# Shopping\n- [ ] milk", title="Shopping")
    chat.behave("well")
    chat.says("That todo had changed meanwhile, so nothing was done.")
    chat.shows("milk", "milk", "eggs", "milk")
    assert "[x]" not in texts(file)[-1]


@pytest.mark.parametrize("title", ["", "House"])
def test_a_double_click_moves_a_repeat_one_step_and_no_row(chat, file, title):
    chat.open(title)
    before = chat.layout()
    chat.frame.get_by_text("put the bins out").hover()
    for count in (1, 2):  # The reply comes between the two.
        chat.page.mouse.down(click_count=count)
        chat.page.mouse.up(click_count=count)
        expect(chat.status).to_contain_text('Ticked "put the bins out" in "House", next due on')
    expect(chat.box("bins")).to_be_checked()
    assert chat.layout() == before
    assert texts(file)[0].count(day(8)) == 1 and len(logged(file)) == 1
    chat.button("Undo").click()
    expect(chat.box("bins")).not_to_be_checked()
    assert file.read_bytes() == notebook_text()


def test_a_double_click_on_undo_or_cancel_is_one_click(chat, file):
    chat.open()
    chat.tick("ring Ida", "eggs", "service the boiler")
    chat.button("Undo").dblclick(delay=150)
    chat.says('Undone: Ticked "service the boiler" in "House".')
    file.chmod(0o400)
    chat.add("jam", "Shopping")
    chat.button("Cancel").hover()
    chat.settle()
    file.chmod(0o600)
    chat.page.mouse.down()
    chat.page.mouse.up()
    chat.button("Undo").hover()  # Whatever has come under the pointer gets the second click.
    chat.page.mouse.down(click_count=2)
    chat.page.mouse.up(click_count=2)
    assert sum("undo" in call for call in chat.calls()) == 1
    assert [entry.split()[1] for entry in logged(file)] == ["ring", "eggs"]


def test_a_key_that_is_held_on_undo_takes_back_one_change(chat, file):
    chat.open()
    chat.tick("ring Ida", "eggs")
    chat.button("Undo").focus()
    for _ in range(3):
        chat.page.keyboard.down("Enter")
        chat.settle()
    assert logged(file) == [f"{day()}  ring Ida"]


def test_a_double_click_does_not_take_its_own_tick_back(chat, file):
    chat.open()
    chat.frame.get_by_text("eggs").dblclick(delay=150)
    chat.box("ring Ida").click()
    chat.says('Ticked "ring Ida".')
    assert "[x] eggs" in texts(file)[-1]


@pytest.mark.parametrize("mode", ["card", "full screen"])
def test_ticks_shift_nothing_in_sections_that_have_more(chat, file, mode):
    late = [f"late {n} {day(-n)}" for n in range(1, 15)]
    soon = [f"soon {n} {day(n % 5)} every week" for n in range(25)]
    jobs = a_list("Jobs", [*(f"job {n}" for n in range(15)), *late, *soon])
    file.write_bytes(jobs + a_list("Bills", [f"rent {day(-1)}"]))
    chat.open()
    if mode == "full screen":
        chat.go_full_screen()
    before = chat.layout()
    chat.tick("rent", "late 2", "soon 5", "job 0")
    assert chat.layout() == before


def test_a_reply_that_comes_during_a_press_does_not_swallow_the_click(chat):
    chat.open()
    chat.behave("hold replies")
    chat.box("eggs").click()
    chat.box("ring Ida").hover()
    chat.page.mouse.down()
    chat.behave("well")
    chat.page.wait_for_function("context.includes('eggs')")
    chat.page.mouse.up()
    chat.says('Ticked "ring Ida".')


# It draws what the server last said


def test_a_list_that_is_retitled_stays_open_and_one_that_is_deleted_says_so(chat, file):
    chat.open("Shopping")
    edit_note("# Shopping", "# Groceries", title="Shopping")
    chat.box("eggs").click()
    chat.says('Ticked "eggs" in "Groceries".')
    expect(chat.box("eggs")).to_be_checked()
    expect(chat.frame.get_by_role("heading", level=1)).to_have_text("Groceries")
    with chat.out_of_date():
        delete_note("Groceries")
        chat.add("jam", "Groceries")
    expect(chat.status).to_contain_text('"jam" was not added')
    expect(chat.field("no list")).to_have_value("jam")
    expect(chat.frame.get_by_role("heading", level=1)).to_have_text("Todos")
    assert b"jam" not in file.read_bytes()


def test_an_undo_that_cannot_be_written_says_why_and_keeps_its_step(chat, file):
    chat.open()
    for words in ("ring Ida", "eggs"):
        chat.box(words).click()
        expect(chat.status).to_contain_text(words)
    file.chmod(0o400)
    chat.button("Undo").click()
    expect(chat.alert).to_contain_text(re.compile("Not saved: undoing.*read-only"))
    file.chmod(0o600)
    chat.button("Undo").click()
    chat.says('Undone: Ticked "eggs" in "Shopping".')
    expect(chat.alert).to_be_hidden()
    assert file.read_bytes().startswith(notebook_text().replace(b"[ ] ring", b"[x] ring"))
    assert logged(file) == [f"{day()}  ring Ida"]


def test_a_tick_outlasts_a_server_that_is_stopped(chat, launch, file):
    server = launch()
    chat.server = lambda request: server.call("todo_view", request=request)
    chat.open()
    server.kill()
    server.process.wait()
    chat.server = lambda request: None  # The host knows that the connection has closed.
    chat.box("eggs").click()
    expect(chat.alert).to_contain_text(
        'not saved: ticking "eggs". The notebook did not answer. Try'
    )
    expect(chat.box("eggs")).not_to_be_checked()
    server = launch()
    chat.server = lambda request: server.call("todo_view", request=request)
    chat.button("Try again").click()
    chat.says('Ticked "eggs" in "Shopping".')
    assert "[x] eggs" in texts(file)[-1]


def test_a_server_that_hangs_shows_as_waiting_then_as_failed_and_may_yet_answer(chat):
    chat.page.clock.install()
    chat.open()
    chat.behave("hold requests")
    chat.box("eggs").click()
    chat.says("Saving…")
    expect(chat.box("eggs")).to_be_checked(indeterminate=True)
    chat.page.clock.fast_forward(10_000)
    expect(chat.alert).to_contain_text('not saved: ticking "eggs"')
    expect(chat.box("eggs")).not_to_be_checked()
    chat.behave("well")
    expect(chat.box("eggs")).to_be_checked()
    expect(chat.alert).to_be_hidden()


def test_the_words_of_adds_that_fail_are_kept(chat, file):
    chat.open("Shopping")
    chat.behave("down")
    chat.add("jam", "Shopping")
    chat.add("rye bread", "Shopping")
    expect(chat.alert).to_contain_text('adding "jam", adding "rye bread"')
    chat.behave("well")
    chat.button("Try again").click()
    chat.shows("milk", "eggs", "milk", "jam", "rye bread")
    file.chmod(0o400)
    chat.add("tea", "Shopping")
    chat.button("Cancel").click()
    expect(chat.field("Shopping")).to_have_value("tea")


@pytest.mark.parametrize("title", ["Shopping", "no list"])
@pytest.mark.parametrize("again", ["Try again", "Enter"])
def test_an_add_whose_reply_is_lost_is_saved_once(chat, file, title, again):
    chat.open()
    chat.behave("lose replies")
    chat.add("jam", title)
    expect(chat.alert).to_contain_text('Perhaps not saved: adding "jam"')
    chat.behave("well")
    chat.add("jam", title) if again == "Enter" else chat.button(again).click()
    chat.says('"jam" is on the list already.')
    expect(chat.alert).to_be_hidden()
    expect(chat.box("jam")).to_be_visible()
    assert file.read_bytes().count(b"jam") == 1


@pytest.mark.parametrize("words", ["eggs", "put the bins out"])
@pytest.mark.parametrize("then", ["Try again", "Cancel"])
def test_after_a_tick_whose_reply_is_lost_undo_takes_no_earlier_change(chat, file, words, then):
    chat.open()
    chat.tick("ring Ida")
    chat.behave("lose replies")
    chat.box(words).click()
    expect(chat.alert).to_contain_text("Perhaps not saved")
    chat.behave("well")
    chat.button("Undo").click(force=True)
    chat.button(then).click()
    expect(chat.button("Undo")).to_be_hidden()
    assert len(logged(file)) == 2 and not any("undo" in call for call in chat.calls())


def test_a_tick_that_is_answered_twice_is_one_step_of_undo(chat, file):
    chat.page.clock.install()
    chat.open()
    chat.tick("ring Ida")
    with chat.out_of_date():
        chat.box("eggs").click()
        chat.page.clock.fast_forward(10_000)
        chat.button("Try again").click()
    chat.says('Ticked "eggs" in "Shopping".')
    for words in ("eggs", "ring Ida"):
        chat.button("Undo").click()
        expect(chat.status).to_contain_text(f'Undone: Ticked "{words}"')
    assert file.read_bytes() == notebook_text()


def test_requests_that_overtake_each_other_end_in_what_the_file_has(chat):
    chat.open()
    chat.behave("hold requests")
    chat.box("eggs").click()
    chat.box("ring Ida").click()
    chat.page.wait_for_function("held.filter(each => each.request.tick).length === 2")
    chat.page.evaluate("held.reverse()")
    chat.behave("well")
    expect(chat.frame.get_by_role("checkbox", checked=True)).to_have_count(2)


def test_a_click_on_what_the_chat_has_ticked_says_so_and_leaves_undo_alone(chat, file):
    chat.open()
    with chat.out_of_date():
        tick_todos(["eggs"])
        chat.box("eggs").click()
    chat.says('"eggs" was done already.')
    expect(chat.box("eggs")).to_be_checked()
    expect(chat.button("Undo")).to_be_hidden()


def test_undo_waits_for_a_change_that_is_on_its_way(chat, file):
    chat.open()
    chat.box("ring Ida").click()
    chat.says('Ticked "ring Ida".')
    chat.behave("hold replies")
    chat.box("eggs").click()
    chat.button("Undo").click(force=True)
    chat.behave("well")
    chat.says('Ticked "eggs" in "Shopping".')
    assert b"[x] ring" in file.read_bytes()


def test_a_todo_that_is_added_before_the_tool_s_result_is_shown(chat):
    chat.open("Shopping")
    add_note("jam", "Shopping")
    chat.page.evaluate("views[0].sendResult('3 open todos.')")
    expect(chat.box("jam")).to_be_visible()


def test_the_model_is_told_by_the_host_and_by_the_next_reply(chat):
    chat.open()
    chat.box("eggs").click()
    chat.page.wait_for_function("context.includes('eggs')")
    assert read_note("House").startswith(
        'Notice: in the todo view, the user ticked "eggs" in "Shopping" (change 1).'
    )


def test_a_missing_file_is_named_until_it_is_back(chat, file):
    chat.open("Shopping")
    file.unlink()
    another = chat.open_another()
    expect(another.alert).to_contain_text(f"The notebook's file is missing from {file}.")
    expect(another.frame.get_by_text("Nothing to do")).to_be_hidden()
    chat.title.hover()
    expect(chat.alert).to_contain_text("This may be out of date. The notebook's file is missing")
    file.write_bytes(notebook_text())
    chat.button("Try again").click()
    expect(chat.alert).to_be_hidden()
    chat.shows("milk", "eggs", "milk")


# Repeats


def test_a_repeat_that_was_put_off_in_the_chat_is_open_under_its_new_day(chat, file):
    file.write_bytes(a_list("Jobs", [f"bins {day()} every day"]))
    chat.open()
    with chat.out_of_date():
        move_items(["bins"], day="next")
        chat.box("bins").click()
    expect(chat.status).to_contain_text('"bins" has already moved to')
    expect(chat.section("Tomorrow").get_by_role("checkbox")).not_to_be_checked()
    assert not logged(file)
    chat.tick("bins")
    expect(chat.section("Tomorrow").get_by_role("checkbox")).to_be_checked()


@pytest.mark.parametrize("since", [["above", "below"], ["below", "mop"], ["dust", "hoover"]])
def test_a_repeat_is_unticked_whatever_was_ticked_since(chat, file, since):
    todos = f"- [ ] above\n- [ ] clean {day()} every week\n  - [x] dust\n  - [ ] hoover {day()}"
    todos += f"\n  - [ ] mop\n- [ ] below {day()} every day"
    write_note("Jobs", todos)
    chat.open("Jobs")
    chat.tick("clean", *since)
    chat.box("clean").click()
    expect(chat.status).to_contain_text('Undone: Ticked "clean"')
    expect(chat.box("clean")).not_to_be_checked()
    for words in [*since, "dust"]:
        expect(chat.box(words)).to_be_checked()
    assert f"clean {day()} every week" in texts(file)[-1] and len(logged(file)) == 2
    chat.button("Undo").click()
    expect(chat.status).to_contain_text(f'Undone: Ticked "{since[1]}"')


def test_a_repeat_under_a_repeat_is_unticked_first(chat, file):
    write_note("Jobs", f"- [ ] clean {day()} every week\n  - [ ] dust {day()} every day")
    before = file.read_bytes()
    chat.open("Jobs")
    chat.tick("clean", "dust")
    chat.box("clean").click()
    chat.says("That has been changed since, so it stays. Ask Claude.")
    for words in ("dust", "clean"):
        chat.box(words).click()
        expect(chat.status).to_contain_text(f'Undone: Ticked "{words}"')
    assert file.read_bytes() == before


def test_a_child_whose_parent_was_unticked_is_not_ticked_twice(chat, file):
    write_note("Jobs", "- [ ] clean 2999-01-05 every week\n  - [ ] oil 2999-01-05 every month")
    chat.open("Jobs")
    chat.tick("clean", "oil")
    chat.box("clean").click()
    expect(chat.status).to_contain_text('Undone: Ticked "clean"')
    chat.box("oil").click()
    chat.says('"oil" was done today already.')
    assert "oil 2999-02-05" in texts(file)[-1] and len(logged(file)) == 1


def test_past_midnight_a_daily_todo_can_be_ticked_again(chat, launch, file):
    yesterday, today = (launch(TZ=zone) for zone in ("WST+12", "EST-12"))  # a day apart
    file.write_bytes(a_list("Jobs", [f"pills {day(-2)} every day"]))
    chat.server = lambda request: yesterday.call("todo_view", request=request)
    chat.page.clock.install()
    chat.open()
    chat.tick("pills")
    chat.server = lambda request: today.call("todo_view", request=request)
    chat.page.clock.fast_forward("24:00:00")
    expect(chat.section("Today").get_by_role("checkbox")).not_to_be_checked()
    chat.box("pills").click()
    expect(chat.section("Today").get_by_role("checkbox")).to_be_checked()
    assert len({entry[:10] for entry in logged(file)}) == 2


# What the page shows


def test_a_repeat_shows_once_in_words_and_pushes_nothing_out(chat, file):
    daily = f"Pills {day(-30)} every day\n  Walk {day(-9)} every day"
    file.write_bytes(f"{day(-30)}  {daily}\n".encode() + a_list("Tax", [f"file, due {day(12)}"]))
    chat.open()
    expect(chat.frame.locator("li")).to_have_text(["Pillsevery day", "Walkevery day", "fileTax"])
    expect(chat.frame.get_by_role("heading", level=2).first).to_have_text("Today")


def test_a_todo_keeps_all_its_words(chat, file):
    file.write_bytes(a_list("Jobs", [f"turn the heating on {day(1)}"]))
    chat.open()
    chat.shows(f"turn the heating on {day(1)}")


def test_a_todo_lands_where_it_was_typed(chat, file):
    chat.open()
    chat.field("Shopping").fill("not yet sent")
    chat.add("call mum", "no list")
    chat.says('Added "call mum".')
    expect(chat.section("Not in a list").get_by_text("call mum")).to_be_visible()
    chat.add("oil the gate", "House")
    expect(chat.section("House").get_by_text("oil the gate")).to_be_visible()
    assert texts(file)[0].endswith("- [ ] oil the gate") and texts(file)[-1] == "- [ ] call mum"
    expect(chat.field("Shopping")).to_have_value("not yet sent")


def test_a_list_that_is_all_done_keeps_its_field(chat, file):
    tick_todos(["*"], "Shopping")
    chat.open()
    chat.add("jam", "Shopping")
    chat.says('Added "jam" to "Shopping".')
    expect(chat.field("Shopping")).to_be_focused()
    assert texts(file)[-1].endswith("- [ ] jam")


def test_long_items_and_plain_bullets_are_shown_whole(chat):
    write_note("Ideas", f"- a kite\n- {'long ' * 99}end")
    chat.open("Ideas")
    chat.shows("a kite", f"{'long ' * 99}end")
    expect(chat.frame.get_by_text("Nothing to do")).to_be_hidden()


@pytest.mark.parametrize("title", ["", "Trip"])
def test_headings_and_nesting_show(chat, file, title):
    file.write_bytes(b"")
    write_note("Trip", "## Ben\n- [ ] passport\n  - [ ] photo")
    chat.open(title)
    chat.shows("Ben", "passport", "photo")
    assert chat.box("photo").bounding_box()["x"] > chat.box("passport").bounding_box()["x"]


def test_clear_done_can_be_undone(chat, file):
    chat.open("House")
    chat.button("Clear done").click()
    chat.says('Cleared 1 done todo from "House".')
    assert b"order oil" not in file.read_bytes()
    chat.button("Undo").click()
    expect(chat.box("order oil")).to_be_checked()
    assert file.read_bytes() == notebook_text()


def test_clear_done_takes_only_what_is_in_sight(chat, file):
    chat.open()
    expect(chat.button("Clear done")).to_have_count(0)
    chat.tick("service the boiler")
    chat.button("Clear done").click()
    chat.says('Cleared 1 done todo from "House".')
    assert "order oil" in texts(file)[0] and "boiler" not in texts(file)[0]


def test_clear_done_leaves_the_other_pages_of_a_card(chat, file):
    write_note("Move", "\n".join(f"- [x] box {n}" for n in range(20)))
    chat.open("Move", maxHeight=300)
    in_sight = chat.frame.get_by_role("checkbox").count()
    chat.button("Clear done").click()
    chat.says(f'Cleared {in_sight} done todos from "Move".')
    assert texts(file)[-1].split("\n")[1:] == [f"- [x] box {n}" for n in range(in_sight, 20)]
    assert in_sight < 20


def test_one_list_by_keyboard_alone(chat, file):
    def press(*keys):
        for key in keys:
            chat.page.keyboard.press(key)

    chat.open("shopping")
    chat.button("Full screen").focus()
    press("Tab", "Tab", "Space")
    chat.says('Ticked "eggs" in "Shopping".')
    expect(chat.box("eggs")).to_be_focused()
    press("Tab", "Tab", "j", "a", "m", "Enter")
    chat.says('Added "jam" to "Shopping".')
    assert texts(file)[-1] == "# Shopping\n- [ ] milk\n- [x] eggs\n- [ ] milk\n- [ ] jam"
    press("Tab", "Enter")
    chat.shows("milk", "eggs", "milk")
    chat.button("Full screen").press("Enter")
    chat.in_the_index("All todos").press("Enter")
    expect(chat.frame.get_by_role("heading", name="Overdue")).to_be_visible()
