"""How the view fits its host: as a card or full screen, and when it looks at the notebook again."""

import re

import pytest
from chats import expect
from support import day, texts
from todo_samples import a_list, notebook_text

from notebook import add_note, edit_note, tick_todos, write_note

pytestmark = pytest.mark.long

LONG_TITLE = "Everything that has to be sorted out before the kitchen fitters come in March"
ARABIC = "اشترِ 2 لتر من الحليب (كامل الدسم) من المتجر القريب قبل الساعة 5!"


def crowd(file):
    """Write more of each kind than a card has at first, and give the words of every todo."""
    dated = {f"late {n}": day(-n - 1) for n in range(12)}
    dated |= {f"soon {n}": day(n % 9) for n in range(22)}
    loose = [f"loose {n}" for n in range(12)]
    lists = {f"List {n}": [f"item {n}"] for n in range(14)}
    lists["Long"] = [f"no. {n}" for n in range(40)]
    notes = [f"{day(-1)}  # Finished\n  - [x] old\n".encode()]
    notes += [f"{day(-1)}  - [ ] {words} {when}\n".encode() for words, when in dated.items()]
    notes += [f"{day(-1)}  - [ ] {words}\n".encode() for words in loose]
    file.write_bytes(b"".join([*notes, *(a_list(*each) for each in lists.items())]))
    return {"old", *dated, *loose, *(words for todos in lists.values() for words in todos)}


def words_in_sight(view):
    return set(view.frame.locator("li .words:visible").all_inner_texts())


def all_that_can_be_reached(view):
    """Press each button that shows more, and turn each page. Nothing may be cut off on the way."""
    more = view.frame.get_by_role("button", name=re.compile(r"Show more|More lists|Show \d+ done"))
    can_turn = view.frame.get_by_role("button", name="Next", disabled=False)
    seen = set()
    while True:
        assert view.cut_off() == []
        seen |= words_in_sight(view)
        if not (more.count() or can_turn.count()):
            return seen
        (more.first if more.count() else can_turn).click()


# The card


@pytest.mark.parametrize("measures", [False, True])
@pytest.mark.parametrize("title", ["", "House"])
def test_a_card_is_as_tall_as_its_content(chat, title, measures):
    chat.open(title, measures=measures)
    for words in ("oil the gate", "sweep"):
        chat.add(words, "House")
        expect(chat.box(words)).to_be_in_viewport(ratio=1)
        expect(chat.button("Undo")).to_be_in_viewport(ratio=1)
    assert chat.cut_off() == []
    assert (
        chat.place.bounding_box()["height"] == chat.frame.locator("body").bounding_box()["height"]
    )


def test_a_card_has_a_few_of_each_kind_and_no_dropdown_or_drill_in(chat, file):
    crowd(file)
    chat.open()
    assert chat.cut_off() == [] and len(words_in_sight(chat)) == 5 + 8 + 6 + 1 + 1 + 5
    expect(chat.frame.get_by_role("combobox")).to_have_count(0)
    names = set(chat.frame.get_by_role("button").all_inner_texts())
    assert names == {"Full screen", "Show more", "More lists"}


@pytest.mark.parametrize(
    "options",
    [
        {"fullScreen": "none"},
        {"fullScreen": "none", "maxHeight": 500, "width": 320},
        {"fullScreen": "refused", "maxHeight": 700, "measures": True},
    ],
    ids=["any height", "a phone's", "refused"],
)
def test_without_full_screen_every_todo_can_be_reached_and_nothing_scrolls(chat, file, options):
    every_todo = crowd(file)
    chat.open(**options)
    if options["fullScreen"] == "refused":
        chat.button("Full screen").click()
        chat.says("The app gave no full screen.")
    else:
        expect(chat.button("Full screen")).to_be_hidden()
    assert all_that_can_be_reached(chat) == every_todo


def test_pages_turn_back_and_a_tick_leaves_its_page_as_it_is(chat, file):
    file.write_bytes(a_list("Long", [f"no. {n}" for n in range(10, 34)]))
    chat.open("Long", maxHeight=300)
    first_page = words_in_sight(chat)
    chat.button("Next").click()
    before, last = chat.layout(), max(words_in_sight(chat))
    assert not first_page & words_in_sight(chat)
    chat.tick(last)
    assert chat.layout() == before
    chat.button("Previous").click()
    assert words_in_sight(chat) == first_page
    chat.page.evaluate("views[0].resize({ maxHeight: 1000 })")
    expect(chat.button("Next")).to_be_hidden()
    assert len(words_in_sight(chat)) == 24


