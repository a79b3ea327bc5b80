import re
from datetime import date

import pytest
from samples import FILE_TIME, notes, notes_of, read, write

from claude_notebook.edits.days import next_day
from claude_notebook.text.markup import tags_in
from claude_notebook.text.outline import outline


def todos(folder, name, content):
    [(_, text)] = notes_of(folder, name, content)
    return outline(text).todos


@pytest.mark.parametrize("name", ["todo.txt", "work.txt"])
def test_todo_txt_becomes_a_list_in_which_only_due_days_are_dates(tmp_path, name):
    tasks = (
        "(A) 2026-01-02 call +house due:2026-01-09\r\n"
        "x 2026-01-05 2026-01-01 done @town\r\n\r\n"
        "(B) bins rec:+1w t:2026-01-03 due:2026-01-04\r\n"
        "xylophone lesson\r\n"
    )
    text = (
        f"# {name[:-4]}\n"
        "- [ ] (A) call +house due:2026-01-09 (added 2 Jan 2026) #house\n"
        "- [x] done @town (added 1 Jan 2026, ✅ 5 Jan 2026) #town\n"
        "- [ ] (B) bins t:2026-01-03 due:2026-01-04 every week\n"
        "- [ ] xylophone lesson"
    )
    assert notes_of(tmp_path / "a", name, tasks) == notes(tmp_path / "a") == [("2026-01-01", text)]


@pytest.mark.parametrize(
    ("name", "text", "body"),
    [
        ("todo.txt", "milk\nx eggs", "- [ ] milk\n- [x] eggs"),
        ("todo.txt", "House\n=====\n- roof\n  before winter", None),
        ("work.txt", "call +house due:2026-01-09", "- [ ] call +house due:2026-01-09 #house"),
        ("quiz.txt", "(A) red\n(B) blue", None),
    ],
)
def test_a_todo_list_is_told_from_free_text(tmp_path, name, text, body):
    assert notes_of(tmp_path, name, text) == [(FILE_TIME, f"# {name[:-4]}\n{body or text}")]


def test_logseq_s_tasks_and_properties(tmp_path):
    page = (
        "title:: Pots/2022\ntags:: clay, [[wood ash]]\n\n"
        "- TODO wedge\n  SCHEDULED: <2022-02-01 Tue>\n  DEADLINE: <2022-02-05 Sat>\n"
        "\t- DOING throw\n\t  SCHEDULED: <2022-02-07 Mon 9:30 .+2w>\n"
        "- NOW trim\n- LATER [#A] glaze\n- DONE dig\n- TODOS are many\n"
        "- ```\n  - TODO in code\n  ```"
    )
    [(date, text)] = notes_of(tmp_path, "2022_02_03.md", page)
    assert date == "2022-02-03"
    assert text == (
        "# Pots/2022\n#clay #wood-ash\ntitle:: Pots/2022\ntags:: clay, [[wood ash]]\n\n"
        "- [ ] wedge scheduled:2022-02-01, due:2022-02-05\n"
        "\t- [ ] throw due:2022-02-07 9:30 every 2 weeks when done\n"
        "- [ ] trim\n- [ ] [#A] glaze\n- [x] dig\n- TODOS are many\n"
        "- ```\n  - TODO in code\n  ```"
    )


def test_roam_s_tasks_are_todos(tmp_path):
    ((_, note),) = notes_of(tmp_path, "a.md", "- {{[[TODO]]}} fire\n- {{[[DONE]]}} glaze")
    assert note == "# a\n- [ ] fire\n- [x] glaze"


@pytest.mark.parametrize(
    ("rec", "words"), [("w", "every week when done"), ("+1b", "every weekday")]
)
def test_repeats_mark_a_todo_txt_under_any_name(tmp_path, rec, words):
    ((_, note),) = notes_of(tmp_path, "a.txt", f"2023-09-06 fire rec:{rec} due:2023-09-13")
    assert f"- [ ] fire due:2023-09-13 {words}" in note


