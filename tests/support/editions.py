"""Two years of an invented company's annual report, in every format that has an outline."""

import io
import random
import textwrap
from html import escape

import docx
from reportlab.pdfgen.canvas import Canvas

STEEL = "Shortages of marine steel could delay our deliveries and expose us to penalties."
STRIKES = "Strikes at our Narvik yard have halted production before and may do so again."
LIBOR = "The replacement of LIBOR could raise the interest on our floating loans."
RANSOMWARE = "A ransomware attack could lock our design systems and stop the slipways."
OLD_BUYERS = "Three ferry operators buy most of our vessels, and the loss of one would hurt us."
NEW_BUYERS = "Two ferry operators buy most of our vessels, and the loss of either would hurt us badly."
ASBESTOS = "Former welders have sued us over asbestos in hulls that we repaired long ago."
ASBESTOS_RISK = "Claims over asbestos could exceed what our insurers will pay."
DIVIDEND = "We have never paid a dividend and do not expect to pay one soon."
_WORDS = "anchor ballast cabin davit engine fender galley hatch keel ladder mast oar porthole rudder sail tiller winch"


def filler(seed, count):
    chance = random.Random(seed)
    return [f"The {' and the '.join(chance.sample(_WORDS.split(), 6))} were inspected." for _ in range(count)]


def sections(year, company="Norvane Holdings", length=12):
    """Headings with their sentences. The risks take up `length` sentences more."""
    is_late = year > 2021
    changed = [RANSOMWARE, STRIKES, NEW_BUYERS, ASBESTOS_RISK] if is_late else [LIBOR, STRIKES, OLD_BUYERS, DIVIDEND]
    notes = [("Debt", ["Our loans fall due over ten years."]), ("Leases", ["We lease two dry docks."])]
    notes = [("Acquisitions", ["We bought a propeller works."])] * is_late + notes
    return [
        ("", [company.upper(), "(Exact name of registrant)", f"For the fiscal year ended December 31, {year}"]),
        ("Item 1. Business", [f"{company} builds electric ferries.", *filler(1, 8 * length)]),
        ("Item 1A. Risk Factors", [STEEL, *filler(2, length), *changed]),
        ("Item 3. Legal Proceedings", [ASBESTOS]),
        ("Item 5. Market for Common Equity", ["Our shares trade in Oslo.", *[DIVIDEND] * is_late]),
        ("Item 7. Management’s Discussion and Analysis", ["Orders rose as ports electrified.", *filler(3, 8 * length)]),
        ("Item 8. Financial Statements", ["The statements follow."]),
        *((f"Note {number}. {title}", said) for number, (title, said) in enumerate(notes, 1)),
        ("Item 9A. Controls and Procedures", ["Our controls are effective."]),
    ]


def as_markdown(parts):
    return "\n\n".join(
        "\n\n".join([f"{'###' if title.startswith('Note') else '##'} {title}"] * bool(title) + said)
        for title, said in parts
    )


def as_html(parts):
    """As EDGAR has it, with headings that are only bold."""
    blocks = (
        f"<div><b>{title}</b></div>" + "".join(f"<p>{escape(each)}</p>" for each in said) for title, said in parts
    )
    return f"<html><body>{''.join(blocks)}</body></html>".encode()


def as_docx(parts):
    document, file = docx.Document(), io.BytesIO()
    for title, said in parts:
        document.add_heading(title, 2 if title.startswith("Note") else 1)
        for sentence in said:
            document.add_paragraph(sentence)
    document.save(file)
    return file.getvalue()


def as_pdf(parts, lines_a_page=40):
    """With a table of contents, a running head and page numbers."""
    (_, cover), *rest = parts
    lines = [*cover, *(f"{title} {number}" for number, (title, _) in enumerate(rest, 2))]
    lines += [""] * (lines_a_page - len(lines))
    lines += [line for title, said in rest for line in (title, *textwrap.wrap(" ".join(said), 95))]
    file = io.BytesIO()
    canvas = Canvas(file, invariant=True)
    for page, first in enumerate(range(0, len(lines), lines_a_page), 1):
        canvas.setFontSize(10)
        for at, line in enumerate(["Table of Contents", *lines[first : first + lines_a_page], str(page)]):
            canvas.drawString(40, 800 - 16 * at, line)
        canvas.showPage()
    canvas.save()
    return file.getvalue()
