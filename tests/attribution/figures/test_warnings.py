import pytest

from tests.attribution.figures.accounts import INCOME, LONG, PEERS, QUARTERS, RELEASE
from tests.attribution.figures.checking import claim, claims, quotes, source

ALL = {"income": INCOME, "long": LONG, "peers": PEERS, "quarters": QUARTERS, "release": RELEASE}


@pytest.mark.parametrize(
    ("name", "answer", "stated", "instead", "cited"),
    [
        ("income", "Revenue was $1,655.3 million in 2024.", "$1,655.3 million", "$1,842.6 million", "1,842.6"),
        ("income", "Revenue was $1.95 billion in 2024.", "$1.95 billion", "$1.84", "1,842.6"),
        ("income", "Revenue was $1,842.6 billion in 2024.", "$1,842.6 billion", "1.84", "1,842.6"),
        ("income", "Diluted EPS was $2.74 in 2024.", "$2.74", "$2.47", "2.47"),
        ("income", "Net income was $61.7 million in 2022.", "$61.7 million", "-$61.7 million", "(61.7)"),
        ("income", "Revenue grew 12.5% from 2023 to 2024.", "12.5%", "11.3%", "1,655.3"),
        ("quarters", "Gross margin was 40.9% in Q2 2025.", "40.9%", "42.3%", "0.423"),
        ("peers", "Oderan's revenue was $412.5M.", "$412.5M", "958.1", "958114000"),
        ("long", "Oderan's 2023 revenue was $958.1 million.", "$958.1 million", "$1,013.6 million", "1013.6"),
        ("release", "Net income was $178.9 million in 2024.", "$178.9 million", "$187.9 million", "$187.9"),
        ("income", "Revenue grew 12.5% in 2024.", "12.5%", "11.3", "1,655.3"),
        ("income", "Revenue rose by $197.3 million in 2024.", "$197.3 million", "$187.3 million", "1,655.3"),
    ],
)
def test_a_contradiction_gives_the_sources_value_and_cites_it(name, answer, stated, instead, cited):
    judged = claim(answer, ALL[name])
    assert judged.verdict == "contradicted", judged.verdict
    (fault,) = judged.faults
    assert fault.stated == stated, fault.stated
    assert instead in fault.instead, fault.instead
    assert any(cited in each.quote for each in fault.evidence)
    assert set(fault.evidence) <= set(judged.evidence)
    assert quotes(judged, "conflict")


@pytest.mark.parametrize(
    "answer",
    [
        "Revenue fell to $1,842.6 million in 2024.",
        "Revenue grew 3.2% in 2023.",
        "Revenue was €1,842.6 million in 2024.",
        "Revenue fell 11.3% in 2024.",
        "Norvane had a net loss of $92.4 million in 2023.",
    ],
)
def test_where_the_digits_are_right_the_warning_shows_what_is_not(answer):
    (fault,) = claim(answer, INCOME).faults
    assert fault.instead not in (None, fault.stated), f"stated {fault.stated!r}, instead {fault.instead!r}"


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("income", "Goodwill was $77.7 million in 2024."),
        ("income", "Revenue was $1,404.2 million in 2019."),
        ("income", "Revenue was $481.3 million in Q4 2024."),
        ("income", "Cloud revenue was $812.4 million in 2024."),
        ("income", "Revenue from China was $212.4 million in 2024."),
        ("income", "Adjusted net income was $201.5 million in 2024."),
        ("income", "Interest income was $3.9 million in 2024."),
        ("income", "Revenue grew 9.1% in constant currency in 2024."),
        ("income", "Analysts had expected revenue of $1,800 million in 2024."),
        ("income", "Zephyrix's revenue was $77.7 million in 2024."),
        ("peers", "Zephyrix had revenue of $77.7 million."),
        ("peers", "Tessilva's forward P/E is 21.9."),
        ("long", "Zephyrix's revenue was $77.7 million in 2024."),
        ("release", "Net income was $44.9 million in Q4 2024."),
        ("release", "Licensing revenue was $426.3 million in 2024."),
    ],
)
def test_a_figure_on_which_the_sources_are_silent_is_unsupported_and_not_contradicted(name, answer):
    judged = claim(answer, ALL[name])
    assert judged.verdict == "unsupported", judged.verdict
    assert [fault.instead for fault in judged.faults] == [None]


@pytest.mark.parametrize(
    ("rest", "verdict", "faults"),
    [
        ("and net income was $187.9M", "supported", []),
        ("and grew 11.3%", "computed", []),
        ("because of a merger with a Brazilian rival", "partial", []),
        ("and goodwill was $77.7M", "unsupported", ["$77.7M"]),
        ("while goodwill was $77.7M and net income was $99.9M", "contradicted", ["$77.7M", "$99.9M"]),
    ],
)
def test_the_worst_figure_decides(rest, verdict, faults):
    judged = claim(f"In 2024 revenue was $1,842.6M {rest}.", INCOME)
    assert (judged.verdict, [fault.stated for fault in judged.faults]) == (verdict, faults), judged.verdict
    assert "1,842.6" in quotes(judged)


@pytest.mark.parametrize(
    "other",
    [
        [["$m", "2024", "2023"], ["Revenue", "1,851.0", "1,655.3"]],
        [{"year": 2024, "sales_usd": 1_851_000_000}, {"year": 2023, "sales_usd": 1_655_300_000}],
        "Norvane's revenue was $1,851.0 million in 2024.",
    ],
)
def test_where_two_sources_differ_the_citation_says_so(other):
    broker = source(other, "broker")
    for amount, right, differing in (("$1,842.6", INCOME, broker), ("$1,851.0", broker, INCOME)):
        for sources in ((INCOME, broker), (broker, INCOME)):
            judged = claim(f"Revenue was {amount} million in 2024.", *sources)
            assert judged.vouched, judged.verdict
            assert not judged.warns
            cited = {(each.role, each.source.id) for each in judged.evidence}
            assert cited == {("value", right.id), ("conflict", differing.id)}, (amount, cited)
            assert differing.origin.name in judged.note, judged.note


@pytest.mark.parametrize(
    "other",
    [
        [["$bn", "2024", "2023"], ["Revenue", "1.84", "1.66"]],
        [["$m", "2021", "2020"], ["Revenue", "1,404.2", "1,311.8"]],
        [["$m", "Q4 2024", "Q3 2024"], ["Revenue", "481.3", "466.0"]],
        [["$m", "2024", "2023"], ["Deferred revenue", "88.1", "74.9"]],
        [["Oderan plc ($m)", "", ""], ["", "2024", "2023"], ["Revenue", "958.1", "1,013.6"]],
        "Norvane's revenue was $1.8 billion in 2024.",
        "Oderan's revenue was $958.1 million in 2024.",
    ],
)
def test_a_rounder_figure_or_one_for_another_thing_is_no_disagreement(other):
    judged = claim("Norvane's revenue was $1,842.6 million in 2024.", INCOME, source(other, "broker"))
    assert (judged.verdict, judged.note, quotes(judged, "conflict")) == ("supported", None, []), judged.note


def test_with_no_sources_nothing_is_marked():
    assert claims("Revenue was $1,842.6 million in 2024.") == []
