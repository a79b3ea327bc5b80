import random
import re
from datetime import date, timedelta

import pytest
from support import ids, many, refused

from claude_notebook.search.searches import indexes
from claude_notebook.storage.notebooks import current
from notebook import add_note, delete_note, edit_note, search_notes, write_note

FILLER = "The weather stayed mild and nothing much went on. "


@pytest.fixture(params=["with the first search", "into an index that is there"])
def save(request):
    """Saves notes, which are indexed at one time or the other."""
    add_note("An unrelated note")
    if request.param != "with the first search":
        search_notes("unrelated")
    return lambda *texts: [ids(add_note(text))[0] for text in texts]


@pytest.mark.parametrize(
    ("text", "queries"),
    [
        ("call the plumber", ["plumber call", "PLUMBER", "When do I have to call the plumber?"]),
        ("Renew passport", ["pasport", "passp", "passprot", "bassport", "renewing"]),
        ("Two good restaurants", ["restaurant", "restaraunts"]),
        ("Frau Müller, Goethestraße", ["muller", "Mueller", "goethestrasse", "Mu\u0308ller"]),
        ("Herr Mueller", ["Müller", "muller"]),
        ("Krankenversicherung kündigen", ["Versicherung", "kundigen"]),
        ("Krankenversicherungskarte", ["Versicherung", "karte"]),
        ("Versicherung kündigen", ["Krankenversicherung"]),
        ("東京で会議", ["会議", "東京会議", "京"]),
        ("내일 회의는 서울에서", ["회의", "서울은"]),
        ("พรุ่งนี้มีประชุมที่กรุงเทพ", ["ประชุม"]),
        ("اشتريت الكتاب", ["كتاب", "والكتاب"]),
        ("Купить книги", ["книга"]),
        ("कल डॉक्टर से मिलना", ["डॉक्टर"]),
        ("mail kim@x.example", ["kim@x.example", "kim"]),
        ("Invoice INV-2024-0042 paid", ["inv-2024-0042", "0042", "INV20240042"]),
        ("Wi-Fi at O’Brien’s café", ["wifi", "obrien", "O'Brien", "cafe", "ＣＡＦＥ"]),
        ("We bought a ☃", ["buy", "☃"]),
        ("to be or not to be", ["to be", "NOT"]),
    ],
)
def test_a_note_is_found_however_it_is_asked_for(save, text, queries):
    wanted = save(text)
    assert {query: ids(search_notes(query)) for query in queries} == dict.fromkeys(queries, wanted)


@pytest.mark.parametrize("query", ["pasport", "passp"])
def test_the_reply_says_what_a_forgiven_word_matched(save, query):
    save("Renew passport")
    assert f'matched "passport" for "{query}"' in search_notes(query)


@pytest.mark.parametrize(
    ("query", "better", "worse"),
    [
        ("C++", "learn C++", "learn C"),
        ("C", "learn C", "learn C++"),
        ("port", "port of call " + FILLER * 5, "portugal"),
        ("restaurant", "a restaurant", "some restaurants"),
        ("Müller", "Müller", "Muller"),
        ("garden", "# Garden\nroses and more", "the garden garden"),
        ("INV-4711", "INV-4711", "INV-4712 and 4711"),
        ("blue car", "a blue car", "a car, and a blue sky"),
    ],
)
def test_the_closer_match_ranks_first_though_it_is_older(save, query, better, worse):
    saved = save(better, worse)
    assert ids(search_notes(query)) == saved


def test_of_equal_matches_the_newest_comes_first(file):
    file.write_bytes(many(2000, "parked on level {}"))
    assert "level 1999" in search_notes("where did I park", limit=1)


@pytest.mark.parametrize(
    "when", ["in March", "March 2020", "on 5 March, 2020", "March 5th", "2020-03", "2020-03-05"]
)
def test_a_date_in_the_query_favours_notes_of_that_time(file, when):
    file.write_bytes(many(1000, "dentist visit n{}"))
    assert "] 2020-03-" in search_notes(f"dentist {when}", limit=1)
    assert "] 2020-03-" in search_notes(when, limit=1)