@pytest.mark.parametrize("title", ["", "Long"])
@pytest.mark.parametrize("room", ["any", "maxHeight", "height", "full screen"])
def test_adding_undo_messages_and_a_new_item_are_in_sight(chat, file, title, room):
    file.write_bytes(a_list("Long", [f"no. {n}" for n in range(300)]))
    is_low = room in ("maxHeight", "height")
    chat.open(title, context={"containerDimensions": {room: 300}} if is_low else {})
    if room == "full screen":
        chat.go_full_screen()
    while not chat.field("Long").is_visible():
        chat.button("Next").click()
    chat.add("jam", "Long")
    chat.says('Added "jam" to "Long".')
    expect(chat.box("jam")).to_be_in_viewport(ratio=0.9)
    chat.behave("down")
    chat.add("tea", "Long")
    for part in (chat.alert, chat.field("Long"), chat.button("Undo"), chat.button("Try again")):
        expect(part).to_be_in_viewport(ratio=0.99)


# Full screen


def test_full_screen_reaches_every_list_and_gives_the_card_back(chat, file):
    older = b"".join(a_list(f"List {n}", ["x"]) for n in range(60))
    file.write_bytes(older + notebook_text())
    write_note("Books", "- Dune")
    write_note("Bills", f"- [ ] rent {day(1)}")
    write_note("Move", "- [x] van")
    chat.open("Shopping")
    chat.go_full_screen()
    expect(chat.title).to_have_text("Shopping")
    chat.button("More lists").click()
    for title, words in {"Books": "Dune", "Bills": "rent", "Move": "van", "List 0": "x"}.items():
        chat.in_the_index(title).click()
        chat.shows(words)
        expect(chat.field(title)).to_be_visible()
    chat.page.evaluate("views[0].setMode('inline')")  # as the host's own button does
    chat.shows("milk", "eggs", "milk")
    assert chat.cut_off() == []
    chat.tick("eggs")
    chat.go_full_screen()
    chat.button("Close").click()
    expect(chat.button("Full screen")).to_be_visible()
    expect(chat.box("eggs")).to_be_checked()


def test_full_screen_shows_all_of_a_long_list_and_counts_what_is_done(chat, file):
    file.write_bytes(a_list("Long", [f"no. {n}" for n in range(250)]))
    write_note("Move", "\n".join(f"- [x] box {n}" for n in range(201)))
    chat.open()
    chat.go_full_screen()
    chat.in_the_index("Long").click()
    expect(chat.title).to_have_text("Long")
    chat.button("Show more").click()
    expect(chat.frame.get_by_role("checkbox")).to_have_count(250)
    chat.in_the_index("Move 201 done").click()
    expect(chat.title).to_have_text("Move")
    expect(chat.frame.get_by_text("Nothing to do")).to_be_hidden()
    chat.button("Show 201 done").click()
    expect(chat.frame.get_by_role("checkbox", checked=True)).to_have_count(201)


def test_a_side_panel_that_is_resized_keeps_its_lists_in_reach(chat):
    chat.open(panel=1200)
    chat.go_full_screen()
    expect(chat.in_the_index("House")).to_be_visible()
    chat.page.set_viewport_size({"width": 1300, "height": 400})
    chat.page.evaluate("views[0].resize({ panel: 320 })")
    expect(chat.in_the_index("House")).to_be_hidden()
    assert chat.cut_off() == ["main"]  # Only the rows scroll.
    chat.button("Lists").click()
    chat.in_the_index("House").click()
    chat.tick("service the boiler")
    expect(chat.title).to_have_text("House")
    expect(chat.button("Undo")).to_be_in_viewport(ratio=1)


# Phones and themes


@pytest.mark.parametrize("mode", ["card", "full screen"])
def test_nothing_is_drawn_outside_the_safe_area(chat, mode):
    insets = {"top": 47, "right": 20, "bottom": 34, "left": 30}
    chat.open(maxHeight=400, context={"safeAreaInsets": insets})
    if mode == "full screen":
        chat.go_full_screen()
    whole = chat.place.bounding_box()
    head, foot = (chat.frame.locator(part).bounding_box() for part in ("header", "footer"))
    assert insets == {
        "top": head["y"] - whole["y"],
        "right": whole["x"] + whole["width"] - head["x"] - head["width"],
        "bottom": whole["y"] + whole["height"] - foot["y"] - foot["height"],
        "left": head["x"] - whole["x"],
    }


