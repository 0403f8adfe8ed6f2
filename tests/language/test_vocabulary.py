import json
import tomllib
from importlib.resources import files

import pytest

from gateway.domain.errors import GatewayError
from gateway.language import vocabulary
from gateway.language.spelling import listed
from tests.support.service import run_command

DESK = """
[measure."net new seats"]
names = ["NNS"]
formula = "seats added - seats lost"
[measure."seats added"]
[measure."seats lost"]
names = ["lapses"]
[measure.revenue]
names = ["takings"]
[entity."Quillon Marine"]
names = ["the yard"]
"""
ROWS = [{"company": "Quillon Marine", "year": 2025, "seats_added": 930, "lapses": 118, "revenue": 4512}]


@pytest.fixture(autouse=True)
def built_in_again():
    yield
    vocabulary.install(())


def test_every_shipped_name_is_read_as_its_own_entry():
    known, strays = vocabulary.vocabulary(), []
    for path in (files("gateway.language") / "vocabulary").iterdir():
        data = tomllib.loads(path.read_text("utf-8"))
        for kind, mark in (("measure", "="), ("entity", "@")):
            for key, entry in data.get(kind, {}).items():
                strays += [
                    name for name in (key, *entry.get("names", ())) if known.terms(name) != (mark + key.lower(),)
                ]
    assert strays == []


def test_no_word_that_holds_a_sentence_together_has_the_stem_of_a_name():
    english = tomllib.loads((files("gateway.language") / "english.toml").read_text("utf-8"))
    words = listed(english["class"]["function"])
    assert [word for word in words if vocabulary.vocabulary().terms(word)[0][0] in "=@#"] == []


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('[measure.x]\nformula = "revenue - nonesuch"', '"nonesuch", which is not a measure'),
        ('[measure.x]\nformula = "revenue - "', "not a"),
        ('[measure.x]\nname = "y"', "measure.x.name"),
        ("[measure", "could not be read"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, said):
    (tmp_path / "desk.toml").write_text(text)
    with pytest.raises(GatewayError, match=said):
        vocabulary.install([tmp_path / "desk.toml"])


async def test_an_operator_adds_names_and_a_defined_measure(tmp_path):
    (tmp_path / "desk.toml").write_text(DESK)
    (tmp_path / "desk-config.toml").write_text('[vocabulary]\nfiles = ["desk.toml"]')
    answer = "In 2025 the yard's takings were 4,512. NNS came to 812 in 2025. NNS came to 1,048 in 2025."
    (tmp_path / "cases.jsonl").write_text(json.dumps({"answer": answer, "sources": [{"id": "a", "records": ROWS}]}))

    async def verdicts(*options):
        _, out, _ = await run_command("check", "--batch", str(tmp_path / "cases.jsonl"), *options)
        return [each["verdict"] for each in json.loads(out)["claims"]]

    assert await verdicts() == ["unsupported"] * 3
    assert await verdicts("--config", str(tmp_path / "desk-config.toml")) == ["supported", "computed", "unsupported"]
