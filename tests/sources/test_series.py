from datetime import datetime

import polars as pl
import pytest

from gateway.language.amounts import read_cell
from gateway.sources import series


def test_numbers_are_read_as_people_write_them():
    written = {"1,234": 1234, "(5)": -5, "12%": 12, "−$1.2M": -1.2e6, "$ (1,000.5)": -1000.5, "1 234": 1234, "7-": -7}
    written |= {"1'234.5": 1234.5, ".5": 0.5, "1e3": 1000, "EUR 3": 3, "12,34,567": 1234567, "2.5x": 2.5}
    written |= {"SEK 1,200": 1200, "3 crore": 3e7, "16¢": 16}
    assert series.numbers(pl.Series(list(written))).to_list() == list(written.values())


def test_what_is_no_number_is_null():
    texts = ["n/a", "-", "2024-01-02", "Q1", "inf", "NaN", "3 apples", "1e999"]
    assert series.numbers(pl.Series(texts)).count() == 0


def test_decimal_commas():
    assert series.numbers(pl.Series(["1.234,5", "1.234", "-0,5 %"]), decimal_comma=True).to_list() == [
        1234.5,
        1234,
        -0.5,
    ]


def test_one_day_in_many_spellings():
    texts = ["2024-03-01", "2024/3/1", "20240301", "3/1/24", "01-Mar-24", "March 1st, 2024", "1 mar 2024", "Mar-24"]
    assert set(series.dates(pl.Series(texts))) == {datetime(2024, 3, 1)}
    assert series.dates(pl.Series(["01.03.2024"]), day_first=True)[0] == datetime(2024, 3, 1)


def test_times_and_quarters():
    assert series.dates(
        pl.Series(["2024-03-01T09:30:15Z", "3/1/2024 12:05 AM", "Q3 2024", "2024-02-30"])
    ).to_list() == [
        datetime(2024, 3, 1, 9, 30, 15),
        datetime(2024, 3, 1, 0, 5),
        datetime(2024, 7, 1),
        None,
    ]


@pytest.mark.parametrize(
    ("text", "name", "days"),
    [
        ("2024", "2024", 366),
        ("FY24", "2024", 366),
        ("Q1 2024", "2024-Q1", 91),
        ("Feb 2024", "2024-02", 29),
        ("2024-02-03", "2024-02-03", 1),
    ],
)
def test_a_period_has_its_name_and_length(text, name, days):
    period = series.period(text)
    assert (period.name, (period.end - period.start).days) == (name, days)


@pytest.mark.parametrize("decimal_comma", [False, True])
def test_a_column_is_read_as_the_checker_reads_its_cells(decimal_comma):
    digits = ["7", "0,125", "1,234", "1.234", "1,234.5", "1.234,5", "12,5", "1,234,567", "1.234.567"]
    shapes = ["{}", "-{}", "({})", "${}", "-${}", "EUR {}", "{}%", "{} €", "{}M", "(${}K)"]
    texts = [shape.format(each) for shape in shapes for each in digits]
    amounts = [read_cell(text, decimal_comma) for text in texts]
    expected = [each and each.signed * (each.scale or 1) for each in amounts]
    assert series.numbers(pl.Series(texts), decimal_comma=decimal_comma).to_list() == expected
