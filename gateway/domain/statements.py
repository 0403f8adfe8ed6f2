"""The primary financial statements: what they are called, and which measures and ratios are read from each.

Every name here also stands for its synonyms in gateway.domain.measures.
"""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class FinancialStatement:
    # As filings head it, and as questions name it.
    titles: tuple[str, ...]
    # Lines that nearly every such statement has, by which it is told from a page that discusses it.
    lines: tuple[str, ...]
    measures: tuple[str, ...]


def _list(names: str) -> tuple[str, ...]:
    return tuple(" ".join(name.split()) for name in names.split(";"))


INCOME = FinancialStatement(
    titles=_list(
        """income statement; statement of income; statement of operations; statement of earnings; p&l; profit and loss;
        profit or loss; statement of consolidated income; statement of consolidated operations;
        statement of consolidated earnings; statement of comprehensive income; consolidated results of operations"""
    ),
    lines=_list(
        """revenue; sales; cost of; gross; administrative; operating; interest; before; tax; per share; basic; diluted;
        net income; net earnings; net loss; profit for the"""
    ),
    measures=_list(
        """revenue; cost of revenue; gross profit; operating expenses; income; operating income; net income; sg&a;
        research and development; interest expense; pretax; income tax; earnings per share"""
    ),
)
BALANCE = FinancialStatement(
    titles=_list("balance sheet; statement of financial position; statement of financial condition"),
    lines=_list(
        """cash and cash equivalents; receivable; inventor; current assets; property; goodwill; total assets; payable;
        current liabilities; total liabilities; retained earnings; common stock; share capital; equity"""
    ),
    measures=_list(
        """cash and cash equivalents; accounts receivable; inventory; current assets; property, plant and equipment;
        goodwill; intangible assets; total assets; accounts payable; current liabilities; debt; total liabilities;
        retained earnings; equity"""
    ),
)
CASH_FLOW = FinancialStatement(
    titles=_list("cash flow statement; statement of cash flow; statement of consolidated cash flow"),
    lines=_list(
        """operating activities; investing activities; financing activities; depreciation; adjustments; proceeds from;
        purchase; dividends; beginning of; end of"""
    ),
    measures=_list(
        """cash flow; operating cash flow; investing activities; financing activities; capital expenditure;
        depreciation; amortization; dividends; share repurchases; stock-based compensation"""
    ),
)
STATEMENTS = (INCOME, BALANCE, CASH_FLOW)

# Ratios and broad subjects, each under all of its names, with the measures that it is worked out from.
RATIOS: dict[tuple[str, ...], tuple[str, ...]] = {
    _list(names): _list(inputs)
    for names, inputs in {
        "gross margin": "revenue; cost of revenue; gross profit",
        "operating margin; ebit": "revenue; operating income",
        "net margin; profit margin; profitability; profitable": "revenue; net income",
        "ebitda": "operating income; depreciation; amortization",
        "tax rate": "income tax; pretax",
        "interest coverage; interest cover; times interest earned": "operating income; interest expense",
        "return on assets": "net income; total assets",
        "return on equity": "net income; equity",
        "return on invested capital; return on capital; roic; roce": "operating income; debt; equity",
        "asset turnover": "revenue; total assets; property, plant and equipment",
        "inventory turnover; inventory turns; days inventory; dio": "cost of revenue; inventory",
        "receivables turnover; days sales outstanding; dso": "revenue; accounts receivable",
        "payables turnover; days payable; dpo": "cost of revenue; accounts payable",
        "cash conversion cycle; ccc": "revenue; cost of revenue; inventory; accounts receivable; accounts payable",
        "working capital; current ratio; liquidity": "current assets; current liabilities",
        "quick ratio; acid test; cash ratio": "cash and cash equivalents; accounts receivable; current liabilities",
        "leverage; gearing; solvency; book value": "debt; equity; total liabilities",
        "free cash flow; cash conversion": "operating cash flow; capital expenditure; net income",
        "payout ratio; retention ratio": "dividends; net income",
        "capital intensity; capital intensive": "capital expenditure; revenue; property, plant and equipment",
        "growth; cagr": "revenue",
        "financials; financial statements; financial performance; financial health; financial results": (
            "revenue; net income; total assets; operating cash flow"
        ),
    }.items()
}

# Subjects of a filing's other sections, in the words of both questions and filings.
SUBJECTS = tuple(
    map(
        _list,
        (
            "legal proceedings; litigation; lawsuit; legal; plaintiff; class action; settlement",
            "acquisition; acquired; business combination; merger; takeover; purchase price",
            "divestiture; disposal; sale of business; discontinued operations; spin-off; separation",
            "guidance; outlook; forecast",
            "segment; division; business unit; line of business; product category; disaggregation",
            "geography; geographic; region; country; international",
            "employees; employed; number of employees; full-time; human capital",
            "customers; clients",
            "restructuring; severance; layoffs",
            "pension; retirement; retiree; postretirement",
            "competition; competitors; rivals",
            "credit facility; credit agreement; revolver; revolving; borrowings",
            "derivative; hedge; swap; notional",
            "impairment; write-down; write-off",
            "auditor; independent registered public accounting firm",
            "chief executive officer; ceo",
            "chief financial officer; cfo",
        ),
    )
)