@pytest.mark.parametrize("has_touch", [True, False], ids=["the browser says so", "the host does"])
def test_on_a_touch_screen_every_target_has_44_points(chat, file, has_touch):
    def too_small():
        targets = chat.frame.locator("button, label, .adding input").filter(visible=True)
        boxes = [each.bounding_box() for each in targets.all()]
        assert boxes
        return [box for box in boxes if min(box["width"], box["height"]) < 44]

    context = {} if has_touch else {"deviceCapabilities": {"touch": True}}
    chat.open("House", width=320, panel=320, maxHeight=350, context=context)
    box = chat.box("pay the window cleaner")
    box.tap() if has_touch else box.click()
    expect(chat.button("Undo")).to_be_visible()
    assert "[x] pay" in texts(file)[0] and chat.button("Next").is_visible() and too_small() == []
    chat.go_full_screen()
    chat.field("House").fill("sweep")
    chat.settle()
    assert too_small() == []
    chat.button("Lists").click()
    assert too_small() == []


def test_the_view_follows_a_change_of_theme_and_the_host_s_colours(chat):
    chat.open(context={"theme": "light"})
    body = chat.frame.locator("body")
    expect(body).to_have_css("background-color", "rgb(255, 255, 255)")
    chat.page.evaluate("setTheme('dark')")
    expect(body).to_have_css("background-color", "rgb(31, 31, 30)")
    styles = {"variables": {"--color-background-primary": "light-dark(#fff, #123456)"}}
    chat.page.evaluate("styles => views[0].tell({ styles })", styles)
    expect(body).to_have_css("background-color", "rgb(18, 52, 86)")


@pytest.mark.parametrize("title", ["", LONG_TITLE])
def test_at_320_pixels_titles_errors_and_arabic_are_readable(chat, file, title):
    file.write_bytes(a_list(LONG_TITLE, [ARABIC, f"Cornwall {day(-9)} to {day(-5)}"]))
    chat.open(title, width=320)
    file.chmod(0o400)
    chat.box(ARABIC).click()
    expect(chat.alert).to_contain_text("read-only")
    assert chat.cut_off() == []
    for part in (chat.alert, chat.frame.get_by_role("heading", name=LONG_TITLE)):
        expect(part).to_be_in_viewport(ratio=0.99)
    for words in (chat.frame.locator(".words", has_text=ARABIC), chat.alert.locator("bdi").first):
        expect(words).to_have_css("direction", "rtl")
    expect(chat.alert).to_have_css("direction", "ltr")


def test_an_arabic_list_and_its_heading_keep_their_order(chat):
    write_note("قائمة", f"البيت:\n- [ ] rent {day(2)}")
    chat.open(width=320)
    title, heading = (chat.frame.locator(".details").get_by_text(n) for n in ("قائمة", "البيت"))
    assert title.bounding_box()["x"] < heading.bounding_box()["x"]


def test_the_focus_ring_of_a_title_has_room(chat):
    write_note(LONG_TITLE, "- [ ] tiles")
    chat.open(panel=320)
    chat.go_full_screen()
    chat.button("Lists").press("Enter")
    title = chat.in_the_index(LONG_TITLE)
    title.focus()
    expect(title).to_have_css("outline-style", "solid")
    ring, index = title.bounding_box(), chat.frame.get_by_role("navigation").bounding_box()
    assert index["x"] + 3 <= ring["x"] and ring["x"] + ring["width"] + 3 <= index["x"] + 320
    assert chat.cut_off() == []


# Looking again


@pytest.mark.parametrize("how", ["focus", "pointer", "scrolling back"])
def test_a_card_shows_what_the_chat_added_once_the_user_turns_to_it(chat, how):
    chat.open("Shopping")
    add_note("jam", "Shopping")
    if how == "focus":
        chat.composer.press("Shift+Tab")
    elif how == "pointer":
        chat.title.hover()
    else:
        chat.page.evaluate("document.body.style.height = '9000px'; scrollTo(0, 5000)")
        chat.title.evaluate(
            "title => new Promise(done => new IntersectionObserver("
            "seen => seen.at(-1).isIntersecting || done()).observe(title))"
        )
        chat.page.evaluate("scrollTo(0, 0)")
    expect(chat.box("jam")).to_be_visible()


