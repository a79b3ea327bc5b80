"""Writes format_1.zip: a notebook and its history, as commit baf3cc2 left them.

Run it with that commit's folder first on PYTHONPATH. The archive also has, for each change, the
file as it was before.
"""

import json
import os
import tempfile
import zipfile
from pathlib import Path

home = Path(tempfile.mkdtemp()).resolve()
os.environ.update(HOME=str(home), NOTEBOOK_FOLDERS=str(home))

from claude_notebook import book  # noqa: E402
from notebook import add_note, delete_note, edit_note, read_notes, undo, write_note  # noqa: E402

file = home / "claude-notebook.txt"
filler = b"".join(b"2020-02-%02d 09:00  filler %d\r\n" % (n // 30 + 1, n) for n in range(800))
file.write_bytes(
    b"\xef\xbb\xbfMY LIST\r\n\r\n2020-01-01 twin\r\n2020-01-01 twin\r\n2020-01-01 twin\r\n"
    + b"2020/1/5 # A\r\n\tcr\xe8me\r\n\tone\r\nloose\r\n\r\n"
    + b"".join(b"2020-01-06 # %c\r\n" % letter for letter in b"BCDE")
    + filler
    + b"2020-03-01 # Last\r\n- two"
)


def twin(number):
    return book.current().recent(10**6).notes[::-1][number].id


def by_hand(old, new):
    file.write_bytes(file.read_bytes().replace(old, new))
    read_notes()


before = []
for step in [
    lambda: add_note("new"),
    lambda: add_note("- three", "Last"),
    lambda: edit_note("one", "uno", "A"),
    lambda: delete_note(id=twin(1)),
    lambda: delete_note("C"),
    lambda: delete_note("D"),
    lambda: delete_note("B"),
    lambda: by_hand(b"filler 400", b"filler 400 typed"),
    lambda: write_note("A", "other"),
    lambda: delete_note("A"),
    lambda: by_hand(b"2020-02-01 09:00  filler 3\r\n", b""),
    lambda: by_hand(b"- two\r\n", b""),
]:
    before.append(file.read_bytes().decode("latin-1"))
    step()
add_note("added and undone")
undo()
ids = [note.id for note in book.current().recent(10**6).notes]
book.current().store.close()
with zipfile.ZipFile(Path(__file__).with_name("format_1.zip"), "w", zipfile.ZIP_LZMA) as archive:
    archive.write(file, file.name)
    archive.write(book.current().store.folder / "history.db", "history.db")
    archive.writestr("expected.json", json.dumps({"before": before, "ids": ids}))
