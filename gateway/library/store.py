"""A library's index on disk: an entry for each file, and the words of each page. Importing this imports tantivy.

It holds no text that could be quoted. A commit is atomic, so a reader or a kill finds each file whole or absent.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

import tantivy
from pydantic import TypeAdapter

from gateway.domain.content import Content
from gateway.domain.errors import GatewayError
from gateway.library.identity import Identity
from gateway.sources.selection.index import Phrase, any_phrase, stems, use_stems

_WRITER_BYTES = 64_000_000
# What counts as a page where there are none.
_PAGE = 4000
_TABLE_ROWS = 2000
_MOST_HITS = 300


class Entry(NamedTuple):
    path: str
    stamp: str
    digest: str = ""
    identity: Identity = Identity()
    # Why it could not be read.
    fault: str = ""


_ENTRY = TypeAdapter(Entry)
_SCHEMA = (
    tantivy.SchemaBuilder()
    .add_bytes_field("entry", stored=True)
    .add_integer_field("entry_of", indexed=True, fast=True)
    .add_text_field("text", tokenizer_name="stems")
    .add_integer_field("page_of", indexed=True, fast=True)
    .build()
)


class Snapshot:
    """The index as one commit left it."""

    def __init__(self, place: Path) -> None:
        with _explained(place):
            index = tantivy.Index.open(str(place))
            index.config_reader("manual")
            self._searcher = searcher = index.searcher()
            hits = searcher.search(tantivy.Query.exists_query("entry_of"), 1).count  # type: ignore[attr-defined]
            found = searcher.search(tantivy.Query.exists_query("entry_of"), max(hits, 1), count=False).hits
            self.entries = sorted(_ENTRY.validate_json(searcher.doc(address)["entry"][0]) for _, address in found)
        self._paths = {_number(entry.path): entry.path for entry in self.entries}

    def scores(
        self, phrases: Mapping[Phrase, float], among: Collection[str], naming: Sequence[Phrase] = ()
    ) -> dict[str, float]:
        """By path, the score of each file's best page, among the pages that have one of the phrases `naming`."""
        musts = [any_phrase(_SCHEMA, dict.fromkeys(naming, 1))] if naming else []
        files = tantivy.Query.term_set_query(_SCHEMA, "page_of", list(map(_number, among)))
        musts.append(tantivy.Query.const_score_query(files, 0))
        query = tantivy.Query.boolean_query(
            [(tantivy.Occur.Should, any_phrase(_SCHEMA, phrases)), *((tantivy.Occur.Must, each) for each in musts)]
        )
        hits = self._searcher.search(query, _MOST_HITS, count=False).hits
        numbers = self._searcher.fast_field_values("page_of", [address for _, address in hits])
        best: dict[str, float] = {}
        for number, (score, _) in zip(numbers, hits, strict=True):
            best.setdefault(self._paths[int(number or 0)], score)
        return {path: score for path, score in best.items() if score > 0}


class Writer:
    def __init__(self, writer: tantivy.IndexWriter) -> None:
        self._writer = writer
        self.commit = writer.commit

    def put(self, entry: Entry, pages: Sequence[str] | None) -> None:
        """None keeps the pages that the file has."""
        number = _number(entry.path)
        self._delete(number, "entry_of", *(() if pages is None else ("page_of",)))
        self._writer.add_document(tantivy.Document(entry_of=number, entry=_ENTRY.dump_json(entry)))
        for page in pages or ():
            self._writer.add_document(tantivy.Document(page_of=number, text=page))

    def remove(self, path: str) -> None:
        self._delete(_number(path), "entry_of", "page_of")

    def _delete(self, number: int, *fields: str) -> None:
        for field in fields:
            self._writer.delete_documents_by_term(field, number)


@contextmanager
def writing(place: Path) -> Iterator[Writer]:
    """Makes the index if there is none. One process writes at a time, and its lock ends with it."""
    with _explained(place):
        place.mkdir(0o700, parents=True, exist_ok=True)
        index = tantivy.Index(_SCHEMA, str(place))
        use_stems(index)
        writer = index.writer(_WRITER_BYTES, 1)
        try:
            yield Writer(writer)
        finally:
            writer.wait_merging_threads()


def version(place: Path) -> tuple[int, int] | None:
    """Differs after each commit. None if there is no index."""
    with _explained(place):
        try:
            status = (place / "meta.json").stat()
        except FileNotFoundError:
            return None
    return status.st_ino, status.st_mtime_ns


def pages_of(content: Content, path: str) -> list[str]:
    """The stems of each page. Of a table that is not within the text, only the words count."""
    starts = content.pages or range(0, len(content.text), _PAGE)
    texts = [content.text[start:end] for start, end in zip(starts, [*starts[1:], len(content.text)], strict=False)]
    for table in (each for each in content.tables if each.extent is None and each.printed is None):
        cells = (cell for row in table.rows[:_TABLE_ROWS] for cell in row if isinstance(cell, str))
        text = " ".join(dict.fromkeys((table.sheet or "", table.title, *table.labels, *cells)))
        texts += (text[start : start + _PAGE] for start in range(0, len(text), _PAGE))
    return [" ".join(stems(text if at else f"{path} {text}")) for at, text in enumerate(texts)]


def _number(path: str) -> int:
    return int.from_bytes(blake2b(path.encode(), digest_size=7).digest())


@contextmanager
def _explained(place: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise GatewayError(f"the index in {place} could not be used: {error.strerror}") from None
    except ValueError as error:
        if "LockBusy" in str(error):
            raise GatewayError(f"another process is updating the index in {place}") from None
        cause = str(error).partition("\n")[0].rstrip(".")
        raise GatewayError(
            f"the index in {place} could not be used: {cause}. If it is damaged, delete that folder and index again"
        ) from None