def test_every_line_of_a_todo_txt_is_a_task_unless_it_is_hidden(tmp_path):
    tasks = "[urgent] renew passport\n#12 fix it\n1. call\n2026-12-01 10:30 call\nlabels +x h:1"
    assert [todo.words for todo in todos(tmp_path, "todo.txt", tasks)] == [
        "[urgent] renew passport",
        "#12 fix it",
        "1. call",
        "10:30 call (added 1 Dec 2026)",
    ]
    source = read(tmp_path / "todo.txt")
    assert source.skipped == [("todo.txt, line 5", "hidden by h:1")]
    assert not tags_in(source.items[0].text)


@pytest.mark.parametrize(
    "task",
    [
        "2026-01-02 call",
        "x 2026-01-05 2026-01-02 call",
        "call t:2026-01-09",
        "call seen:2026-01-09",
    ],
)
def test_no_other_date_of_a_task_is_its_due_day(tmp_path, task):
    [todo] = todos(tmp_path, "todo.txt", task)
    assert not todo.due


@pytest.mark.parametrize(
    ("name", "task", "then"),
    [
        ("todo.txt", "water due:2026-12-01 rec:10d", "2027-01-14"),
        ("todo.txt", "water rec:+10d due:2026-12-01 the ferns", "2027-01-10"),
        ("todo.txt", "2026-11-01 report due:2026-12-01 rec:5b +work", "2027-01-11"),
        ("todo.txt", "filter t:2026-12-01 rec:3m", "2027-04-04"),
        ("todo.txt", "filter t:2026-11-20 due:2026-12-01 rec:+3m", "2027-03-01"),
        ("a.md", "- TODO cut\n  SCHEDULED: <2026-12-01 Tue .+1m>", "2027-02-04"),
        ("a.md", "- TODO pay\n  DEADLINE: <2026-12-01 Tue ++1m>", "2027-02-01"),
        ("a.org", "** TODO pay\nDEADLINE: <2026-12-01 Tue 09:00 +1m -3d>", "2027-02-01"),
    ],
)
def test_a_repeat_keeps_its_schedule(tmp_path, name, task, then):
    [todo] = todos(tmp_path, name, task)
    assert todo.due.first == "2026-12-01"
    assert str(next_day(todo.due, done_on=date(2027, 1, 4))) == then
    assert not read(tmp_path / name).items[0].doubts


@pytest.mark.parametrize(
    ("name", "task"),
    [
        ("todo.txt", "water rec:10d"),
        ("todo.txt", "water due:2026-12-01 rec:daily"),
        ("a.md", "- TODO water\n  SCHEDULED: <2026-12-01 Tue 9:00 .+4h>"),
        ("a.md", "- TODO water\n  SCHEDULED: <2026-12-01 Tue +1w>\n  DEADLINE: <2026-12-09 Wed>"),
        ("a.md", "- water\n  SCHEDULED: <2026-12-01 Tue .+1w>"),
    ],
)
def test_a_repeat_that_cannot_be_kept_is_named(run, tmp_path, name, task):
    report = run("import", write(tmp_path / "a", {name: task}))
    assert f"Check {name}: " in report
    assert "will not repeat" in report


def test_a_closed_task_is_not_on_the_agenda(run, tmp_path):
    days = "  SCHEDULED: <2027-01-05 Tue .+1w>\n  DEADLINE: <2027-01-06 Wed>\n"
    page = f"- CANCELED swim\n{days}- DONE run\n{days}- TODO walk\n  DEADLINE: <2027-01-06 Wed>"
    assert "Check" not in run("import", write(tmp_path / "a", {"a.md": page}))
    agenda = run("agenda", "--since", "2027-01", "--until", "2027-01")
    assert "walk" in agenda
    assert not any(word in agenda for word in ("swim", "run", "SCHEDULED", "2027-01-05"))


def test_an_org_file_keeps_its_todos_in_their_places(tmp_path):
    org = (
        "#+TITLE: House\n#+DATE: <2022-02-03 Thu>\n#+FILETAGS: :home:\n#+TODO: ASK(a) | PAID\n"
        "* Roof\n** TODO call Kim   :phone:\n"
        "DEADLINE: <2022-02-05 Sat> SCHEDULED: <2022-02-04 Fri>\n"
        "- [ ] find her number\n** PAID tiles\n* ASK paint\n"
        "#+begin_src sh\n- [ ] code\n#+end_src"
    )
    [(day, text)] = notes(write(tmp_path / "org", {"h.org": org}))
    assert (day, text[:8], tags_in(text)) == ("2022-02-03", "# House\n", {"home", "phone"})
    assert [(todo.place_name[:15], todo.box, todo.words) for todo in outline(text).todos] == [
        ("Roof", "[ ]", "call Kim #phone due:2022-02-05, scheduled:2022-02-04"),
        ("Roof > call Kim", "[ ]", "find her number"),
        ("Roof", "[x]", "tiles"),
        ("", "[ ]", "paint"),
    ]