def test_only_a_full_screen_that_is_visible_looks_every_few_seconds(chat):
    def looks_in_a_minute():
        before = len(chat.calls())
        for _ in range(3):  # One jump may come while an earlier look is still being answered.
            chat.page.clock.fast_forward(20_000)
            chat.settle()
        return len(chat.calls()) > before

    chat.page.clock.install()
    chat.open("Shopping")
    assert not looks_in_a_minute()
    chat.go_full_screen()
    assert looks_in_a_minute() and chat.calls()[-1]["unless_version"]
    hide = "(_, value) => Object.defineProperty(document, 'hidden', { value, configurable: true })"
    chat.title.evaluate(hide, True)
    assert not looks_in_a_minute()
    chat.title.evaluate(hide, False)
    assert looks_in_a_minute()
    chat.page.evaluate("views[0].post({ id: 'end', method: 'ui/resource-teardown' })")
    assert not looks_in_a_minute()


def test_what_the_chat_adds_appears_in_full_screen_and_disturbs_no_typing(chat):
    chat.page.clock.install()
    chat.open()
    chat.go_full_screen()
    chat.field("House").press_sequentially("oil the")
    write_note("Party", "- [ ] candles")
    chat.page.clock.fast_forward(3000)
    expect(chat.box("candles")).to_be_visible()
    chat.page.keyboard.type(" gate")
    expect(chat.field("House")).to_have_value("oil the gate")

    chat.tick("eggs")
    chat.composer.click()
    edit_note("candles", "cake", title="Party")
    chat.page.clock.fast_forward(3000)
    expect(chat.box("cake")).to_be_visible()
    chat.page.keyboard.type("thanks")
    expect(chat.composer).to_have_value("thanks")


def test_a_full_screen_recovers_by_itself_when_the_server_is_restarted(chat, launch):
    server = launch()
    chat.server = lambda request: server.call("todo_view", request=request)
    chat.open("Shopping")
    chat.go_full_screen()
    chat.tick("eggs")
    chat.server = lambda request: None
    server.kill()
    expect(chat.alert).to_contain_text("This may be out of date.")
    server = launch()
    server.call("add_note", text="jam", title="Shopping")
    chat.server = lambda request: server.call("todo_view", request=request)
    expect(chat.alert).to_be_hidden()
    chat.button("Undo").click()
    chat.says('Undone: Ticked "eggs" in "Shopping".')
    chat.shows("milk", "eggs", "milk", "jam")


def test_two_views_see_each_other_s_changes_and_each_undoes_its_own(chat, file):
    chat.open("Shopping")
    second = chat.open_another("Shopping")
    chat.tick("eggs")
    second.add("jam", "Shopping")
    expect(second.box("eggs")).to_be_checked()
    second.says('Added "jam" to "Shopping".')
    chat.button("Undo").click()
    chat.says('Undone: Ticked "eggs" in "Shopping".')
    chat.shows("milk", "eggs", "milk", "jam")
    assert texts(file)[-1] == "# Shopping\n- [ ] milk\n- [ ] eggs\n- [ ] milk\n- [ ] jam"


def test_a_host_that_echoes_the_view_s_own_calls_starts_no_loop(chat):
    chat.open("Shopping", echoes=True)
    assert len(chat.calls()) == 1
    add_note("jam", "Shopping")
    for _ in range(3):
        chat.page.evaluate("views[0].sendResult('3 open todos.')")
    chat.shows("milk", "eggs", "milk", "jam")
    assert len(chat.calls()) == 2


# While the chat changes things


def look_again(chat):
    chat.settle()
    chat.page.clock.fast_forward(3000)
    chat.frame.locator("html").dispatch_event("pointerenter")
    chat.settle()


def test_a_todo_that_comes_above_the_pointer_is_announced_until_it_can_be_seen(chat):
    chat.page.clock.install()
    chat.open("Shopping")
    chat.go_full_screen()
    chat.box("eggs").hover()
    edit_note("# Shopping", "# Shopping\n- [ ] jam\n- [ ] tea", "Shopping")
    look_again(chat)
    expect(chat.frame.get_by_text("More above")).to_be_in_viewport(ratio=1)
    chat.title.hover()
    expect(chat.box("jam")).to_be_in_viewport(ratio=1)
    expect(chat.frame.get_by_text("More above")).to_be_hidden()


