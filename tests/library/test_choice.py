"""Whose a document is, and which documents a question is given."""

import pytest

from gateway.domain.question import Turn
from gateway.library.choice import MOST, Catalogue
from gateway.library.identity import identify
from gateway.library.picking import Document
from gateway.sources.formats.dispatch import Format, parse
from tests.support.filings import FILING

REGISTRANT = "(Exact name of registrant as specified in its charter)"


def identity(path, text="Text."):
    kind = {"htm": Format.HTML, "csv": Format.DELIMITED}.get(path[-3:], Format.TEXT)
    return identify(parse(kind, text.encode(), ""), path)


def cover(company, ended, form="10-K"):
    return f"FORM {form}\nFor the {ended}\nCommission File No. 1-2345\n{company}\n{REGISTRANT}\n"


def annual(company, year, more=""):
    return cover(company, f"fiscal year ended December 31, {year}") + more


@pytest.mark.parametrize(
    ("path", "text", "company", "description"),
    [
        ("filed 2025-02-20.txt", annual("Wexcombe Labs, Inc.", 2024), "Wexcombe Labs Inc.", "10-K, FY2024"),
        ("1.txt", annual("Wexcombe, Inc.", 2024).replace(" ", "\n"), "Wexcombe Inc.", "10-K, FY2024"),
        (
            "1.txt",
            cover("Wexcombe plc", "quarterly period ended March 31, 2025", "10-Q") + "Nine months ended March 31, 2025",
            "Wexcombe plc",
            "10-Q, Q3 2025",
        ),
        (
            "1.txt",
            "Leeds, May 6, 2025. Wexcombe (NYSE: WXC) today announced results for the first quarter of 2025.",
            "Wexcombe",
            "WXC, press release, Q1 2025",
        ),
        ("Wexcombe_Q2_2025_earnings_call.txt", "Operator: Welcome.", "Wexcombe", "transcript, Q2 2025"),
        ("1.txt", "Wexcombe Labs\nAnnual Report 2024", "Wexcombe Labs", "10-K, FY2024"),
        ("1.txt", "# Wexcombe: a note, 2025-Q2\n\nWexcombe grew.", "Wexcombe", "Q2 2025"),
        ("1.txt", "# Hotel outlook\n\nHotel rooms are full, and every hotel is dear.", "", ""),
        ("1.txt", cover("Wexcombe plc", "quarter ended June 30, 2025", "10-Q"), "Wexcombe plc", "10-Q, Q2 2025"),
        ("1.txt", "Freight volumes grew.\nFreight revenue rose.", "", ""),
        ("1.txt", "# Pier 41 Corp. Annual Report 2024", "Pier 41 Corp.", "10-K, FY2024"),
        ("Wexcombe/2024/annual report.txt", "Text.", "Wexcombe", "10-K, FY2024"),
        ("wxc 2025.htm", FILING, "Wexcombe Labs Inc.", "2025"),
        ("research/peers 2024.csv", "company,revenue\nWexcombe,1\nTindall,2", "", "workbook, 2024"),
        ("revenue_2024.csv", "quarter,revenue\nQ1,1\nQ2,2", "", "workbook, 2024"),
        ("hotels.md", "Rooms were full in 2023 and 2024.", "", ""),
    ],
)
def test_a_document_knows_its_company_form_and_period(path, text, company, description):
    found = identity(path, text)
    assert (found.company or found.filed_under, found.description) == (company, description)


def catalogue(texts):
    """Its search finds nothing, so the choice is by names and periods alone."""
    return Catalogue([Document("", path, path, identity(path, text)) for path, text in texts.items()], lambda *_: {})