def test_a_todo_txt_that_is_read_as_free_text_is_named(run, tmp_path):
    folder = write(tmp_path / "a", {"todo.txt": "House\n=====\n- roof"})
    assert "Check todo.txt: it is laid out as free text" in run("import", folder)


def test_a_context_tags_only_its_own_todo(run, tmp_path):
    run("import", write(tmp_path, {"todo.txt": "glue @shop\nmow @home"}) / "todo.txt")
    assert [todo["text"] for todo in run("todos", "--tag", "shop", "--json")] == [
        "glue @shop #shop"
    ]


@pytest.mark.parametrize(
    "todo", ["tax 🔁 every January on the 15th 📅 2027-01-15", "bins [repeat:: every week]"]
)
def test_a_repeat_that_is_not_followed_is_named(tmp_path, todo):
    followed = "- [ ] mow 🔁 every week 📅 2027-01-05\nLoops 🔁"
    (item,) = read(write(tmp_path, {"a.md": f"- [ ] {todo}\n{followed}"}) / "a.md").items
    assert len(item.doubts) == 1 and todo in item.doubts[0]


def test_an_org_repeater_may_have_two_spaces(tmp_path):
    (todo,) = todos(tmp_path, "a.org", "* TODO pill\nSCHEDULED: <2027-01-05 Tue  .+1d>")
    assert todo.words == "pill due:2027-01-05 every day when done"


@pytest.mark.parametrize(
    ("org", "open_ones"),
    [
        ("* TODO a :x:ARCHIVE:\nDEADLINE: <2020-01-01>\n** TODO b\n* TODO c", ["c"]),
        ("* x\n** COMMENT a\n*** TODO b <2040-01-01>\n- [ ] d\n** TODO c", ["c"]),
        ("* TODO c\n* TODO COMMENT a\n* y :ARCHIVE:\n<2040-01-01 Sun>", ["c"]),
        ("* TODO COMMENTS on it :ARCHIVED:", ["COMMENTS on it #ARCHIVED"]),
        ("* TODO c [2020-01-05 Sun 10:00]", ["c ➕ 2020-01-05 Sun 10:00"]),
        ("* Fair\n<2040-01-01 Sun>--<2040-01-03 Tue>", ["<2040-01-01 to 2040-01-03>"]),
        ("* Pack\n- [-] shoes\n  - [X] left", ["shoes"]),
        (
            "* TODO run\nSCHEDULED: <2020-01-05 Sun .+2d/4d>",
            ["run due:2020-01-05 every 2 days when done"],
        ),
        (
            "* tax\nDEADLINE: <2020-01-05 Sun>\n* DONE b\nDEADLINE: <2020-01-05>",
            ["tax due:2020-01-05"],
        ),
    ],
)
def test_org_means_here_what_it_means_there(tmp_path, org, open_ones):
    [(_, text)] = notes(write(tmp_path, {"a.org": org}) / "a.org")
    marked = [line.words for line in outline(text).content if line.state == "open" or line.plans]
    assert [words for words in marked if not words.startswith("b due")] == open_ones
    assert all(word in text for word in re.findall(r"\b[a-z]\b", org.replace(":x:", "")))


def test_only_a_headline_is_a_task_in_org(tmp_path):
    lines = ["- NOW is the time", "#+BEGIN_EXAMPLE", "- TODO x", "- [-] y", "#+END_EXAMPLE"]
    [(_, text)] = notes(write(tmp_path, {"a.org": "\n".join(["* Poem", *lines])}) / "a.org")
    assert text == "# a\n- Poem\n  - NOW is the time\n  ```\n  - TODO x\n  - [-] y\n  ```"
