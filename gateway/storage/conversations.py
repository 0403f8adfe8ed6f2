"""A caller's earlier questions and answers, and their sources by content hash, until the conversation expires."""

import asyncio
import hashlib
import json
import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from pydantic import BaseModel
from sqlalchemy import Connection, bindparam, delete, insert, select

from gateway.bulk import dump_any_json, is_large, load_any_json
from gateway.domain.material import Data, File, Material, Missing, Payload, Prose
from gateway.domain.question import Turn
from gateway.domain.source import Origin
from gateway.storage.database import Database
from gateway.storage.schema import contents, conversations, turns
from gateway.threads import compute_if

ROUNDS_RECALLED = 100
# Hashing more than this takes long enough to be worth a thread.
LARGE_BYTES = 1_000_000
# A larger source is written and read in pieces of this size, and other transactions get their turn in between.
PIECE_BYTES = 2 * 1024 * 1024

_THIS = conversations.c.key == bindparam("conversation")
_RECALL = (
    select(turns.c.body)
    .join(conversations)
    .where(_THIS, conversations.c.expires_at > bindparam("now"))
    .order_by(turns.c.id.desc())
    .limit(ROUNDS_RECALLED)
)
_PIECE = select(contents.c.body).where(
    contents.c.conversation == bindparam("conversation"), contents.c.digest == bindparam("name")
)
_FORGET_EXPIRED = delete(conversations).where(_THIS, conversations.c.expires_at <= bindparam("now"))
_ADD_ROUND = insert(turns)


class _Kept(BaseModel):
    id: str
    origin: Origin
    digest: str
    size: int
    form: Literal["file", "prose", "data"]
    name: str | None = None
    media_type: str | None = None
    pieces: int = 1

    @property
    def piece_names(self) -> list[str]:
        return [self.digest] if self.pieces == 1 else [f"{self.digest}/{number}" for number in range(self.pieces)]


class _Round(BaseModel):
    version: Literal[1] = 1
    question: str
    answer: str
    warnings: tuple[str, ...] = ()
    sources: list[_Kept]


@dataclass(frozen=True, slots=True)
class Conversation:
    turns: tuple[Turn, ...] = ()
    # The latest first, each once.
    materials: tuple[Material, ...] = ()


class Conversations:
    def __init__(self, database: Database, keep_seconds: float, recall_bytes: int) -> None:
        self._database = database
        self._keep_seconds = keep_seconds
        self._recall_bytes = recall_bytes
        opening = database.upsert(conversations)
        self._prolong = opening.on_conflict_do_update(
            index_elements=["key"], set_={"expires_at": opening.excluded.expires_at}
        )
        self._add_contents = database.upsert(contents).on_conflict_do_nothing()

    async def recall(self, caller: str, name: str) -> Conversation:
        key = _key(caller, name)
        values = {"conversation": key, "now": time.time()}
        bodies = await self._database.run(lambda connection: connection.scalars(_RECALL, values).all())
        rounds = [_Round.model_validate_json(body) for body in bodies]
        sources = _distinct(rounds)
        blobs = {kept.digest: await self._load(key, kept) for kept in _within(sources, self._recall_bytes)}
        return Conversation(
            tuple(
                turn
                for each in reversed(rounds)
                for turn in (Turn("user", each.question), Turn("assistant", each.answer, each.warnings))
                if turn.text
            ),
            tuple([await _material(kept, blobs.get(kept.digest)) for kept in sources]),
        )

    async def add(
        self,
        caller: str,
        name: str,
        question: str,
        answer: str,
        materials: Sequence[Material],
        warnings: Sequence[str] = (),
    ) -> None:
        """Adds a question with its answer and its new sources, and starts the conversation's time anew."""
        key, now = _key(caller, name), time.time()
        sources: list[_Kept] = []
        pieces: dict[str, memoryview] = {}
        for material in materials:
            if packed := await _pack(material):
                kept, blob = packed
                sources.append(kept)
                for number, piece in enumerate(kept.piece_names):
                    pieces[piece] = memoryview(blob)[number * PIECE_BYTES : (number + 1) * PIECE_BYTES]
        body = (
            _Round(question=question, answer=answer, sources=sources, warnings=tuple(warnings))
            .model_dump_json()
            .encode()
        )

        def write(names: list[str], last: bool, connection: Connection) -> None:
            connection.execute(_FORGET_EXPIRED, {"conversation": key, "now": now})
            connection.execute(self._prolong, {"key": key, "expires_at": now + self._keep_seconds})
            if names:
                rows = [{"conversation": key, "digest": each, "body": bytes(pieces[each])} for each in names]
                connection.execute(self._add_contents, rows)
            if last:
                connection.execute(_ADD_ROUND, {"conversation": key, "body": body})

        if sum(map(len, pieces.values())) > PIECE_BYTES:
            for piece in pieces:
                await self._database.run(partial(write, [piece], False))
            pieces.clear()
        await self._database.run(partial(write, list(pieces), True))

    async def _load(self, key: str, kept: _Kept) -> bytes | None:
        pieces = []
        for name in kept.piece_names:
            if (piece := await self._database.run(partial(_read_piece, key, name))) is None:
                return None
            pieces.append(piece)
        return await asyncio.to_thread(b"".join, pieces) if len(pieces) > 1 else pieces[0]


def _read_piece(key: str, name: str, connection: Connection) -> bytes | None:
    return connection.execute(_PIECE, {"conversation": key, "name": name}).scalar()


def _key(caller: str, name: str) -> str:
    return hashlib.sha256(json.dumps([caller, name]).encode()).hexdigest()


def _distinct(rounds: Sequence[_Round]) -> list[_Kept]:
    seen: dict[tuple[str, str], _Kept] = {}
    for each in rounds:
        for kept in each.sources:
            # A tool's arguments label its result, so the same rows for other arguments are another source.
            seen.setdefault((kept.digest, repr(kept.origin.params)), kept)
    return list(seen.values())


def _within(sources: Sequence[_Kept], room: int) -> list[_Kept]:
    fitting = []
    for kept in sources:
        if kept.size <= room:
            room -= kept.size
            fitting.append(kept)
    return fitting


async def _pack(material: Material) -> tuple[_Kept, bytes] | None:
    form: Literal["file", "prose", "data"]
    name: str | None = None
    media_type: str | None = None
    match material.payload:
        case File(blob, name, media_type):
            form = "file"
        case Prose(text):
            form, blob = "prose", text.encode(errors="replace")
        case Data(value):
            form, blob = "data", await compute_if(is_large(value), dump_any_json, value)
        case _:
            return None
    hashed = await asyncio.to_thread(hashlib.sha256, blob) if len(blob) > LARGE_BYTES else hashlib.sha256(blob)
    kept = _Kept(
        id=material.id,
        origin=material.origin,
        digest=hashed.hexdigest(),
        size=len(blob),
        form=form,
        name=name,
        media_type=media_type,
        pieces=math.ceil(len(blob) / PIECE_BYTES) or 1,
    )
    return kept, blob


async def _material(kept: _Kept, blob: bytes | None) -> Material:
    payload: Payload
    if blob is None:
        payload = Missing("later sources of this conversation have taken its room, so send it again if it is needed")
    elif kept.form == "file":
        payload = File(blob, kept.name, kept.media_type)
    elif kept.form == "prose":
        payload = Prose(blob.decode())
    else:
        payload = Data(await load_any_json(blob))
    return Material(kept.id, kept.origin, payload, earlier=blob is not None)