@pytest.mark.parametrize("has_focus", [True, False])
@pytest.mark.parametrize("mode", ["card", "full screen"])
def test_a_field_that_has_the_focus_or_words_stays(chat, file, mode, has_focus):
    chat.page.clock.install()
    chat.open()
    if mode == "full screen":
        chat.go_full_screen()
    chat.field("Shopping").fill("" if has_focus else "ry")
    if not has_focus:
        chat.composer.click()
    tick_todos(["*"], "Shopping")
    for number in range(3):
        write_note(f"New {number}", "- [ ] x")
    look_again(chat)
    expect(chat.field("New 2")).to_be_visible()
    if not has_focus:
        chat.field("Shopping").press("End")
    chat.page.keyboard.type("rye\n" if has_focus else "e\n")
    chat.says('Added "rye" to "Shopping".')


@pytest.mark.parametrize("mode", ["card", "full screen"])
def test_what_came_while_the_view_was_open_is_not_behind_show_more(chat, file, mode):
    newer = b"".join(a_list(f"List {n}", ["x"]) for n in range(13))
    fifteen = [f"no. {n}" for n in range(15)]
    file.write_bytes(a_list("Old", ["y"]) + newer + a_list("Long", fifteen))
    chat.page.clock.install()
    chat.open()
    if mode == "full screen":
        chat.go_full_screen()
    add_note("jam", "Long"), add_note("tea", "Old")
    look_again(chat)
    expect(chat.box("jam")).to_be_visible()
    assert "tea" in words_in_sight(chat) and "no. 14" not in words_in_sight(chat)


def test_a_row_that_is_taller_than_the_card_is_read_a_page_at_a_time(chat, file):
    words = [f"word{n}" for n in range(75)]
    file.write_bytes(a_list("Ideas", [" ".join(words), "last"]))
    chat.open("Ideas", width=320, maxHeight=400)
    whole_lines = """words => {
        const [box, main] = [words, words.closest("main")].map(e => e.getBoundingClientRect());
        return [...words.textContent.matchAll(/\\w+/g)].filter(word => {
            const range = new Range();
            range.setStart(words.firstChild, word.index);
            range.setEnd(words.firstChild, word.index + word[0].length);
            const { top, bottom } = range.getBoundingClientRect();
            return top >= box.top && bottom <= Math.min(box.bottom, main.bottom);
        }).map(word => word[0]);
    }"""
    pages = []
    while "last" not in words_in_sight(chat):
        pages.append(chat.frame.locator(".words").first.evaluate(whole_lines))
        chat.button("Next").click()
    assert len(pages) > 1 and {word for page in pages for word in page} == set(words)
    chat.button("Previous").click()
    assert chat.frame.locator(".words").first.evaluate(whole_lines) == pages[0]


@pytest.mark.parametrize("bullet", ["- [ ] ", "- "])
@pytest.mark.parametrize("options", [{}, {"maxHeight": 1000}])
def test_show_more_by_keyboard_puts_the_focus_on_the_first_new_row(chat, bullet, options):
    write_note("Long", "\n".join(f"{bullet}no. {n}" for n in range(40)))
    chat.open("Long", **options)
    chat.button("Show more").press("Enter")
    expect(chat.frame.locator("li:focus-within")).to_have_text("no. 25")


def test_a_message_goes_when_the_notebook_changes_and_undo_says_what_it_takes_back(chat):
    chat.page.clock.install()
    chat.open("Shopping")
    chat.go_full_screen()
    chat.tick("eggs")
    expect(chat.button("Undo")).to_have_text("Undo")
    chat.in_the_index("House").click()
    expect(chat.button("Undo")).to_have_text('Undo ticking "eggs"')
    chat.tick("service the boiler")
    tick_todos(["boiler"], done=False)
    look_again(chat)
    chat.says("")
    expect(chat.button("Undo")).to_have_text('Undo ticking "service the boiler"')


def test_a_read_only_file_takes_a_sentence_and_no_path(chat, file):
    chat.open("Shopping")
    file.chmod(0o400)
    chat.box("eggs").click()
    advice = "The notebook's file is read-only or in use: unlock or close it."
    expect(chat.alert).to_have_text(f'Not saved: ticking "eggs". {advice}')


def test_in_a_wide_view_a_day_stands_beside_its_words(chat):
    chat.open("House", width=1200)
    row = chat.frame.locator("li", has_text="service the boiler")
    words, date = (row.locator(part).bounding_box() for part in (".words", ".date span"))
    assert 0 < date["x"] - words["x"] - words["width"] < 20