def test_yesterday_names_a_date(file):
    file.write_text(f"{date.today() - timedelta(1)} lunch with Al\n{date.today()} lunch with Bo\n")
    assert "with Al" in search_notes("lunch yesterday", limit=1)


def test_filters_apply_before_the_cut(file):
    file.write_bytes(b"2019-05-05 tea and much else #rare\n" + many(1000, "tea n{}"))
    for only in ({"until": "2019"}, {"tag": "rare"}, {"since": "2019-05", "until": "2019-05-05"}):
        assert "much else" in search_notes("tea", limit=1, **only)
    assert "Sunday 2019-05-05" in search_notes("tea", until="2019-05-05")


@pytest.mark.parametrize("tag", ["work", "#Work"])
def test_a_tag_filter_is_exact(save, tag):
    first, _, _ = save("plan #work", "plan #workshop", "plan kim@work")
    assert ids(search_notes("plan", tag=tag)) == [first]


def test_a_note_with_very_many_tags_is_filtered_exactly(save):
    saved = save("plan " + " ".join(f"#t{n}" for n in range(300)))
    assert ids(search_notes("plan", tag="t299")) == saved
    assert not ids(search_notes("plan", tag="t300"))


def test_every_compound_of_a_word_is_found(save):
    saved = save(*(f"{'x' * n}versicherung" for n in range(1, 41)))
    assert set(ids(search_notes("Versicherung", limit=50))) == set(saved)


def test_a_match_in_part_says_which_word_is_nowhere(save):
    save("the wifi password")
    assert 'no note has "bank"' in search_notes("bank password")


def test_a_note_with_only_words_of_also_is_found_and_says_so(save):
    saved = save("My job is nursing", "I now work as a teacher")
    assert ids(search_notes("my job")) == saved[:1]
    reply = search_notes("my job", also="work career")
    assert ids(reply) == saved and reply.endswith('teacher\n(matched only by also: "work")')


def test_a_word_of_also_counts_for_less_and_adds_to_the_query_s(save):
    both, own, other = save("the dog is my pet", "the pet is mine", "the cat is mine")
    assert ids(search_notes("pet", also="dog cat")) == [both, own, other]


@pytest.mark.parametrize(
    ("text", "also"),
    [
        ("Went surfing", "surf, hike"),
        ("Krankenversicherung", "Versicherung"),
        ("会議は明日", "会議"),
    ],
)
def test_words_of_also_have_forms_in_any_language(save, text, also):
    saved = save(text)
    assert ids(search_notes("something", also=also)) == saved


def test_words_of_also_do_not_crowd_out_the_query_s(file):
    file.write_bytes(b"2019-01-01  Resigned from my job\n" * 150 + many(100, "work career boss {}"))
    assert "Resigned" in search_notes("job", also="work career boss", limit=3)


def test_guesses_that_all_prove_wrong_are_looked_past(file):
    file.write_bytes(b"2019-01-01  dinner at home\n" * 200 + many(70, "the party was fun {}"))
    assert len(ids(search_notes("partner dinner"))) == 10
    assert indexes(current())[0].on_disk


def test_also_is_never_missing_and_names_no_time(save):
    saved = save("the wifi password")
    reply = search_notes("wifi", also="Router the of yesterday 5 March")
    assert ids(reply) == saved and reply.endswith("password")


def test_the_terminal_takes_also(save, run):
    save("I work as a teacher")
    assert "teacher" in run("search", "job", "--also", "work career")


def test_nothing_matches(save):
    save("call the plumber", "a coat for the winter")
    for query in ("submarine", "Where is the boat?", "???"):
        assert search_notes(query).startswith("Nothing matches")


def test_no_query_is_a_syntax_error(save):
    save("1/2 cup of flour, NOT sugar")
    assert ids(search_notes('1/2 "cup')) and ids(search_notes("NOT"))
    parts = [
        *'"*():^~[]{}\\/-+#.\0\n%_',
        "a:b*(",
        " OR ",
        "cup",
        "31 feb",
        "2020-99",
        "東",
        "é",
        "0000",
    ]
    rng = random.Random(1)
    for _ in range(300):
        query, also = ("".join(rng.choices(parts, k=rng.randint(1, 8))) for _ in range(2))
        reply = search_notes(f"x{query}", also=also)
        assert reply.startswith(("[", "Nothing matches"))
    assert indexes(current())[0].on_disk  # No query was taken for a broken index.


