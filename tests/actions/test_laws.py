"""The four laws that every write obeys, on random notes and texts."""

import random
import re
from collections import Counter
from contextlib import suppress

import pytest
from mcp.server.mcpserver.exceptions import ToolError
from support import change, day, logged, texts

from claude_notebook.text.outline import outline
from notebook import (
    add_note,
    delete_note,
    edit_note,
    move_items,
    remove_items,
    tick_todos,
    undo,
    write_note,
)

THINGS = ["milk", "passport", "read John 3:16", "mix resin 1:10", "watch High Noon", "the sun"]
PARTS = {
    "prose": ["It was {}.\n\nThen came {}.", "We spoke of {},\nand of {}.", " so {}\n and {}"],
    "code": ["try:\n    import {}\nexcept OSError:\n    {} = 1", "```\n- [ ] {}\nBen:\n{}\n```"],
    "table": ["| a | b |\n|---|---|\n| {} | {} |", "| {} | {} |", "| 2020-02-03 | {} {} |"],
    "list": ["- {}\n- {}", "1. {}\n   - {}", "Ben:\n- {}\nAnn:\n- {}"],
    "todos": ["- [ ] {}\n- [x] {}", "- [ ] {}\n  - [ ] {}", "Ben:\n- [ ] {}\nAnn:\n- [x] {}"],
    "log": ["2020-02-01  {}\n2020-03-01 09:30  {}", "Next:\n2999-01-01 {}\n{}"],
    "minutes": ["## Present\n{}\n## Agenda\n- {}", "## Ben\n{}\n## Ann\n### Ben\n- [ ] {}"],
}
DATE = r"(?:- |#+ )?\d{4}-\d\d-\d\d(?: \d\d:\d\d)?"


def some_text(rng, *kinds):
    """Mostly of one kind, and from so few words that most lines have a twin."""
    kind = rng.choice(kinds or list(PARTS))
    drawn = [kind, *rng.choices([kind, kind, *(kinds or PARTS)], k=rng.randint(0, 2))]
    return "\n".join(rng.choice(PARTS[each]).format(*rng.sample(THINGS, 2)) for each in drawn)


def typed(file, **notes):
    lines = (f"2020-01-01 09:00  # {title}\n{text}" for title, text in notes.items())
    file.write_bytes("".join(each.replace("\n", "\n  ") + "\n" for each in lines).encode())


def undoable(file, call, *arguments, **keywords):
    """The reply and the notes after a call, which is then undone to the byte. "" if refused."""
    before, reply = file.read_bytes(), ""
    with suppress(ToolError):
        reply = re.sub(r"Notice: .*\n", "", call(*arguments, **keywords))
    after = texts(file)
    if "(change" in reply:
        undo(change(reply))
    assert file.read_bytes() == before
    return reply, after


def is_whole_in(text, old, new):
    """Whether `new` is `old` with the text in one place, after at most a date or a heading."""
    lines = [
        re.sub(r"^(\\?-|\d\\\.)\\ ", r"\g<0>(?:\\[ \\] )?", re.escape(n)) for n in text.split("\n")
    ]
    boxed = "\n".join(rf"(?:\S+ \[ \] )?{line}" for line in lines)
    inserted = re.compile(rf"\n(?:{DATE}(?:  |\n)|#+ \w+\n|\w+:\n)?{boxed}")
    ends = [found.start() for found in re.finditer(r"\n|\Z", old)]
    return any(
        new.startswith(old[:end])
        and new.endswith(old[end:])
        and inserted.fullmatch(new, end, len(new) - len(old) + end)
        for end in ends
    )


@pytest.mark.parametrize("seed", range(2))
def test_adding_keeps_text_whole(file, seed):
    rng = random.Random(seed)
    ways = [{}, {}, {}, {"date": "today"}, {"date": "2020-02-15"}, {"as_is": True}]
    ways += [{"under": "Ben"}, {"under": "Cy"}]
    whole = 0
    for _ in range(70):
        typed(file, N=some_text(rng))
        (old,), text, how = texts(file), some_text(rng), rng.choice(ways)
        if text.startswith("| a | b |"):  # The header of a table that rows join is not repeated.
            text = text.replace("a", "c", 1)
        reply, (new,) = undoable(file, add_note, text, "N", **how)
        if "not added again" in reply or "open again" in reply:
            assert all(thing in new for thing in THINGS if thing in text)
            assert not Counter(old.replace("[x]", "[ ]").split("\n")) - Counter(
                new.replace("[x]", "[ ]").split("\n")
            )
        elif reply:
            assert is_whole_in(text, old, new), (old, text, how, new)
            whole += 1
    assert whole > 45


