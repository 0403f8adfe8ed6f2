"""Draws an answer for the home page while it streams, with the parser and templates of the evidence pages.

The page sends back what the A2A door has told it, so any replica can draw it, whether or not evidence is stored.
"""

import asyncio
import re
from typing import Any

from pydantic import BaseModel, Field
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from gateway.domain.claim import Verdict
from gateway.domain.errors import Refused
from gateway.rendering import MARK
from gateway.service.pages.views import render
from gateway.settings import MEGABYTE

LARGEST_REQUEST = 2 * MEGABYTE
_MARKS = re.compile(f"(?:{MARK.pattern})*")


class _Fault(BaseModel):
    stated: str
    instead: str | None
    found: str | None = None
    unchecked: bool | None = None


class _Figure(BaseModel):
    start: int
    end: int
    verdict: Verdict
    located_by: str | None = None
    fault: int | None = None


class _Quote(BaseModel):
    source: str
    quote: str
    role: str
    page: int | None = None


class _Claim(BaseModel):
    start: int
    end: int
    start_index: int
    end_index: int
    verdict: Verdict
    working: str | None = None
    note: str | None = None
    withheld: bool = False
    faults: list[_Fault] = []
    figures: list[_Figure] = []
    evidence: list[_Quote] = []


class _Streamed(BaseModel):
    text: str
    claims: list[_Claim]
    record: str = Field(pattern=r"^(evidence/[\w-]+)?$")
    # The index of a claim to draw in place of the answer.
    claim: int | None = None


class Drawing:
    def __init__(self, headers: dict[str, str]) -> None:
        self._headers = headers
        # Drawing takes no place among the answers, so it gets one thread at most.
        self._turn = asyncio.Lock()

    async def respond(self, request: Request) -> Response:
        try:
            body = b""
            async for piece in request.stream():
                if len(body := body + piece) > LARGEST_REQUEST:
                    raise Refused("This answer is too long to draw.")
            async with self._turn:
                html = await asyncio.to_thread(_draw, body)
        except ClientDisconnect:
            return Response(status_code=400)
        except Refused as error:
            return JSONResponse({"error": str(error)}, 413)
        except (ValueError, LookupError):
            return JSONResponse({"error": "This is not an answer as the A2A door streams it."}, 400)
        return Response(html.encode(errors="replace"), headers=self._headers, media_type="text/html")


def _draw(body: bytes) -> str:
    streamed = _Streamed.model_validate_json(body)
    claims = [claim.model_dump(mode="json", exclude_unset=True) for claim in streamed.claims]
    report: dict[str, Any] = {"answer": _without_marks(streamed), "claims": claims}
    if streamed.claim is None:
        return render("drawn_answer.html", report=report, here=streamed.record)
    return render("drawn_claim.html", report=report, claim=claims[streamed.claim])


def _without_marks(streamed: _Streamed) -> str:
    """The text that the claims' `start` and `end` count in. A draft may itself hold what looks like a mark."""
    units = streamed.text.encode("utf-16-le")
    pieces, position, index = [], 0, 0
    for claim in streamed.claims:
        before = units[2 * index : 2 * claim.start_index].decode("utf-16-le")
        words = units[2 * claim.start_index : 2 * claim.end_index].decode("utf-16-le")
        for figure in claim.figures:
            if figure.fault is not None and len(words) > claim.end - claim.start:
                at = figure.end - claim.start
                words = words[:at] + MARK.sub("", words[at:], 1)
        pieces += [before[max(len(before) - claim.start + position, 0) :], words]
        position, index = claim.end, claim.end_index
    rest = units[2 * index :].decode("utf-16-le")
    marks = _MARKS.match(rest) if streamed.claims and streamed.claims[-1].faults else None
    return "".join(pieces) + rest[marks.end() if marks else 0 :]
