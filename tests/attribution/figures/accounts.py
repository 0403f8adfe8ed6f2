"""Invented companies' figures, in the shapes in which sources bring them."""

from tests.attribution.figures.checking import records, source

INCOME = source(
    [
        ["Norvane Corp income statement (USD in millions, except per share)", "", "", ""],
        ["", "2024", "2023", "2022"],
        ["Revenue", "1,842.6", "1,655.3", "1,710.9"],
        ["Cost of revenue", "1,063.2", "988.7", "1,041.4"],
        ["Gross profit", "779.4", "666.6", "669.5"],
        ["Research and development", "214.8", "197.1", "183.6"],
        ["Selling, general and administrative", "301.5", "322.9", "531.2"],
        ["Operating income", "263.1", "146.6", "(45.3)"],
        ["Interest expense", "27.4", "31.8", "24.9"],
        ["Net income", "187.9", "92.4", "(61.7)"],
        ["Diluted earnings per share", "2.47", "1.19", "(0.83)"],
        ["Capital expenditures", "133.7", "151.2", "118.4"],
        ["Free cash flow", "171.3", "58.6", "(12.8)"],
    ],
    "income",
)
QUARTERS = source(
    records(
        "period revenue_musd net_income_musd gross_margin eps employees",
        ("2024-Q1", 341.7, 28.3, 0.391, 0.37, 5120),
        ("2024-Q2", 356.9, 31.6, 0.402, 0.41, 5247),
        ("2024-Q3", 371.4, -8.7, 0.386, -0.11, 5391),
        ("2024-Q4", 402.8, 44.9, 0.417, 0.58, 5466),
        ("2025-Q1", 388.2, 39.4, 0.409, 0.52, 5583),
        ("2025-Q2", 412.5, 47.2, 0.423, 0.63, 5714),
    ),
    "Quarterly results",
    symbol="NRVN",
)
PEERS = source(
    records(
        "symbol name sector revenue net_income market_cap pe_ratio dividend_yield",
        ("TSLV", "Tessilva Inc.", "Technology", 412_537_000, 61_240_000, 8_730_000_000, 24.6, 0.0125),
        ("ODRN", "Oderan plc", "Energy", 958_114_000, -37_820_000, 3_260_000_000, 11.3, 0.0462),
        ("QLMR", "Quillmere Group", "Technology", 236_902_000, 19_470_000, 1_940_000_000, 31.8, 0.0071),
        ("BRXT", "Braxton Foods", "Consumer", 671_385_000, 48_910_000, 5_410_000_000, 17.2, 0.0288),
        ("HLVD", "Halvard Marine", "Energy", 129_648_000, 7_350_000, 820_000_000, 14.9, 0.0334),
    ),
    "peers",
)
LONG = source(
    records(
        "company year metric value_musd",
        ("Tessilva", 2023, "Revenue", 377.4),
        ("Tessilva", 2024, "Revenue", 412.5),
        ("Tessilva", 2023, "Net income", 52.8),
        ("Tessilva", 2024, "Net income", 61.2),
        ("Oderan", 2023, "Revenue", 1013.6),
        ("Oderan", 2024, "Revenue", 958.1),
        ("Oderan", 2023, "Net income", 24.3),
        ("Oderan", 2024, "Net income", -37.8),
    ),
    "fundamentals",
)
SEGMENTS = source(
    [
        ["($ in millions)", "2024", "2023"],
        ["Revenue:", "", ""],
        ["Cloud", "812.4", "655.1"],
        ["Devices", "603.9", "641.7"],
        ["Licensing", "426.3", "358.5"],
        ["Total revenue", "1,842.6", "1,655.3"],
        ["Operating income:", "", ""],
        ["Cloud", "148.2", "71.9"],
        ["Devices", "(19.6)", "12.4"],
        ["Licensing", "134.5", "62.3"],
        ["Total operating income", "263.1", "146.6"],
    ],
    "segments",
)
RELEASE = source(
    """# Norvane reports results for 2024

Revenue rose 11.3% to $1,842.6 million in 2024, from $1,655.3 million in 2023. Net income was $187.9 million in 2024,
compared with $92.4 million in 2023. Operating margin was 14.3% in 2024, up 540 basis points.

Cloud revenue was $812.4 million and Devices revenue was $603.9 million. Inventory fell 7.2% to $96.4 million.
Norvane expects revenue of $1.95 billion to $2.05 billion in 2025. Its rival Oderan had a backlog of $958 million.
Net debt was 1.8x EBITDA. Norvane employed 5,466 people at the end of 2024.
Capital expenditures were $133.7 million and $151.2 million in 2024 and 2023, respectively.
Adjusted EBITDA was $341.8 million in 2024. The board approved a buyback of up to $250 million.
""",
    "release",
)
ECONOMY = source(
    records(
        "country year inflation_pct core_inflation_pct unemployment_pct gdp_growth_pct",
        ("North Avalia", 2023, 5.9, 4.7, 6.4, -0.3),
        ("North Avalia", 2024, 3.2, 3.6, 6.8, 1.4),
        ("South Avalia", 2023, 8.1, 7.3, 9.5, 2.6),
        ("South Avalia", 2024, 6.6, 5.2, 8.7, 3.9),
    )
)
CALL = source(
    """Tessilva's revenue was $412.5 million in 2024, while Oderan's was $958.1 million.
Tessilva had forecast a margin of 18% for 2024, but achieved only 14.8%.
The fine was not $40 million, as some papers reported, but $4.5 million.
If the merger closes, savings could reach $65 million a year.
Tessilva cut its dividend from $0.48 to $0.36 per share.
Of its 3,120 employees, 840 work in Porto.
Oderan paid $215 million for Kestrel Labs, which had revenue of $38 million.
Excluding a one-time gain of $12.6 million, Tessilva's net income was $48.6 million.
Churn was less than 3%. Bookings grew more than 20%.
""",
    "call",
)
