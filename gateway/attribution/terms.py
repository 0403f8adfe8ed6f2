"""Words as they are compared between a claim and a passage."""

import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer

from gateway.language.spelling import MONTHS

# Scripts without spaces: Thai, Lao, Burmese, Khmer, kana and Han. Their terms are pairs of characters.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(
    rf"[{UNSPACED}]+|(?<![$€£])\d[A-Z]\b|\d+(?:[.,]\d+)*(?:st|nd|rd|th|s)?|[A-Z](?:\.[A-Z]\b)+"
    rf"|(?:[^\W\d_{UNSPACED}]|[\u0300-\u036f\u0900-\u0963])+(?:[&'’][^\W\d_]+)?"
)
_UNSPACED_START = re.compile(f"[{UNSPACED}]")
_QUARTER = re.compile(r"\b(?:(first)|(second)|(third)|(fourth))[\s-]quarter\b", re.IGNORECASE)
_OFFICER = re.compile(r"\bchief\s(executive|financial|operating|technology)(?:\sofficer)?\b", re.IGNORECASE)
_ISO_DATE = re.compile(r"\b(\d{4})-(0[1-9]|1[0-2])-([0-3]\d)(?:T[\d:.+Z-]+|\b)")
_YEARS = re.compile(r"\b((19|20)\d\d)[–/-](\d\d)\b")
# What would read as a number or as another name: "one of", "10-K" and the plural of "CAGRs".
_NOISE = re.compile(r"\b(?:[Oo]ne of\b|10-[KQ]\b)|(?<=[A-Z]{3})s\b")
_COUNTRY = re.compile(r"\bUnited\s(S|K)(?:tates|ingdom)\b")
_BRITISH = re.compile(r"(?<=\w{3})(?:(is)(?=e[sdr]?$|ing$|ations?$)|(our)(?=s?$|ed$|abl)|(?<=t)(re)(?=s?$))")
_PARTICLES = re.compile("[的了已]")


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_FUNCTION_WORDS = word_set(
    """a an the of in on at to by for from with into onto as and or but so than then that this these those which who
    whom whose what when where while how it its he him his she her they them their we us our you your i me my is are
    was were be been being am has have had having do does did done will would shall there here also too very such
    both each other another some any itself himself herself themselves about over through during within upon via per
    however therefore thus moreover additionally furthermore meanwhile specifically overall indeed yes s fy
    again well actually later currently eventually subsequently originally across along since instead
    der die das den dem des ein eine und ist im von mit zu le la les un une et est du de el los las y en"""
)
_NEGATIONS = word_set(
    "not no never neither nor none cannot without nobody nothing unable nicht kein keine keinen pas nunca"
)
# Forms that a stemmer does not bring together, and everyday synonyms. Each goes by the first of its line.
_ALIKE = """
    rise rose risen increase grow grew grown growth climb jump surge higher raise
    fall fell fallen decrease decline drop shrink shrank shrunk reduce reduction lower cut
    revenue sales turnover
    buy bought acquire acquisition purchase
    sell sold divest
    begin began begun start commence launch
    say said tell told
    expect anticipate forecast
    main primary primarily principal chief mainly predominantly
    company firm corporation
    employee staff headcount workforce
    headquarters headquartered
    stop suspend halt pause cease discontinue
    depend rely reliance
    compete competition competitor
    audit auditor
    affect impact
    significant substantial
    win won winner victory
    lose lost
    lead led
    make made
    take took taken
    give gave given
    hold held
    pay paid
    build built
    write wrote written
    leave left
    become became
    die died death dead
    born birth
    marry wed marriage wedding
    choose chose chosen select
    drive drove driven
    film movie
    europe european
    asia asian
    america american
    britain british
    canada canadian
    china chinese
    france french
    germany german
    india indian
    japan japanese
    get got receive earn obtain
    appoint hire
    speak spoke spoken
    go went gone
    come came
    run ran
    see saw seen
    know knew known
    meet met
    teach taught
    fight fought
    send sent
    spend spent
    child children
    man men
    woman women
    nominate nominee
    create establish
    announce unveil reveal
    big large
    biggest largest
    1 one
    2 two
    3 three
    4 four
    5 five
    6 six
    7 seven
    8 eight
    9 nine
    10 ten
"""
_STEMMERS = threading.local()


def _stem(word: str) -> str:
    word = _BRITISH.sub(lambda found: ("iz", "or", "er")[(found.lastindex or 1) - 1], word)
    if not hasattr(_STEMMERS, "english"):
        _STEMMERS.english = Stemmer.Stemmer("english", 0)
    return str(_STEMMERS.english.stemWord(word))


_SAME = {_stem(word): _stem(line.split()[0]) for line in _ALIKE.strip().splitlines() for word in line.split()}
_SAME |= {month[:3]: _stem(month) for month in MONTHS} | {"sept": _stem("september")}


def is_negation(word: str) -> bool:
    return word.lower() in _NEGATIONS or word.endswith(("n't", "n’t"))


def spelled(text: str) -> str:
    """`text` with one spelling for quarters ("Q2"), officers ("CFO"), dates, spans of years, the US and the UK."""
    text = _ISO_DATE.sub(lambda found: f"{found[3]} {MONTHS[int(found[2]) - 1].title()} {found[1]}", text)
    text = _NOISE.sub("", text)
    text = _COUNTRY.sub(r"U\1", _YEARS.sub(r"\1 \2\3", text))
    if "hief" in text:
        text = _OFFICER.sub(lambda found: f"C{found[1][0].upper()}O", text)
    return _QUARTER.sub(lambda found: f"Q{found.lastindex}", text) if "uarter" in text else text


def terms(text: str) -> list[str]:
    return [term for word in WORD.findall(spelled(text)) for term in word_terms(word)]


@lru_cache(maxsize=1 << 15)
def word_terms(word: str) -> tuple[str, ...]:
    """No term for a function word, several for a run of an unspaced script, and otherwise one."""
    if _UNSPACED_START.match(word):
        word = _PARTICLES.sub("", word) or word
        return tuple(word[at : at + 2] for at in range(max(len(word) - 1, 1)))
    if word[0].isdigit():
        return (word.rstrip("stndrh").replace(",", "").lstrip("0") or "0",)
    if word.replace(".", "") == "US":
        return ("us",)
    folded = word.casefold().replace("’", "'").replace(".", "")
    if not folded.isascii():
        folded = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", folded))
    if is_negation(folded) or folded.removesuffix("'s") in _FUNCTION_WORDS:
        return ()
    stem = _stem(folded)
    return (_SAME.get(stem, stem),)
