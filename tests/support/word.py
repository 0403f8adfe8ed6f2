"""Word files in the shapes that Word itself saves, which python-docx has no calls for."""

import io
from xml.sax.saxutils import escape

import docx
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml.ns import nsdecls, qn
from docx.oxml.parser import parse_xml
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from tests.support.files import saved

NAMESPACES = (
    f'{nsdecls("w", "wp", "a", "c", "r")} xmlns:v="urn:schemas-microsoft-com:vml" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" '
    'xmlns:wps="http://schemas.microsoft.com/office/word/2010/wordprocessingShape"'
)
CHANGE = 'w:id="900" w:author="Editor" w:date="2025-07-01T09:00:00Z"'
BOLD = "<w:b/>"


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def paragraph(*content, style=None, properties=""):
    styled = f'<w:pStyle w:val="{style}"/>' if style else ""
    runs = "".join(each if each.startswith("<w:") else run(each) for each in content)
    return f"<w:p><w:pPr>{styled}{properties}</w:pPr>{runs}</w:p>"


def inserted(text):
    return f"<w:ins {CHANGE}>{run(text)}</w:ins>"


def deleted(text):
    return f'<w:del {CHANGE}><w:r><w:delText xml:space="preserve">{escape(text)}</w:delText></w:r></w:del>'


def footnote_mark(number):
    return f'<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:footnoteReference w:id="{number}"/></w:r>'


def cell(*content, span=1, merge=None):
    merged = f'<w:vMerge w:val="{merge}"/>' if merge else ""
    blocks = "".join(each if each.startswith("<w:") else paragraph(each) for each in content or [""])
    return f'<w:tc><w:tcPr><w:gridSpan w:val="{span}"/>{merged}</w:tcPr>{blocks}</w:tc>'


def table(*rows):
    lines = ("".join(each if each.startswith("<w:") else cell(each) for each in row) for row in rows)
    columns = '<w:gridCol w:w="1900"/>' * max(map(len, rows))
    head = f'<w:tblPr><w:tblStyle w:val="TableGrid"/></w:tblPr><w:tblGrid>{columns}</w:tblGrid>'
    return f"<w:tbl>{head}{''.join(f'<w:tr>{line}</w:tr>' for line in lines)}</w:tbl>"


def text_box(*paragraphs):
    """Word saves a box twice, the second time for older readers."""
    content = f"<w:txbxContent>{''.join(paragraphs)}</w:txbxContent>"
    return (
        '<w:r><mc:AlternateContent><mc:Choice Requires="wps"><w:drawing><wp:inline>'
        '<wp:extent cx="3600000" cy="950000"/><wp:docPr id="7" name="Box"/><a:graphic>'
        '<a:graphicData uri="http://schemas.microsoft.com/office/word/2010/wordprocessingShape"><wps:wsp>'
        '<wps:cNvSpPr txBox="1"/><wps:spPr><a:xfrm><a:off x="0" y="0"/><a:ext cx="3600000" cy="950000"/></a:xfrm>'
        '<a:prstGeom prst="rect"/><a:ln><a:solidFill><a:srgbClr val="888888"/></a:solidFill></a:ln></wps:spPr>'
        f"<wps:txbx>{content}</wps:txbx><wps:bodyPr/></wps:wsp></a:graphicData></a:graphic></wp:inline></w:drawing>"
        f"</mc:Choice><mc:Fallback><w:pict><v:shape><v:textbox>{content}</v:textbox></v:shape></w:pict></mc:Fallback>"
        "</mc:AlternateContent></w:r>"
    )


def add_chart(file, name, points):
    data = CategoryChartData()
    data.categories = list(points)
    data.add_series(name, points.values())
    markup = data.xml_bytes(XL_CHART_TYPE.COLUMN_CLUSTERED)
    part = Part(PackURI("/word/charts/chart1.xml"), CONTENT_TYPE.DML_CHART, markup, file.part.package)
    drawing = (
        f'<w:r {NAMESPACES}><w:drawing><wp:inline><wp:extent cx="3600000" cy="2000000"/><wp:docPr id="8" name="Chart"/>'
        '<a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/chart">'
        f'<c:chart r:id="{file.part.relate_to(part, RELATIONSHIP_TYPE.CHART)}"/>'
        "</a:graphicData></a:graphic></wp:inline></w:drawing></w:r>"
    )
    file.add_paragraph()._p.append(parse_xml(drawing))


def word_file(*blocks, footnotes=(), change=lambda file: None):
    file = docx.Document()
    body = parse_xml(
        f"<w:body {NAMESPACES}>{''.join(b if b.startswith('<w:') else paragraph(b) for b in blocks)}</w:body>"
    )
    file.element.body[:0] = list(body)
    if footnotes:
        notes = "".join(
            f'<w:footnote w:id="{at}">{paragraph(text)}</w:footnote>' for at, text in enumerate(footnotes, 1)
        )
        rules = "".join(
            f'<w:footnote w:type="{kind}" w:id="{at}"><w:p><w:r><w:{kind}/></w:r></w:p></w:footnote>'
            for at, kind in enumerate(("separator", "continuationSeparator"), -1)
        )
        markup = f"<w:footnotes {NAMESPACES}>{rules}{notes}</w:footnotes>".encode()
        part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, markup, file.part.package)
        file.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    change(file)
    return saved(file)


def comments_in(data):
    """Each comment in the order of the text: the words that it is on, and what it says."""
    file = docx.Document(io.BytesIO(data))
    anchored, open_ids, referred = {}, set(), set()
    for element in file.element.body.iter():
        number = element.get(qn("w:id"))
        if element.tag == qn("w:commentRangeStart"):
            anchored[number] = ""
            open_ids.add(number)
        elif element.tag == qn("w:commentRangeEnd"):
            open_ids.remove(number)
        elif element.tag == qn("w:commentReference"):
            referred.add(number)
        elif element.tag in (qn("w:t"), qn("w:footnoteReference")):
            for each in open_ids:
                anchored[each] += element.text or "†"
    said = {str(comment.comment_id): comment.text for comment in file.comments}
    assert not open_ids
    assert set(said) == set(anchored) == referred
    return [(words, said[number]) for number, words in anchored.items()]
