"""Changing one member of JSON that may hold comments."""

import json
import random

import pytest

from claude_notebook.install.config import parse_json, with_entry, without_entry

ENTRY = {"command": "C:\\a // b", "args": ["/* c */", "é,]"]}
VALUES = [1, None, "http://x/*,}", '"\\', [], ["a", {"notebook": 1}], {"servers": {}}]


def written(value, rng, comments):
    """JSON as a person might type it. Each comment is also added to `comments`."""

    def gap():
        if rng.random() < 0.2:
            comments.append(f'remark {len(comments)}. ", }}')
            return rng.choice([" // {}\n", "/* {} */", "/*\r\n{}*/ "]).format(comments[-1])
        return rng.choice(["", " ", "\n  ", "\r\n\t"])

    if not isinstance(value, dict):
        return json.dumps(value)
    members = []
    for name, each in value.items():
        colon = ": " if name in ("notebook", "servers") else f"{gap()}:{gap()}"
        text = json.dumps(each) if name == "notebook" else written(each, rng, comments)
        members.append(f'{gap()}"{name}"{colon}{text}{gap()}')
    last_comma = rng.choice(["", ","]) if members else ""
    return "{" + ",".join(members) + last_comma + gap() + "}"


@pytest.mark.parametrize("seed", range(10))
def test_only_our_entry_changes_and_every_comment_stays(seed):
    rng = random.Random(seed)
    for _ in range(100):
        names = rng.sample(["a", "b", "notebook"], rng.randrange(4))
        servers = {name: rng.choice(VALUES) for name in names}
        keys = rng.sample(["inputs", "servers", "z"], rng.randrange(4))
        content = {key: servers if key == "servers" else rng.choice(VALUES) for key in keys}
        comments = []
        text = written(content, rng, comments)
        assert parse_json(text, comments=True) == content

        added = with_entry(text, "servers", ENTRY)
        removed = without_entry(added, "servers")
        others = {k: v for k, v in content.get("servers", {}).items() if k != "notebook"}
        assert parse_json(added, True) == content | {"servers": others | {"notebook": ENTRY}}
        assert parse_json(removed, True) == content | {"servers": others}
        assert all(comment in removed for comment in comments)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("indent", [None, 2, "\t"])
@pytest.mark.parametrize("names", ["notebook", "a notebook", "notebook a", "a notebook b"])
def test_plain_json_stays_plain(names, indent, line_end):
    servers = {name: {"command": name} for name in names.split()}
    text = json.dumps({"servers": servers}, indent=indent).replace("\n", line_end)
    without = without_entry(text, "servers")
    assert list(json.loads(without)["servers"]) == names.replace("notebook", "").split()
    again = with_entry(without, "servers", ENTRY)
    assert json.loads(again) == {"servers": servers | {"notebook": ENTRY}}
    if indent and line_end == "\r\n":
        assert again.count("\n") == again.count("\r\n")


def test_a_new_config_is_laid_out_as_usual():
    expected = json.dumps({"servers": {"notebook": ENTRY}}, indent=2, ensure_ascii=False)
    assert with_entry("{}", "servers", ENTRY) == expected
    assert with_entry('{\n  "servers": null\n}', "servers", ENTRY) == expected
