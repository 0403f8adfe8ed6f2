import pytest

from gateway.domain.material import Data, File, Material
from gateway.domain.question import Question
from gateway.domain.source import Origin
from gateway.service.exports.jobs import write
from gateway.storage.evidence_record import Composer
from tests.support.figures import RATES, set_verdicts


@pytest.fixture
def exported(answer, monkeypatch):
    """`await exported(".docx", draft)` checks a text or a Word file's bytes, with the set verdicts of `figures`."""
    set_verdicts(monkeypatch)

    async def run(suffix, draft, *, source="rates.json", failure=None):
        if isinstance(draft, bytes):
            draft = Material("note.docx", Origin("file", "note.docx"), File(draft, "note.docx"))
        *_, last = await answer(Question("", (Material("rates", Origin("file", source), Data(RATES)),), draft=draft))
        return write(suffix, Composer("").compose(last.report, failure), last.report.draft.word_file)

    return run
