"""Writes claude_notebook/text/date_words.json from the Unicode CLDR.

    npm pack cldr-dates-full
    uv run scripts/date_words.py cldr-dates-full-*.tgz

The libraries that carry this data take longer to load than a hundred searches.
"""

import json
import sys
import tarfile
from pathlib import Path

TARGET = Path(__file__).parents[1] / "claude_notebook" / "text" / "date_words.json"
LOCALES = """en ar bn cs da de el es fa fi fr he hi hu id it ja ko nl no pl pt ro ru sv th tr uk vi
zh zh-Hant""".split()


def read(package, name):
    return package.extractfile(f"package/{name}").read().decode()


def words(package, locale):
    """Each name with its month, or its unit and distance from today; and each weekday's names."""
    calendar, fields = (
        json.loads(read(package, f"main/{locale}/{name}.json"))["main"][locale]["dates"]
        for name in ("ca-gregorian", "dateFields")
    )
    found = {"months": {}, "short months": {}, "relative": {}}
    for use in calendar["calendars"]["gregorian"]["months"].values():
        for month, name in use["wide"].items():
            found["months"][name] = int(month)
        for month, name in use["abbreviated"].items():
            found["short months"][name] = int(month)
    days = calendar["calendars"]["gregorian"]["days"]["format"]
    found["weekdays"] = [
        [days["wide"][day], days["abbreviated"][day]]
        for day in "mon tue wed thu fri sat sun".split()
    ]
    for unit in ("day", "week", "month", "year"):
        for distance in (-2, -1, 0, 1, 2):
            if name := fields["fields"][unit].get(f"relative-type-{distance}"):
                found["relative"][name] = [unit, distance]
    return found


if __name__ == "__main__":
    with tarfile.open(sys.argv[1]) as package:
        version = json.loads(read(package, "package.json"))["version"]
        data = {"source": f"Unicode CLDR {version}", "licence": read(package, "LICENSE")}
        data["locales"] = {locale: words(package, locale) for locale in LOCALES}
    TARGET.write_text(json.dumps(data, ensure_ascii=False) + "\n", encoding="utf-8")
