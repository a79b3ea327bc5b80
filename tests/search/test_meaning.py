"""Search by meaning, with the real model."""

import os
import shutil
import sqlite3
import sys
import time
from contextlib import closing, suppress

import pytest
from support import ids, many

from claude_notebook.search.index import FILE
from claude_notebook.search.searches import indexes
from claude_notebook.storage.notebooks import current
from notebook import add_note, delete_note, search_notes, write_note

MODEL = "Xenova/all-MiniLM-L6-v2"
NOTES = [
    "Mum would love a pottery class for her birthday",
    "The car makes a grinding noise when braking",
    "Renew passport before the summer",
    "Call the plumber about the kitchen tap #home",
    "Invoice INV-4711 is paid",
    "Invoice INV-4712 is open",
]


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """The model, downloaded as the product downloads it."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    pytest.importorskip("onnxruntime")
    from claude_notebook.search.meaning.model import Model

    home = tmp_path_factory.mktemp("model")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("HOME", "USERPROFILE", "HF_HOME"):
            patch.setenv(name, str(home))
        Model(MODEL)
    return home / ".claude-notebook" / "models" / MODEL.replace("/", "--")


@pytest.fixture
def model(folder, monkeypatch, file):
    file.write_text("".join(f"2026-01-0{n + 1} {text}\n" for n, text in enumerate(NOTES)))
    monkeypatch.setenv("NOTEBOOK_MODEL", str(folder))
    yield folder
    monkeypatch.delenv("NOTEBOOK_MODEL", raising=False)
    indexes(current())  # This ends the work in the background.


def settled(search, query, **filters):
    deadline = time.monotonic() + 60
    while "words only" in (reply := search(query=query, **filters)) or "meaning covers" in reply:
        assert time.monotonic() < deadline, reply
        time.sleep(0.05)
    return reply


def vectors_by_model():
    path = current().folder.index / FILE
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(path)) as db:
        return [count for (count,) in db.execute("SELECT count(*) FROM vectors GROUP BY model")]
    return []


@pytest.mark.parametrize(
    ("query", "note"),
    [
        ("present for my mother", 0),
        ("vehicle trouble", 1),
        ("travel documents expire", 2),
        ("pasport", 2),
        ("leaking faucet", 3),
        ("INV-4711", 4),
    ],
)
def test_the_right_note_comes_first(model, query, note):
    assert NOTES[note] in settled(search_notes, query).split("\n")[0]


@pytest.mark.parametrize("query", ["submarine", "quantum field theory", "Who won the world cup?"])
def test_an_unrelated_query_matches_nothing(model, query):
    assert settled(search_notes, query).startswith("Nothing matches")


def test_a_long_note_is_searched_to_its_end(model):
    write_note("Log", "The meeting ran long and little was decided. " * 300 + "\n" + NOTES[1] * 8)
    delete_note(id=ids(search_notes("grinding", until="2026-01-02"))[0])
    reply = settled(search_notes, "vehicle trouble")
    assert "# Log" in reply and "grinding noise" in reply and "matched by meaning" in reply


def test_filters_and_deletions_hold(model):
    assert ids(settled(search_notes, "leaking faucet", tag="home"))
    assert "pottery" not in settled(search_notes, "present for my mother", tag="home")
    assert "pottery" not in settled(search_notes, "present for my mother", since="2026-01-02")
    delete_note(id=ids(search_notes("pottery"))[0])
    assert "pottery" not in search_notes("present for my mother")


def test_an_edit_embeds_only_the_passages_that_it_changed(model, monkeypatch):
    from claude_notebook.search.meaning.model import Model

    write_note("Log", "\n".join(f"Day {n} went by without any news at all." for n in range(400)))
    settled(search_notes, "news")
    embedded, embed = [], Model.embed
    monkeypatch.setattr(Model, "embed", lambda *given: embedded.append(1) or embed(*given))
    add_note("One more line", title="Log")
    settled(search_notes, "news")
    assert len(embedded) == 1


def test_servers_embed_in_the_background_into_one_file(model, launch, file):
    file.write_bytes(file.read_bytes() + many(300))
    servers = [launch(NOTEBOOK_MODEL=str(model)) for _ in range(2)]
    deadline = time.monotonic() + 60
    while vectors_by_model() != [306]:  # No search has asked for it.
        assert time.monotonic() < deadline
        time.sleep(0.1)
    for server in servers:
        reply = settled(
            lambda s=server, **given: s.call("search_notes", **given), "present for my mother"
        )
        assert "pottery" in reply
        server.process.stdin.close()
        assert server.process.wait() == 0 and server.log() == ""


def test_words_answer_while_embedding_lags(model, file):
    file.write_bytes(file.read_bytes() + many(20_000))
    reply = search_notes("plumber")
    assert "plumber" in reply and ("meaning covers" in reply or "words only" in reply)


@pytest.mark.parametrize("damage", [os.unlink, lambda path: path.write_bytes(b"junk" * 5000)])
def test_damaged_vectors_are_rebuilt(model, damage):
    settled(search_notes, "x")
    damage(current().folder.index / FILE)
    assert "plumber" in search_notes("plumber")
    assert "pottery" in settled(search_notes, "present for my mother")


def test_another_model_gets_vectors_of_its_own(model, tmp_path, monkeypatch):
    settled(search_notes, "x")
    other = shutil.copytree(model, tmp_path / "other")
    with (other / "onnx" / "model_quantized.onnx").open("ab") as weights:
        weights.write(b"\x32\x01x")  # a doc string, which makes it another file
    monkeypatch.setenv("NOTEBOOK_MODEL", str(other))
    assert "pottery" in settled(search_notes, "present for my mother")
    assert vectors_by_model() == [len(NOTES)] * 2


def test_a_downloaded_model_needs_no_hub(model, home, monkeypatch):
    shutil.copytree(model, home / ".claude-notebook" / "models" / model.name)
    monkeypatch.setenv("NOTEBOOK_MODEL", MODEL)
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    assert "pottery" in settled(search_notes, "present for my mother")


def test_words_answer_when_the_model_cannot_be_had(home, monkeypatch):
    monkeypatch.setenv("NOTEBOOK_MODEL", str(home / "nowhere"))
    add_note("call the plumber")
    found, remark = search_notes("plumber").split("\n")
    assert "plumber" in found and remark.startswith("Searched by words only")


@pytest.mark.parametrize(
    ("notes", "queries"),
    [
        (["Ключи лежат в ящике", "Купить хлеб и молоко"], ["где ключи", "подводная лодка"]),
        (["المفاتيح في الدرج", "اشتريت الخبز والحليب"], ["أين المفاتيح", "غواصة"]),
        (["钥匙在抽屉里", "买面包和牛奶"], ["钥匙", "潜水艇"]),
        (["Anahtarlar çekmecede duruyor", "Yarın ekmek alınacak"], ["anahtar", "denizalti"]),
    ],
)
def test_a_model_has_no_say_in_what_it_cannot_read(model, file, monkeypatch, notes, queries):
    file.write_text("".join(f"2026-01-01 {text}\n" for text in notes), encoding="utf-8")
    with_model = [settled(search_notes, query) for query in queries]
    monkeypatch.delenv("NOTEBOOK_MODEL")
    assert with_model == [search_notes(query) for query in queries]


def test_meaning_works_with_an_index_that_cannot_be_kept(model):
    add_note("a walrus")
    current().folder.index.write_bytes(b"not a folder")
    assert "pottery" in settled(search_notes, "present for my mother")


def test_the_vectors_of_a_deleted_note_go_with_it(model):
    delete_note(id=ids(settled(search_notes, "pottery"))[0])
    search_notes("pottery")
    assert vectors_by_model() == [len(NOTES) - 1]


def test_also_and_meaning_work_together(model):
    reply = settled(search_notes, "vehicle trouble", also="tap leak")
    assert "braking\n(matched by meaning)" in reply and 'only by also: "tap"' in reply
