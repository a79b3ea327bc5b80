"""Any language, with no setting."""

import sys
import unicodedata

import pytest
from support import ids

from claude_notebook.search.words import words_of
from notebook import add_note, search_notes

SPANISH = ["La llave está en el cajón de la cocina", "El té de la abuela", "Pagar el alquiler"]


@pytest.mark.parametrize(
    ("text", "queries"),
    [
        ("serial 7731904428", ["7731", "4428", "1904"]),
        ("0555 010 4477", ["05550104477", "0555-010-4477"]),
        ("(555) 010-4477", ["5550104477"]),
        ("05550104477", ["0555 010 4477"]),
        ("غرفة ٤٢٧", ["427"]),
        ("bakery ⭐", ["⭐", "⭐️"]),
        ("40 €", ["€", "40€"]),
        ("$40", ["$"]),
        ("Comprar los lápices", ["lápiz", "lapiz", "¿dónde está el lápiz?"]),
        ("給媽媽打電話", ["妈妈", "电话"]),
        ("给妈妈打电话", ["媽媽"]),
        ("猫喜欢鱼", ["猫在哪里"]),
        ("Ключи лежат в машине", ["где машина", "ключ"]),
        ("Die Häuser am See", ["Wo ist das Haus?"]),
        ("Anahtarlar çekmecede", ["anahtar nerede", "ÇEKMECE"]),
        ("Τα κλειδιά του σπιτιού", ["σπίτι"]),
        ("ارتفع إيجارنا إلى 1020", ["كم الإيجار؟"]),
        ("りんごを買う", ["りんご", "りんごはどこ"]),
        ("가방은 차에", ["가방", "가방이 어디에 있어요?"]),
        ("약은 서랍에 있다", ["약이 어디 있어?", "약을"]),
        ("ももは冷蔵庫にある", ["ももを買う", "ももの数"]),
        ("かには冷凍庫にある", ["かにはいくつ"]),
        ("嗰間餐廳好食", ["嗰間餐廳喺邊"]),
        ("ｶﾞｽ料金", ["ガス", "ｶﾞｽ代"]),
        ("旅行的目的", ["目的", "目的是什么"]),
        ("Le prix de l’hôtel", ["hotel"]),
        ("my son plays chess", ["son tuition"]),
        ("a trip to the US", ["US visa"]),
    ],
)
def test_a_note_is_found_in_its_own_language(text, queries):
    add_note("Something else")
    wanted = ids(add_note(text))
    assert {query: ids(search_notes(query)) for query in queries} == dict.fromkeys(queries, wanted)


def test_a_part_of_a_number_is_found_though_another_note_has_it_whole():
    saved = ids(add_note("pin 4428")) + ids(add_note("serial 7731904428"))
    assert ids(search_notes("4428")) == saved


def test_every_emoji_and_currency_sign_is_a_word():
    everything = map(chr, range(sys.maxunicode + 1))
    signs = [sign for sign in everything if unicodedata.category(sign) in ("So", "Sc")]
    signs = [sign for sign in signs if unicodedata.is_normalized("NFC", sign)]  # not musical notes
    for sign in {*signs, "‼", "↔", "\U0001fae8"} - {"\ufffd"}:
        alone = set(words_of(sign).split())
        assert alone and alone <= set(words_of(f"tea{sign}cake").split()), sign


@pytest.mark.parametrize(
    ("notes", "query"),
    [
        (["I won't go", "I won’t stay"], "win"),
        (["My partner is in the garden"], "party"),
        (["Submit the form to the marina"], "submarine"),
        (["It weighs 3.5 kg"], "35"),
        (SPANISH, "¿dónde está el submarino?"),
        (SPANISH, "el submarino"),
        (["Der Schlüssel ist in der Küche"], "Wo ist der Hubschrauber?"),
        (["Ключи в ящике на кухне"], "где на лодке"),
        (["J'ai acheté du pain"], "où est-ce que j'ai mis mon vélo ?"),
        (["鍵は引き出しにあります"], "自転車はどこにありますか？"),
        (["열쇠는 서랍에 있어요"], "자전거는 어디에 있어요?"),
        (["钥匙在厨房的抽屉里"], "我的潜水艇在哪里"),
    ],
)
def test_what_only_looks_alike_is_no_match(notes, query):
    for text in notes:
        add_note(text)
    assert search_notes(query).startswith("Nothing matches")


@pytest.mark.parametrize(
    ("word", "other"),
    [("有机", "新的手机"), ("のり", "くすり"), ("아이", "아침"), ("もも", "もち")],
)
def test_a_word_is_not_cut_at_what_could_be_a_particle(word, other):
    wanted = ids(add_note(word))
    add_note(other)
    assert ids(search_notes(word)) == wanted


def test_an_accent_sets_a_word_apart_from_a_function_word():
    saved = [ids(add_note(text)) for text in SPANISH]
    assert ids(search_notes("¿dónde está el té?")) == saved[1]


@pytest.mark.parametrize(
    ("text", "query", "remark"),
    [
        ("Comprar los Lápices.", "lápiz", 'matched "Lápices" for "lápiz"'),
        ("Новый загранпаспорт", "паспорт", 'matched "загранпаспорт" for "паспорт"'),
        ("Ключи в ящике", "ключи Майя", 'no note has "Майя".'),
        ("東京で会議", "会議 潜水艦", 'no note has "潜水艦".'),
        ("钥匙在抽屉里", "潜水艇的钥匙", 'no note has "潜水艇".'),
        ("无线网密码是1234", "银行卡密码是多少", 'no note has "银行卡".'),
        ("내일 회의", "회의 잠수함", 'no note has "잠수함".'),
        ("Frau Braun", "Braun Müller", 'no note has "Müller".'),
        ("invoice INV-4711", "invoice INV-4713", 'no note has "INV-4713".'),
    ],
)
def test_remarks_name_words_as_they_are_written(text, query, remark):
    add_note(text)
    assert remark in search_notes(query)


@pytest.mark.parametrize(("text", "query"), [("東京で会議", "東京会議"), ("the wifi", "Wi-Fi")])
def test_no_piece_of_a_word_is_called_missing(text, query):
    add_note(text)
    assert search_notes(query).endswith(text)


@pytest.mark.parametrize(
    ("written", "asked"),
    [("トマトを植えた", "とまと"), ("とまとを植えた", "トマト"), ("カニを買った", "カニの値段は")],
)
def test_either_kana_finds_the_other(written, asked):
    add_note(written), add_note("雨が降った")
    reply = search_notes(asked)
    assert written in reply and "雨" not in reply
