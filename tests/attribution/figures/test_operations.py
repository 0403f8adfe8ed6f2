import pytest

from tests.attribution.figures.accounts import INCOME, LONG, PEERS, QUARTERS, SEGMENTS
from tests.attribution.figures.checking import assert_twins, claim, quotes, records, source


@pytest.mark.parametrize(
    "twins",
    [
        "Revenue grew <11.3%|10.2%|7.7%|11.4%|111.3%> in 2024.",
        "Revenue rose by <$187.3|$131.7|$187.9> million in 2024.",
        "Revenue grew <7.7%|11.3%> from 2022 to 2024.",
        "Revenue grew 11.3% in <2024|2023|2022|2025>.",
        "<Revenue|Net income|Zephyrix's revenue> grew 11.3% in 2024.",
        "Revenue growth was <-3.2%|3.2%> in 2023.",
        "Revenue grew at a CAGR of <3.8%|7.7%|2.5%> from 2022 to 2024.",
        "Net income improved by <$154.1|$30.7> million from 2022 to 2023.",
        "?Net income in 2024 was <2.03|3.05> times that of 2023.",
        "<Gross|Operating|Net|EBITDA> margin was 42.3% in 2024.",
        "Operating margin was <14.3%|8.9%|33.8%> in 2024.",
        "Net margin was <-3.6%|3.6%> in 2022.",
        "<R&D|SG&A> was 11.7% of revenue in 2024.",
        "R&D was 11.7% of <revenue|gross profit|total assets> in 2024.",
        "Gross margin widened by <2.0 points|5.0 points|2.0 basis points> in 2024.",
        "Revenue totalled <$5,208.8|$3,497.9> million from 2022 to 2024.",
        "Net income totalled <$218.6|$342.0> million from 2022 to 2024.",
        "Revenue averaged <$1,736.3|$1,749.0|$1,710.9> million from 2022 to 2024.",
        "Average revenue for 2022 and 2024 was <$1,776.8|$1,736.3> million.",
        "Revenue averaged $1,736.3 million from <2022|2020> to 2024.",
        "R&D and SG&A together were <$516.3|$520.0|$301.5> million in 2024.",
        "R&D exceeded capex by <$81.1|$45.9> million in 2024.",
    ],
)
def test_the_operation_that_the_words_name_is_recomputed(twins):
    assert_twins(twins, INCOME, verdict="computed")


@pytest.mark.parametrize(
    "twins",
    [
        "Revenue grew <15.6%|6.3%> year over year in Q2 2025.",
        "Revenue grew <6.3%|15.6%> quarter over quarter in Q2 2025.",
        "Revenue grew <6.3%|15.6%> sequentially in Q2 2025.",
        "Q2 2025 revenue was up 15.6% <YoY|QoQ>.",
        "Revenue for 2024 totalled <$1,472.8|$2,273.5|$402.8> million.",
        "Revenue was $800.7 million in <the first half of 2025|the first half of 2024|full-year 2025>.",
        "Trailing twelve-month revenue was <$1,574.9|$1,472.8> million in Q2 2025.",
        "Quarterly revenue averaged <$368.2|$378.9> million in 2024.",
        "Revenue over the last <three|four> quarters totalled $1,203.5 million.",
        "Median quarterly revenue was <$379.8|$378.9> million.",
        "Revenue peaked at <$412.5|$402.8> million.",
        "The highest quarterly revenue of 2024 was <$402.8|$412.5|$371.4> million.",
        "?Gross margin ranged from <38.6%|39.1%> to 42.3%.",
        "NRVN had <5,466|21,224> employees in <Q4 2024|2024>.",
    ],
)
def test_an_operation_over_quarters(twins):
    assert_twins(twins, QUARTERS)


@pytest.mark.parametrize(
    "twins",
    [
        "Total revenue of the five companies was <$2.41|$2.28> billion.",
        "The <average|median> P/E ratio is 20.0.",
        "The <median|average> P/E ratio is 17.2.",
        "Tessilva and <Quillmere|Oderan|Zephyrix> had combined revenue of $649.4 million.",
        "<Technology|Energy> companies had total revenue of $649.4 million.",
        "The average P/E ratio in <Energy|Technology|Healthcare> is 13.1.",
        "Oderan's revenue was $545.6 million <higher|lower> than Tessilva's.",
        "<Oderan's|Tessilva's> revenue exceeded <Tessilva's|Oderan's> by $545.6 million.",
        "Oderan's revenue was <132%|57%> higher than Tessilva's.",
        "?Oderan's revenue was <2.3|0.43> times Tessilva's.",
        "<Tessilva|Braxton>'s net margin was 14.8%.",
        "?Excluding Oderan, total revenue was <$1.45|$2.41> billion.",
        "Tessilva and Quillmere had combined revenue of <$649.4|$412.5> million.",
        "<Oderan|Braxton> accounts for 39.8% of total revenue.",
    ],
)
def test_an_operation_across_companies(twins):
    assert_twins(twins, PEERS)


