"""A claim in a table's own words gets the same verdict however the table is laid out."""

from random import Random

import pytest

from tests.attribution.figures.checking import claim, source

YEARS = (2023, 2024, 2025)
REMARKS = ("weak spring", "new lease signed", "see appendix", "restated once", "audit pending", "storm damage")


def invented(random):
    return "".join(random.choice("bdfgklmnprtvz") + random.choice("aiou") for _ in range(3)) + "x"


def layouts(random, values, measures, places):
    """Long and wide, by measure and by year, each as records and as a grid, in any order and with further columns."""
    shapes = [
        [{"place": p, "year": y, "item": m, "value": values[m, p, y]} for m, p, y in values],
        [{"place": p, "year": y, **{m: values[m, p, y] for m in measures}} for p in places for y in YEARS],
        [{"item": m, "place": p, **{str(y): values[m, p, y] for y in YEARS}} for m in measures for p in places],
        [{"item": m, "year": y, **{p: values[m, p, y] for p in places}} for m in measures for y in YEARS],
    ]
    for rows in shapes:
        random.shuffle(rows)
        extras = random.choice([(), ("note",), ("id",), ("note", "id")])
        for number, row in enumerate(rows):
            further = {"note": f"{random.choice(REMARKS)} {invented(random)}", "id": 1000 + number}
            row.update({key: further[key] for key in extras})
        keys = random.sample(list(rows[0]), len(rows[0]))
        yield [{key: row[key] for key in keys} for row in rows]
        yield [keys, *([str(row[key]) for key in keys] for row in rows)]


@pytest.mark.parametrize("seed", range(25))
def test_layout_does_not_decide_the_verdict(seed):
    random = Random(seed)
    measures = random.choice([["sales", "capex"], [invented(random), invented(random)]])
    places = random.choice([["North", "Northeast", "South"], [invented(random).title() for _ in range(3)]])
    low, high = random.choice([(11, 99), (1841, 2413), (2000, 2040), (10**5, 10**9)])
    keys = [(m, p, y) for m in measures for p in places for y in YEARS]
    values = dict(zip(keys, random.sample(range(low, high), len(keys)), strict=True))
    meant, other = random.sample(keys, 2)
    measure, place, year = meant
    for table in layouts(random, values, measures, places):
        given = source(table)
        right = claim(f"{measure.title()} in {place} came to {values[meant]:,} in {year}.", given)
        assert right.verdict == "supported", (right.text, right.figures[0].reasons, table[:2])
        assert [each.quote for each in right.evidence] == [str(values[meant])]
        wrong = claim(f"{measure.title()} in {place} came to {values[other]:,} in {year}.", given)
        assert wrong.warns, (wrong.text, table[:2])