@pytest.mark.parametrize("days", [["", "", ""], ["2020-05-01", "2020-04-01", "2020-03-01"]])
def test_added_text_stays_whole_when_more_is_added_or_undone(file, days):
    rng = random.Random(1)
    for _ in range(15):
        typed(file, N="begun")
        kind = rng.choice([kind for kind in PARTS if kind != "log" or not days[0]])
        added = [(when, f"## Begun\n{some_text(rng, kind)}\nIt ended.") for when in days]
        rng.shuffle(added)
        numbers = [change(add_note(text, "N", when).partition("Added")[2]) for when, text in added]
        assert all(text in texts(file)[0] for _, text in added), added
        undo(numbers[gone := rng.randrange(3)])
        del added[gone]
        rest = ["# N\nbegun", *(text for _, text in sorted(added, key=lambda each: each[0]))]
        assert re.sub(r"(?m)^20[2-9].{7}(?: \S+)?\n", "", texts(file)[0]) == "\n".join(rest)


def test_a_new_day_changes_no_other_word(file):
    rng = random.Random(1)
    plans = ["", " 2040-03-04", " due 2040-03-04 15:30", " 2040-03-04 at 9am", " by 4 March 2040"]
    for _ in range(60):
        thing, bullet = rng.choice(THINGS), rng.choice(["- ", "- [ ] "])
        others = some_text(rng, "prose", "code", "table")
        typed(file, N=f"{others}\n{bullet}go {thing}{rng.choice(plans)} soon")
        when = rng.choice(["2040-05-07", "2040-05-07 19:00"])
        _, (new,) = undoable(file, move_items, ["go soon"], day=when)
        rest, _, line = new.rpartition("\n")
        assert rest == f"# N\n{others}" and line.startswith(f"{bullet}go {thing} ")
        assert " soon" in line and all(part in line for part in when.split())


def by_place(text):
    """Each item, as its place, its state and its words."""
    items = outline(text).items
    return Counter((tuple(n.name for n in each.place), each.state, each.words) for each in items)


def test_a_move_drops_a_line_only_if_it_is_open_in_the_same_place_there(file):
    rng = random.Random(1)
    moved = 0
    for _ in range(90):
        typed(file, A=some_text(rng, "todos", "list"), B=some_text(rng, "todos", "list", "minutes"))
        old = texts(file)
        line = rng.choice(outline(old[0]).items)
        item = rng.choice(["*", " > ".join(each.words for each in [*line.place, line])])
        reply, new = undoable(file, move_items, [item], "A", to="B")
        had, has = (Counter(n.words for t in side for n in outline(t).items) for side in (old, new))
        twins = by_place(old[0]) & by_place(old[1])
        may_go = Counter(words for _, state, words in twins.elements() if state == "open")
        assert not has - had and not (had - has) - may_go, (old, item, new)
        assert not by_place(old[1]) - by_place(new[-1]), (old, item, new)
        assert all(words in reply.partition("Already open")[2] for words in had - has)
        moved += bool(reply)
    assert moved > 60


def some_call(rng, file):
    """Any write but one that names the log. Its name, and its reply or ""."""
    thing, title = rng.choice(THINGS), rng.choice("AB")
    text = next((each for each in texts(file) if each.startswith(f"# {title}")), "# A\n- a")
    calls = {
        "tick": lambda: tick_todos([thing, rng.choice(THINGS)], title, remark=f"r{rng.random()}"),
        "reopen": lambda: tick_todos([thing], title, done=False),
        "clear": lambda: tick_todos([], title, clear=True),
        "add": lambda: add_note("\n".join(rng.sample(THINGS, 3)), title, under="Ben"),
        "reset": lambda: write_note(title, text.replace("[x]", "[ ]")),
        "write": lambda: write_note(title, some_text(rng, "todos")),
        "untick": lambda: edit_note(f"[x] {thing}", f"[ ] {thing}", title),
        "drop": lambda: edit_note(rng.choice(text.split("\n")[1:] or ["x"]), "", title),
        "move": lambda: move_items([thing], title, day=day(3)),
        "remove": lambda: remove_items([thing], title),
        "delete": lambda: delete_note(title),
    }
    name = rng.choice([*calls, "tick", "tick", "write"])
    with suppress(ToolError):
        return name, calls[name]()
    return name, ""


def test_what_was_done_stays_done(file):
    rng = random.Random(1)
    typed(file, A="- [ ] milk", B="- [ ] milk")
    for _ in range(250):
        before = Counter(logged(file))
        name, reply = some_call(rng, file)
        for entry in before - Counter(logged(file)):
            assert name == "reopen" and entry.split(" · ")[-1] in reply, (name, entry)
    assert len(logged(file)) > 15


def test_a_reply_names_what_went_and_what_stays_in_the_log(file):
    rng = random.Random(2)
    typed(file, A="- [ ] milk", B="- [ ] milk")

    def todos():
        return Counter(
            (text[:3], todo.bare_words) for text in texts(file) for todo in outline(text).todos
        )

    in_the_log = 0
    for _ in range(250):
        before = todos()
        name, reply = some_call(rng, file)
        after = todos()
        for title, words in before - after:
            assert words in reply, (name, words, reply)
            if not after[title, words] and any(words in entry for entry in logged(file)):
                assert '"Done 2' in reply, (name, words, reply)
                in_the_log += 1
    assert in_the_log > 15