def test_a_long_note_comes_back_as_the_passage_that_matched(save):
    (long,) = save(f"# Diary\n{FILLER * 400}The spare key is under the gnome. {FILLER * 10}")
    reply = search_notes("spare key")
    assert ids(reply) == [long] and "# Diary" in reply and "under the gnome" in reply
    assert len(reply) < 900


def test_one_long_note_does_not_crowd_out_the_others(save):
    saved = save("mild " + "x y z " * 50, FILLER * 3000)
    assert set(ids(search_notes("mild"))) == set(saved)


def test_a_reply_is_bounded_and_says_so(file):
    file.write_bytes(many(200, "{} " + FILLER * 15))
    reply = search_notes("weather", limit=10**9)
    assert len(reply) < 20_000 and "matches do not fit" in reply


def test_changed_and_deleted_notes_are_not_returned(save):
    write_note("A", "pasport")
    write_note("B", "walrus")
    assert ids(search_notes("walrus"))
    edit_note("pasport", "passport", title="A")
    delete_note(title="B")
    assert not ids(search_notes("walrus"))
    assert 'matched "passport"' in search_notes("pasport")


def test_bad_queries_are_refused():
    assert search_notes("x" * 1000).startswith("Nothing matches")
    with refused("limit is 1,000"):
        search_notes("x" * 1001)
    with refused("also argument has 1,001"):
        search_notes("x", also="x" * 1001)
    with refused("empty"):
        search_notes(" ")
    with refused("1 or more"):
        search_notes("x", limit=0)


@pytest.mark.parametrize("word", ["help", "house", "garden", "plumber", "passport", "ключи"])
def test_one_slip_is_forgiven_wherever_it_is(word):
    saved = ids(add_note(word))
    for at in range(len(word) - 1):
        typos = [word[:at] + word[at + 1] + word[at] + word[at + 2 :]]
        if len(word) > 4:
            typos += [word[:at] + "x" + word[at:], word[:at] + "x" + word[at + 1 :]]
        assert [ids(search_notes(typo)) for typo in typos] == [saved] * len(typos), typos


@pytest.mark.parametrize(
    ("query", "crowd"), [("partner dinner", "the party was fun"), ("dinner 5 March", "rent, March")]
)
def test_candidates_that_are_no_match_do_not_push_out_those_that_are(file, query, crowd):
    dinners = "2020-02-02  dinner at home\n" * (12 if "partner" in query else 100)
    file.write_text("2020-01-01  My partner\n" + dinners + f"2020-04-04  {crowd}\n" * 60)
    assert len(ids(search_notes(query))) == 10


def test_each_of_many_words_finds_its_note(file):
    words = [f"{letter}x{letter}{n}" for n, letter in enumerate("abcdefghijklmnop")]
    file.write_text("".join(f"2020-01-01  {word}\n" for word in words))
    assert len(ids(search_notes(" ".join(words), limit=20))) == len(words)


def test_the_words_of_a_deleted_note_do_not_hide_those_that_are_left():
    add_note("Order INV20260915 paid")
    add_note(" ".join(f"INV2026{n:02}" for n in range(60)), "Old")
    search_notes("order")
    delete_note("Old")
    assert "no note has" not in search_notes("INV2026 paid")


def test_a_long_sentence_without_spaces_is_cut_at_a_comma():
    add_note("天气很好，" * 119 + "我们去找护照然后回家")
    assert "护照" in search_notes("护照") and ids(search_notes("护照"))


def test_a_query_of_marks_finds_the_notes_that_have_them():
    add_note('"Be brief." Ann', date="2020-01-01"), add_note("tea"), add_note('Bo: "Be bold."')
    assert re.findall(r"Be \w+", search_notes('"')) == ["Be bold", "Be brief"]
    assert re.findall(r"Be \w+", search_notes('"', until="2020", limit=1)) == ["Be brief"]