@pytest.fixture(scope="module")
def filings():
    symbol = "Common Stock WXC New York Stock Exchange"
    return catalogue(
        {f"w{year % 100}.txt": annual("Wexcombe Labs, Inc.", year, symbol) for year in (2019, 2022, 2023)}
        | {
            "wq.txt": cover("Wexcombe Labs, Inc.", "quarterly period ended June 30, 2024", "10-Q")
            + "Six months ended June 30, 2024",
            "WXC Q2 2024 transcript.txt": "Operator: Welcome.",
            "t22.txt": annual("TINDALL-ROE FREIGHT CORPORATION", 2022),
            "t23.txt": annual("TINDALL-ROE FREIGHT CORPORATION", 2023),
            "Anchor_2023.txt": annual("Harbour, Inc.", 2023, "Each harbour has an anchor tenant."),
            "jj.txt": annual("Johnson & Johnson", 2023),
        }
    )


@pytest.mark.parametrize(
    ("question", "paths"),
    [
        ("Wexcombe Labs' revenue in FY22?", "w22.txt"),
        ("what was wexcombe's revenue", "w23.txt"),
        ("WXC revenue in 2021", "w22.txt"),
        ("Wexcombe's revenue from 2020 to 2022", "w22.txt"),
        ("What is new in Wexcombe's risks in 2023 against 2022?", "w23.txt w22.txt"),
        ("What is new in Wexcombe's risk factors?", "w23.txt w22.txt"),
        ("Which risks did Wexcombe add in 2022?", "w22.txt w19.txt"),
        ("What has changed in Wexcombe's MD&A since 2019?", "w19.txt w23.txt"),
        ("What is new in Wexcombe's 2019 10-K?", "w19.txt"),
        ("What changed in Wexcombe's revenue in 2023?", "w23.txt"),
        ("What do Wexcombe's risk factors say about changes in the law?", "w23.txt"),
        ("Compare the risk factors of Wexcombe and Tindall", "w23.txt t23.txt"),
        ("Wexcombe's revenue in H1 2024", "wq.txt"),
        ("What did Wexcombe say in the Q2 2024 earnings call?", "WXC Q2 2024 transcript.txt"),
        ("Wexcombe's cash at June 30, 2024 in the 10-Q", "wq.txt"),
        ("What does Tindall Roe expect for 2024?", "t23.txt"),
        ("Compare Wexcombe in 2019 with TindallRoe in 2023", "w19.txt t23.txt"),
        ("Compare Wexcombe, Tindall and JnJ in 2023", "w23.txt t23.txt jj.txt"),
        ("Anchor (formerly Harbour) in 2023", "Anchor_2023.txt"),
        ("Is there a safe harbour for J&J?", "jj.txt"),
        ("Johnson Controls' revenue in 2023", ""),
    ],
)
def test_a_question_gets_the_documents_of_its_companies_periods_and_forms(filings, question, paths):
    assert " ".join(each.path for each in filings.choose(question).documents) == paths


@pytest.mark.parametrize(
    ("question", "paths"),
    [("What was the CEO's pay?", ["w22.txt"]), ("What was Zorvath's revenue?", []), ("And Apple's risks?", [])],
)
def test_a_follow_up_stays_with_the_company_unless_it_turns_to_another(filings, question, paths):
    history = [Turn("user", "What was Wexcombe's revenue in 2022?")]
    assert [each.path for each in filings.choose(question, history).documents] == paths


def test_an_attached_report_is_compared_with_the_librarys_of_the_year_before(filings):
    attached = [identity("new.txt", annual("Wexcombe Labs, Inc.", 2024))]
    [earlier], _ = filings.choose("What is new in Wexcombe's risk factors?", attached=attached)
    assert earlier.path == "w23.txt"


def test_the_user_is_told_of_a_year_that_is_missing_and_of_documents_left_out(filings):
    [latest], remarks = filings.choose("Wexcombe's emissions target for 2030")
    assert (latest.path, remarks) == ("w23.txt", ["The library has no report of Wexcombe Labs Inc. for 2030."])
    names = [f"Wex{letter}combe" for letter in "abcdefghijklm"]
    many = catalogue({f"{at}.txt": annual(f"{name} Inc.", 2023) for at, name in enumerate(names)})
    documents, [remark] = many.choose(f"Compare {', '.join(names)}")
    assert (len(documents), remark.endswith("Left out: 12.txt.")) == (MOST, True)
