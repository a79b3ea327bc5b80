"""Where text lands in a titled note: one example for each row of the table in the manual."""

import pytest
from support import change, day, refused, texts, untimed

from notebook import add_note, edit_note, tick_todos, undo, write_note

MINUTES = "## Present\nAnn, Bo\n## Agenda\n- the roof\n- 2999-02-01 the fair\nNext:\n2999-03-01"
CODE = "try:\n    import a\nexcept ImportError:\n    a = None"
ARTICLE = "Roofs leak.\n\nMend them in May."
ROOMS = "## Kitchen\n### To buy\n- [ ] tap\n## Bath\n### To buy\n- [ ] mat"


@pytest.fixture
def added(file):
    """Adds to a note of an earlier day, checks that an undo is exact, and gives its new text."""

    def add(note, text, **how):
        before = f"2020-01-01 09:00  # T\n{note}".strip().replace("\n", "\n  ").encode() + b"\n"
        file.write_bytes(before)
        number = change(add_note(text, "T", **how))
        (after,) = texts(file)
        undo(number)
        assert file.read_bytes() == before
        return untimed(after).removeprefix("# T\n").replace(day(), "TODAY")

    return add


@pytest.mark.parametrize(
    ("note", "text", "date", "stamp"),
    [
        ("Decisions:\n- Acme", "Decisions:\n- Globex", "", "TODAY\n"),
        ("Decisions:\n- Acme", "Decisions:\n- Globex", "2020-02-01", "2020-02-01\n"),
        (MINUTES, MINUTES.replace("Bo", "Cy"), "", "NOW\n"),
        (MINUTES.partition("\nNext")[0], "## Present\nCy", "2020-02-01", "2020-02-01\n"),
        (CODE, CODE.replace(" a", " b"), "", "NOW\n"),
        ("- [ ] milk", ARTICLE, "", "NOW  "),
        ("- milk", ARTICLE, "", "NOW  "),
        ("- [ ] milk", "Roofs\n=====\nThey leak.", "", "NOW  "),
        ("- [ ] milk", "```\nls\n```", "", "NOW\n"),
        ("- [ ] milk", "| a | b |", "", "NOW\n"),
        ("- [ ] milk", "Ben:\n- [ ] milk", "", "TODAY\n"),
        ("- [ ] ask about training", "Worried about the move.", "today", "NOW  "),
        ("- [ ] milk", "- [ ] milk", "2020-02-01 9am", "2020-02-01\n"),
        ("## Present\n## Agenda", "Nobody came.", "", "NOW  "),
        ("| a |\n|---|\n| 1 |", "| 2 |\nand prose", "", "NOW\n"),
        ("| a |\n|---|\n| 1 |", "| a |\n|---|", "", "NOW\n"),
        ("| 2020-03-01 | 5 |\n| 2020-03-09 | 6 |", "ill", "2020-03-05", "2020-03-05  "),
        ("prose", " * one\n * two", "", "TODAY\n"),
    ],
)
def test_text_is_an_entry_and_whole(added, note, text, date, stamp):
    assert added(note, text, date=date) == f"{note}\n{stamp}{text}"


@pytest.mark.parametrize(
    ("note", "under", "text", "then"),
    [
        (ROOMS, "bath > to buy", "soap", f"{ROOMS}\n- [ ] soap"),
        (ROOMS, "Kitchen>To buy", "soap", ROOMS.replace("tap", "tap\n- [ ] soap")),
        (ROOMS, "Bath", "mat", ROOMS.replace("Bath", "Bath\n- [ ] mat")),
        (ROOMS, "Hall > To buy", "lamp", f"{ROOMS}\n## Hall\n### To buy\n- [ ] lamp"),
        (ROOMS, "Kitchen > Jobs", "oil", ROOMS.replace("tap", "tap\n### Jobs\n- [ ] oil")),
        (ROOMS, "Bath > To buy", ARTICLE, f"{ROOMS}\n{ARTICLE}"),
        ("Al:\n- [x] a\nBo:\n- [ ] b", "## Al", "a\nb", "Al:\n- [ ] a\n- [ ] b\nBo:\n- [ ] b"),
        ("**Al**\n- [ ] a", "Bo:", "a", "**Al**\n- [ ] a\n**Bo**\n- [ ] a"),
        ("Al:\n- tea\n\nBo:\n- ham", "Al", "jam", "Al:\n- tea\njam\n\nBo:\n- ham"),
        ("## A\nSo:\nx\n## B\n- [ ] y", "A", "z", "## A\nSo:\nx\nz\n## B\n- [ ] y"),
        ("prose\nAl:\n- [ ] a", "Al", "b", "prose\nAl:\n- [ ] a\n- [ ] b"),
        ("prose", "Al", "b", "prose\n## Al\nb"),
        ("a\n2020-02-01  b", "Al", "c", "a\n## Al\nc\n2020-02-01  b"),
        ("Al:\na\n2020-02-01\nAl:\nb", "T > Al", "c", "Al:\na\nc\n2020-02-01\nAl:\nb"),
        ("Al:\na\n2020-02-01\nAl:\nb", "2020-02-01 > Al", "c", "Al:\na\n2020-02-01\nAl:\nb\nc"),
        ("Ba:\na\nBà:\nb", "Ba", "c", "Ba:\na\nc\nBà:\nb"),
        ("🏠 Jobs:\na\n💼 Jobs:\nb", "🏠 Jobs", "c", "🏠 Jobs:\na\nc\n💼 Jobs:\nb"),
        ("## in -> out\na\n## B", "in -> out", "c", "## in -> out\na\nc\n## B"),
    ],
)
def test_text_goes_under_the_heading_that_is_named(added, note, under, text, then):
    assert added(note, text, under=under) == then


