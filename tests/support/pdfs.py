"""PDFs that tests draw."""

import io

from reportlab.pdfgen.canvas import Canvas


def drawn(*pages, **options):
    """Each page is a function that draws on a canvas."""
    file = io.BytesIO()
    canvas = Canvas(file, invariant=True, **options)
    for page in pages:
        page(canvas)
        canvas.showPage()
    canvas.save()
    return file.getvalue()
