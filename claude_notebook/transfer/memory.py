"""The reference memory server's graph: a note for each entity, its relations included."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from .files import File
from .items import Found, Item, Skipped, tidy, with_title


def recognises(data: bytes) -> bool:
    return any(_facts(line) for line in data[:1_000_000].splitlines()[:10])


def read(file: File, data: bytes) -> Iterator[Found]:
    entities: dict[str, list[str]] = defaultdict(list)
    for number, line in enumerate(data.splitlines(), 1):
        if found := _facts(line):
            name, facts = found
            entities[name] += facts
        elif line.strip():
            reason = "not an entity or a relation, as JSON in UTF-8"
            yield Skipped(f"{file.origin}, line {number}", reason)
    date = file.changed()
    for name, facts in entities.items():
        text = with_title(name, tidy("\n".join(facts)))
        origin = f"{file.origin}, {tidy(name)[:60]}"
        yield Item(origin, f"{file.location} {name}", date, text, dated_by_file=True)


def _facts(line: bytes) -> tuple[str, list[str]] | None:
    """The entity that a line is about, and what it says of it."""
    try:
        record: Any = json.loads(line.decode())
    except (ValueError, RecursionError):
        return None
    match record:
        case {"type": "entity", "name": str(name), "observations": list(observations)}:
            facts = [f"- {fact}" for fact in observations]
            if record.get("entityType"):
                facts.insert(0, f"Type: {record['entityType']}")
            return name, facts
        case {"type": "relation", "from": str(name), "to": str(to), "relationType": str(how)}:
            return name, [f"- {how}: {to}"]
    return None