def test_under_with_as_is_adds_no_box_and_doubles_a_todo(added):
    assert added("Al:\n- [ ] a\nBo:", "b", under="Al", as_is=True) == "Al:\n- [ ] a\nb\nBo:"
    assert added("Al:\n- [ ] a", "- [ ] a", under="Al", as_is=True) == "Al:\n- [ ] a\n- [ ] a"


def test_a_new_note_gets_its_heading_and_a_date_that_is_not_used_is_named(file):
    assert "not used" not in add_note("- [ ] hat", "Trip", "yesterday", under="Ben")
    assert "date was not used" in add_note("- [ ] map", "Trip", "yesterday", under="Ben")
    assert texts(file) == ["# Trip\n## Ben\n- [ ] hat\n- [ ] map"]


@pytest.mark.parametrize(
    ("how", "error"),
    [
        ({"under": "To buy"}, '2 headings.*"T > Kitchen > To buy", "T > Bath > To buy"'),
        ({"under": "Bath > To buy > Al > Bo"}, "would not be read as a heading"),
        ({"under": "Bath >"}, "would not be read as a heading"),
        ({"under": "Al", "title": ""}, "Give title"),
        ({"under": "x" * 1001}, "limit is 1,000"),
    ],
)
def test_a_heading_that_is_unclear_is_refused(file, how, error):
    write_note("T", f"{ROOMS}\nAl:\n- [ ] a")
    before = file.read_bytes()
    with refused(error):
        add_note("soap", **{"title": "T"} | how)
    assert file.read_bytes() == before


def test_an_emptied_note_is_a_checklist_only_if_todos_were_done_in_it(file):
    write_note("Trip", "We go in May."), edit_note("We go in May.", "", "Trip")
    write_note("Shop", "Dairy:\n- [ ] milk"), tick_todos(["*"], "Shop", clear=True)
    add_note("The trip is off.", "Trip"), add_note("jam", "Shop")
    assert [untimed(text) for text in texts(file)] == [
        *("# Trip\nNOW  The trip is off.", "# Shop\nDairy:\n- [ ] jam")
    ]


def test_what_stands_under_a_todo_that_the_note_has_stays_whole(added):
    code = "  ```\n  ls\n  ```"
    assert added(f"- [ ] a\n{code}", f"- [ ] a\n{code}") == f"- [ ] a\n{code}\n{code}"


def test_the_terminal_adds_under_a_heading(run, file):
    write_note("T", ROOMS)
    run("add", "soap", "--title", "T", "--under", "Bath > To buy")
    assert texts(file) == [f"# T\n{ROOMS}\n- [ ] soap"]


def test_a_remark_under_a_heading_of_todos_gains_no_box(file):
    write_note("Booth", "## Sound\n- [ ] seal the door\n## Kit")
    add_note("The gap is 14 mm.", "Booth", date="today", under="Sound")
    assert texts(file) == ["# Booth\n## Sound\n- [ ] seal the door\nThe gap is 14 mm.\n## Kit"]


def test_an_entry_of_today_needs_no_remark_on_its_day():
    add_note("a", "Log", date="2020-01-01")
    assert add_note("b", "Log").endswith("  b")


def test_plain_lines_under_a_heading_of_a_new_note_get_no_boxes(file):
    add_note("socks", "Trip", under="Ben")
    assert texts(file) == ["# Trip\n## Ben\nsocks"]
