"""How one measure is made from others."""

# Measures that are defined by others. `/` divides; a measure may have several definitions in common use.
DEFINITIONS: dict[str, tuple[str, ...]] = {
    "gross margin": ("gross income / revenue",),
    "operating margin": ("operating income / revenue",),
    "net margin": ("net income / revenue",),
    "profit margin": ("net income / revenue",),
    "pretax margin": ("pretax income / revenue",),
    "ebitda margin": ("ebitda / revenue",),
    "free cash flow margin": ("free cash flow / revenue",),
    "operating cash flow margin": ("operating cash flow / revenue",),
    "gross income": ("revenue - cogs",),
    "ebitda": ("operating income + depreciation and amortization",),
    "free cash flow": ("operating cash flow - capex",),
    "total debt": ("short term debt + long term debt", "current debt + long term debt"),
    "net debt": ("total debt - cash",),
    "net cash": ("cash - total debt",),
    "working capital": ("total current assets - total current liabilities",),
    "current ratio": ("total current assets / total current liabilities",),
    "debt to equity": ("total debt / total equity",),
    "return on equity": ("net income / total equity",),
    "return on assets": ("net income / total assets",),
    "effective tax rate": ("tax expense / pretax income",),
    "payout ratio": ("dividends / net income", "dividend per share / eps"),
    "range": ("high - low",),
    "dividend yield": ("dividend per share / price", "dividend per share / close"),
    "yield": ("dividend per share / price", "dividend per share / close"),
    "shareholder distributions": ("dividends + buybacks",),
    "operating expenses": ("gross income - operating income",),
    "cash conversion": ("free cash flow / net income",),
    "capital intensity": ("capex / revenue",),
    "interest coverage": ("operating income / interest expense",),
    "asset turnover": ("revenue / total assets",),
    "revenue per employee": ("revenue / employees",),
    "price to sales": ("market cap / revenue",),
    "real yield": ("yield - cpi",),
    "cash ratio": ("cash / total current liabilities",),
}

# Those that analysts define in more ways than one, so that another value contradicts nothing.
CONVENTIONS = (
    "return on equity",
    "return on assets",
    "asset turnover",
    "net debt",
    "net cash",
    "debt to equity",
    "ebitda",
    "total debt",
    "operating expenses",
)

# What a move is measured against where no period is: the words that call for it, and the two measures.
BASELINES = (
    ("upside downside", "target", "price"),
    ("price cost pnl gain loss return", "price", "average cost"),
    ("price cost pnl gain loss return", "close", "average cost"),
)

# What other derived measures are made from, for a formula to draw on. `domain.statements` has more.
INPUTS = {
    "margin": "revenue",
    "eps": "net income shares",
    "pershare": "shares",
    "pe": "price close eps net income market cap",
    "market cap": "price close shares",
    "yield": "price close dividend market cap",
    "ev": "market cap debt cash",
    "return": "price close cost pnl",
    "gain": "price close cost pnl shares value",
    "loss": "price close cost pnl shares value",
    "worth": "price shares value",
    "weight": "market value",
    "surprise": "actual estimate",
    "cost basis": "shares",
    "quick ratio": "short term investments current assets inventory",
    "liquidity": "cash investments",
    "debt": "short long term",
    "stock": "close price",
}
