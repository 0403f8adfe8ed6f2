"""A new 250-row table for each question, and an answer of 15 claims about it in 300 tokens.

A case has five fixed wordings and the same dates as any other. A free one has its own wordings, dates and ticker.
"""

import json
import random
import uuid
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise
from string import ascii_uppercase

from benchmarks.serving.wording import free_claim

ROWS, CLAIMS, TOKENS = 250, 15, 300
LAST_DAY = date(2024, 12, 16)
# How an answer ends in JSON, wherever its text is cut into events.
ENDING = b'?"'
WIDGET_UUID = "000000a1-5c1e-4b7a-9d42-7e0f3a6b00a1"


@dataclass(frozen=True)
class Case:
    number: int
    symbol: str
    records: list[dict]
    tokens: list[str]

    @property
    def question(self) -> str:
        return f"How did {self.symbol} trade? (case {self.number})"


def case(number: int, rows: int = ROWS, claims: int = CLAIMS) -> Case:
    chance = random.Random(number)
    records = _prices(chance, rows, LAST_DAY)
    text = " ".join(_claim(kind, records, chance.randrange(1, rows)) for kind in range(claims))
    return Case(number, "QLMR", records, _tokens(text))


def free_case(number: int) -> Case:
    chance = random.Random(number)
    symbol, text = "".join(chance.choices(ascii_uppercase, k=4)), "The main points follow."
    records = _prices(chance, ROWS, LAST_DAY - timedelta(chance.randrange(9000)))
    for kind in range(CLAIMS):
        row = chance.randrange(1, ROWS)
        text += chance.choice((" ", " ", " ", "\n\n"))
        text += free_claim(chance, symbol, records[row], records[row - 1], computed=kind % 5 == 0)
    return Case(number, symbol, records, _tokens(text))


def _prices(chance: random.Random, rows: int, last_day: date) -> list[dict]:
    days = [day for n in range(2 * rows) if (day := last_day - timedelta(n)).weekday() < 5][:rows]
    close, records = 100.0, []
    for day in reversed(days):
        opened, close = close, round(close * chance.uniform(0.97, 1.03), 2)
        high, low = round(max(opened, close) * 1.01, 2), round(min(opened, close) * 0.99, 2)
        prices = {"open": opened, "high": high, "low": low, "close": close, "vwap": round((high + low) / 2, 2)}
        records.append({"date": day.isoformat(), **prices, "volume": chance.randrange(10**6, 10**7)})
    return records


def _tokens(text: str) -> list[str]:
    cuts = [len(text) * n // (TOKENS - 1) for n in range(TOKENS)]
    return [*(text[a:b] for a, b in pairwise(cuts)), " Anything else?"]


def _claim(kind: int, records: list[dict], row: int) -> str:
    """Twelve claims look figures up, and three compute one. None carries a pointer, which would only help."""
    now, before = records[row], records[row - 1]
    dates = (date.fromisoformat(record["date"]) for record in (now, before))
    day, day_before = (f"{each:%B} {each.day}, {each.year}" for each in dates)
    match kind % 5:
        case 0:
            change = now["close"] / before["close"] - 1
            return f"The close {'rose' if change > 0 else 'fell'} {abs(change):.2%} from {day_before} to {day}."
        case 1:
            return f"Trading volume on {day} came to {now['volume'] / 1e6:.2f} million shares."
        case 2:
            return f"On {day}, the high was ${now['high']:.2f} and the low was ${now['low']:.2f}."
        case 3:
            return f"On {day}, shares of QLMR opened at ${now['open']:.2f}."
        case _:
            return f"The stock closed at ${now['close']:.2f} on {day}."


def workspace_body(asked: Case) -> dict:
    """The request that Workspace sends once it has fetched the pinned widget."""
    param = {"name": "symbol", "type": "text", "description": "Ticker", "current_value": asked.symbol}
    widget = {"origin": "Desk", "widget_id": "prices", "uuid": WIDGET_UUID, "name": "Prices", "params": [param]}
    source = {"widget_uuid": WIDGET_UUID, "origin": "Desk", "id": "prices", "input_args": {"symbol": asked.symbol}}
    call = {"function": "get_widget_data", "input_arguments": {"data_sources": [source]}}
    # openbb-pydantic-ai matches a result to its call by `tool_calls`.
    state = {"round": 1, "tool_calls": [{"tool_call_id": "call_1", "widget_uuid": WIDGET_UUID, "widget_id": "prices"}]}
    result = {"data": [{"items": [{"content": json.dumps(asked.records)}]}], "extra_state": state}
    return {
        "widgets": {"primary": [widget | {"description": "Daily prices."}], "secondary": [], "extra": []},
        "messages": [
            {"role": "human", "content": asked.question},
            {"role": "ai", "content": json.dumps(call)},
            {"role": "tool", **call, **result},
        ],
    }


def a2a_body(asked: Case) -> dict:
    parts = [{"kind": "text", "text": asked.question}, {"kind": "data", "data": {asked.symbol: asked.records}}]
    message = {"kind": "message", "role": "user", "messageId": str(uuid.uuid4()), "parts": parts}
    return {"jsonrpc": "2.0", "id": 1, "method": "message/stream", "params": {"message": message}}


def model_body(asked: Case) -> dict:
    return {"messages": [{"role": "user", "content": asked.question + json.dumps(asked.records)}], "stream": True}