@pytest.mark.parametrize(
    "twins",
    [
        "<Cloud|Devices> made up 44.1% of total revenue in 2024.",
        "Cloud made up <56.3%|44.1%> of total operating income in 2024.",
        "Cloud's operating margin was <18.2%|8.0%|14.3%> in 2024.",
        "Cloud revenue grew <24.0%|106.1%|11.3%> in 2024.",
        "Cloud and Devices revenue totalled <$1,416.3|$1,842.6> million in 2024.",
    ],
)
def test_an_operation_keeps_to_one_section(twins):
    assert_twins(twins, SEGMENTS)


@pytest.mark.parametrize(
    "twins",
    [
        "Revenue <rose|fell|declined|dropped|shrank|slipped|contracted|plunged|eased> 11.3% in 2024.",
        "Revenue <fell|rose|grew|climbed|jumped|surged|expanded|gained|improved> 3.2% in 2023.",
        "Revenue was <up|down> 11.3% in 2024.",
        "Revenue saw an 11.3% <increase|decrease|decline> in 2024.",
        "Revenue was 11.3% <higher|lower> in 2024 than in 2023.",
        "Revenue was 11.3% <above|below> its 2023 level in 2024.",
        "Revenue changed by <+11.3%|-11.3%> in 2024.",
        "Revenue <rose|fell> to $1,842.6 million in 2024.",
        "Revenue <fell|rose> from $1,710.9 million in 2022 to $1,655.3 million in 2023.",
        "Revenue was $1,842.6 million in 2024, <up|down> from $1,655.3 million in 2023.",
        "Revenue rose <by|to> $187.3 million in 2024.",
        "Interest expense <fell|rose> by $4.4 million in 2024.",
        "In 2024 revenue <rose|fell> 11.3% while capex <fell|rose> 11.6%.",
        "Gross margin <expanded|narrowed|compressed> to 42.3% in 2024.",
        "Revenue was $1,842.6 million in 2024, <higher|lower> than the $1,655.3 million of 2023.",
        "Revenue <rose|did not rise> 11.3% in 2024.",
        "2024 revenue: $1,842.6M (<▲|▼> 11.3%)",
        "2024 revenue: $1,842.6M (<↑|↓>11.3%)",
    ],
)
def test_the_direction_must_be_right(twins):
    assert_twins(twins, INCOME)


@pytest.mark.parametrize(
    ("answer", "operands", "working"),
    [
        ("Tessilva's revenue grew 9.3% in 2024.", {"412.5", "377.4"}, "412.5 / 377.4 - 1 = 9.3"),
        ("Tessilva's revenue rose by $35.1 million in 2024.", {"412.5", "377.4"}, "412.5 - 377.4 = 35.1"),
        ("Tessilva's net margin was 14.8% in 2024.", {"61.2", "412.5"}, "61.2 / 412.5 = 14.8"),
        ("Tessilva's revenue totalled $789.9M in 2023 and 2024.", {"412.5", "377.4"}, "377.4 + 412.5 = 789.9"),
        ("Oderan's net income fell by $62.1 million in 2024.", {"-37.8", "24.3"}, "-37.8 - 24.3 = -62.1"),
    ],
)
def test_each_operand_is_cited_and_the_working_shown(answer, operands, working):
    judged = claim(answer, LONG)
    assert set(quotes(judged)) == set(quotes(judged, "operand")) == operands
    assert judged.working.replace("$", "").startswith(working), judged.working


def test_a_highest_cites_the_winning_cell_alone():
    assert quotes(claim("The highest P/E ratio is 31.8.", PEERS)) == ["31.8"]


PRICES = source(
    records("date close volume", *((f"2025-03-{day:02}", 100 + day * 7 % 31, 1000 + 10 * day) for day in range(1, 31))),
    "prices",
)


@pytest.mark.parametrize(
    "twins",
    [
        "The average close in March 2025 was <115.5|116.5>.",
        "Total volume in March 2025 was <34,650|34,560>.",
        "The median volume was <1,155|1,150.5>.",
    ],
)
def test_an_aggregate_of_many_cells_names_their_range(twins):
    right = assert_twins(twins, PRICES, verdict="computed")
    assert len(right.evidence) <= 20
    assert "over rows 1 to 30 (30 cells" in right.working


@pytest.mark.parametrize(
    "twins",
    [
        "The close on <March 5, 2025|March 6, 2025|March 5, 2024|April 5, 2025> was 104.",
        "The highest close was <130|129>.",
        "The highest close was 130, on <22|23> March 2025.",
        "The latest close was <124|107>.",
        "The average close in <March|February> 2025 was 115.5.",
        "The average close from March 1 to March 4, 2025 was <117.5|115.5>.",
        "The <close|open> on March 5, 2025 was 104.",
    ],
)
def test_a_daily_series(twins):
    assert_twins(twins, PRICES)
