"""What words mean to a finance reader. The other modules hold rules; this one and `domain.measures` hold the words."""

SCALE_WORDS = {"thousand": 1e3, "lakh": 1e5, "million": 1e6, "crore": 1e7, "billion": 1e9, "trillion": 1e12}
SCALE_LETTERS = {
    **dict.fromkeys(("k", "tsd"), 1e3),
    **dict.fromkeys(("m", "mm", "mn", "mln", "mil", "mio"), 1e6),
    **dict.fromkeys(("b", "bn", "bln", "mrd"), 1e9),
    **dict.fromkeys(("t", "tn", "trn"), 1e12),
}
NUMBER_WORDS = {
    word: number
    for number, word in enumerate("one two three four five six seven eight nine ten eleven twelve".split(), 1)
}
MONTHS = "january february march april may june july august september october november december".split()
ORDINALS = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4}

# The currencies that each sign, word or code may stand for.
CURRENCY_SIGNS = {
    "US$": "USD",
    "C$": "CAD",
    "CA$": "CAD",
    "A$": "AUD",
    "AU$": "AUD",
    "NZ$": "NZD",
    "HK$": "HKD",
    "S$": "SGD",
    "NT$": "TWD",
    "R$": "BRL",
    "$": "USD CAD AUD NZD HKD SGD TWD MXN",
    "€": "EUR",
    "£": "GBP",
    "¥": "JPY CNY",
    "₹": "INR",
    "₩": "KRW",
}
CURRENCY_WORDS = {
    "dollar": CURRENCY_SIGNS["$"],
    "euro": "EUR",
    "pound": "GBP",
    "yen": "JPY",
    "yuan": "CNY",
    "rmb": "CNY",
    "franc": "CHF",
    "rupee": "INR",
}
CURRENCY_CODES = "USD EUR GBP JPY CNY CHF CAD AUD NZD HKD SGD TWD INR KRW SEK NOK DKK BRL MXN ZAR PLN".split()

# A bare number after one of these is part of a name.
NUMBERED = """note item page section topic level tier series class phase form rule part step table figure exhibit
    schedule chapter article version no number top bottom rank ranked ranks asc asu ifrs ias covid row column""".split()
# A number such as 2000 before one of these is a count, and no year.
COUNTED = (
    "employees people shares units stores customers jobs workers contracts subscribers users analysts estimates".split()
)

STOP_WORDS = """a an the of in on at to for from by with as and or but nor is are was were be been being am has have had
    having do does did it its they their them this that these those there here which who whose what how when where
    while than then so such s we our you your i my me he she his her will would can could may might shall should not
    no into onto out up down about between among during through within across per also both each any all if because
    therefore thus hence however though although yet still just only very much more most less least some same own
    versus vs compared compare against respectively approximately roughly around nearly almost over under above below
    since until too fairly quite somewhat inc corp corporation ltd plc llc co ag sa nv use used using provided""".split()

# Words whose stem would be another word's.
UNSTEMMED = frozenset(
    "weighted annualized annualised netted invested returned bookings marketing rating ratings stated accounts closure".split()
)

# Words of an answer that say nothing of which figure is meant. A label may still hold them.
NEUTRAL_WORDS = """amount value figure number level result reading print metric data information line statement filing
    report company firm business group name segment division unit fund etf position holding stock share portfolio
    year quarter month week day session period date time annual quarterly monthly daily fiscal end ended ending today
    latest last recent prior previous next earlier later ago current currently now first final new
    come came stand stood reach hit book post record generate make made bring brought deliver show see saw give gave
    hold held carry run ran sit sat get got go went take took keep kept leave left put remain stay total totaled
    totalled land clock register log represent account follow start begin began pay paid spend spent trade add
    calculate calculation compute round decimal place answer base according find found equal express note
    change rose risen rise fell fallen fall grew grown grow climb jump surge drop slip ease improve move pick slow
    expand narrow widen shrank shrink dip edge gain high higher low lower large larger largest big biggest small
    smallest best worst strong weak modest solid heavy healthy sharp slight well far again already even overall
    together combined sum average mean median difference ratio percentage percent proportion rate point one two three
    four five six seven eight nine ten yes sure meanwhile like another other full whole entire worth size actual
    thisyear lowest highest strongest weakest cheap cheaper cheapest richest before after robust impressive
    respectable decent steady stable flat unchanged positive negative good great poor soft thin lean hefty massive huge
    tiny mere rich better worse lead leader top bottom peak monday tuesday wednesday thursday friday half trailing
    cumulative aggregate respective corresponding comparable overall implied lost recover lift raise cut rally sell
    alone beaten faster slower growth contribute swung winners losers ahead behind invested returned netted twice double triple figure range off back sector stretch span peer percentof sequential stated accounts intraday management investors results headline consolidated unadjusted dollar usd million billion thousand plus minus times""".split()

# Label words that a reader leaves out without meaning something else.
MINOR_WORDS = """total net actual amount value number ratio rate expense consolidated common shareholders reported
    last latest paid headline company balance end ended ending year period fiscal weighted term
    merchandise activities percentage percent pct growth share stock nonfarm""".split()

# Spellings that are not measures' names.
SPELLINGS: dict[str, tuple[str, ...]] = {
    "change growth": ("growth",),
    "change": (
        "increase decrease",
        "decrease increase",
        "increase or decrease",
        "increase",
        "decrease",
        "decline",
        "chg",
        "variance",
        "delta",
        "δ",
    ),
    "average": ("avg", "mean"),
    "pershare": ("per share", "a share", "per common share", "per ordinary share"),
    "pershare diluted": ("per diluted share",),
    "pershare basic": ("per basic share",),
    "yoy": ("year over year", "year on year", "y/y"),
    "qoq": ("quarter over quarter", "quarter on quarter", "q/q"),
    "mom": ("month over month", "month on month", "m/m"),
    "ytd": ("year to date", "so far this year", "since the start of the year"),
    "1year": ("12month", "past year"),
    "percentof": ("percent of", "percentage of", "pct of"),
    "below": ("short of",),
    "range": ("traded between",),
    "earlier": ("3month earlier", "3month ago"),
    "annualized": ("annualised", "run rate"),
    "thisyear": ("this year", "so far"),
    "30year": ("long bond",),
    "uk": ("united kingdom", "british", "britain"),
    "maximum": ("max",),
    "minimum": ("min",),
    "quantity": ("qty",),
    "usa": ("U.S.", "united states"),
    "technology": ("tech",),
    "health care": ("healthcare",),
    "total": ("subtotal",),
    "japan": ("japanese",),
    "germany": ("german",),
    "france": ("french",),
    "china": ("chinese",),
    "europe": ("european",),
}

# A word of a claim, and the label words that it points to when no label holds the word itself.
IMPLIED = {
    "price": "close nav",
    "close": "price",
    "finished": "close",
    "ended": "close",
    "settled": "close",
    "trade": "price close",
    "stock": "price close",
    "shares": "volume quantity price close",
    "own": "shares quantity",
    "worth": "market value cap",
    "valued": "market value cap",
    "valuation": "market cap",
    "value": "market cap",
    "paid": "cost",
    "count": "outstanding",
    "employees": "employs people",
    "netted": "net income",
    "returned": "return",
    "range": "high low close",
    "basis": "cost",
    "entry": "cost",
    "change": "return pnl",
    "thisyear": "ytd",
    "headline": "cpi",
    "cheap": "expense pe",
    "cheaper": "expense pe",
    "cheapest": "expense pe",
    "expensive": "expense pe",
    "days": "count",
    "sessions": "count",
    "quoted": "price",
    "fetched": "price close",
    "turnover": "revenue volume",
    "stake": "weight shares",
    "generated": "revenue",
    "brought": "revenue",
    "volatile": "beta",
    "employers": "payrolls",
    "employment": "payrolls",
    "touched": "high low",
    "dividend": "yield",
    "interest": "rate",
    "earned": "net income",
    "loss": "net income pnl",
    "lost": "net income pnl",
    "gain": "pnl return",
    "income": "pnl loss",
    "performance": "return",
    "performer": "return",
    "yield": "rate",
    "rate": "yield",
    "fee": "expense",
    "charges": "expense",
    "cost": "expense",
    "spending": "expense",
    "bought": "cost",
    "assets": "aum",
    "manages": "aum",
    "inflation": "cpi",
    "jobs": "payrolls change",
    "hiring": "payrolls change",
    "people": "employees",
    "employs": "employees",
    "multiple": "pe",
    "peak": "high",
    "highest": "high",
    "lowest": "low",
    "bottomed": "low",
    "payout": "dividend",
    "guidance": "estimate",
    "street": "estimate",
    "exposure": "weight",
    "weight": "market value",
    "worldwide": "total",
}

# Measures that add up over time, so that a year's figure is the sum of its quarters'.
_MONEY_FLOWS = "revenue cogs income loss ebitda expense flow capex dividend buybacks research depreciation".split()
FLOWS = [*_MONEY_FLOWS, "volume", "payrolls"]
# Measures that are the size of a business, which no one gives per share unless saying so.
SIZES = [
    *_MONEY_FLOWS,
    "volume",
    *"assets liabilities equity debt cash goodwill inventory receivables payables cap aum".split(),
]
# Two labels that differ in one of these words name different things.
MEASURES = [
    *SIZES,
    *"""margin tax interest price close open yield return pe pb ev beta nav pnl weight employees cpi gdp unemployment
    payrolls backlog bookings orders subscribers users customers amortization investments cost surprise""".split(),
]
# Measures that are as often plain verbs: "it closed the year with", "it opened a plant".
VERBS = "close open".split()
# Measures whose sign is the point. Any other, such as an expense, is spoken of by its size.
SIGNED = "income loss ebitda flow pnl return change margin equity yoy qoq mom ytd surprise rate yield".split()
OUTFLOWS = (
    "expense cost cogs capex dividend buybacks purchases payments depreciation amortization tax noncontrolling".split()
)
# Measures that the scale line of a table does not apply to.
UNSCALED = "pershare price margin ratio rate yield employees pe beta".split()
RATES = "margin rate yield return weight change yoy qoq mom ytd ratio percent percentage pct cpi surprise".split()
# Rates that can be added up over holdings or segments.
ADDITIVE = "weight percentof percent percentage pct change".split()
COUNTS = "volume quantity employees analysts count payrolls beta pe pb".split()
CHANGES = "change return yoy qoq mom ytd pnl surprise gain".split()
GAPS = "spread difference gap".split()
# Measures that improve by falling.
BURDENS = [*OUTFLOWS, *"loss debt unemployment cpi liabilities".split()]
# A figure with one of these words is not the figure without it.
QUALIFIERS = "adjusted estimate margin free core organic pretax noncontrolling deferred forward".split()
# So is one with one of these, though a label's may go without saying.
RESTATINGS = "annualized incremental".split()
# Words that exclude one another.
OPPOSITES = (
    "gross operating net ebitda pretax",
    "operating investing financing free",
    "basic diluted",
    "short long",
    "current noncurrent",
    "assets liabilities",
    "yoy qoq mom ytd",
    "actual estimate",
    "domestic international",
)
WHOLES = "total portfolio whole all overall company group".split()
# The column that is meant when none is named, as in "the stock fell 5%".
DEFAULT_LABELS = ("total", "close", "market value", "price")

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
    "total debt": ("short term debt + long term debt",),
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
    "dividend yield": ("dividend per share / price",),
    "yield": ("dividend per share / price",),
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

# Companies whose ticker does not resemble their name.
TICKERS = {
    "alphabet": "GOOG GOOGL",
    "altria": "MO",
    "coca": "KO",
    "coke": "KO",
    "exxon": "XOM",
    "exxonmobil": "XOM",
    "facebook": "META",
    "salesforce": "CRM",
    "southwest": "LUV",
}

# Patterns over the lower-case words around a figure.
RISES = (
    r"r[io]sen?|rises|rising|gr[eo]wn?|grows|growing|increas\w+|climb\w*|jump\w*|surg\w+|soar\w*|gain\w*|up|higher"
    r"|expan\w+|widen\w*|improv\w+|advanc\w+|rall\w+|rebound\w*|accelerat\w+|added|adding|beats?|beat(?:ing|en)|exceed\w*"
    r"|topp\w+|outperform\w*|out-?(?:yield|earn|grew|grow|sell|sold)\w*|above|ahead|more|larger|greater|premium|uptick|steepen\w*"
    r"|lift\w*|rais\w+|boost\w*|recover\w*|bounc\w+|leap\w*|spik\w+|swell\w*|strengthen\w*|wider|better|faster|outpac\w+"
)
FALLS = (
    r"fell|fall\w*|declin\w+|decreas\w+|drop\w*|down|lower|shr[aiu]nk\w*|contract(?:ed|ing|ion)|narrow\w+|slip\w*|slid\w*"
    r"|eas(?:ed|ing)|dip(?:s|ped|ping)?|plung\w+|tumbl\w+|s[au]nk|slump\w*|lost|losing|shed|compress\w+|slow(?:ed|ing)"
    r"|cool(?:ed|ing)|reduc\w+|miss\w*|trail(?:s|ed)|lag\w*|underperform\w*|below|behind|less|fewer|smaller|discount"
    r"|short of|retreat\w*|flatten\w*|cut|trimm\w+|lowered|weaken\w*|soften\w*|erod\w+|slash\w*|narrower|worse|short(?![ -])|slower|cheaper|shy of"
    r"|sold off|sell-?off|pull(?:ed )?back|gave (?:up|back)|moderat\w+|deteriorat\w+|decelerat\w+|off(?= $)"
)
# A cost improves by falling, and a bond rallies as its yield falls.
EITHER_WAY = ("improv", "rall", "recover", "better", "worse", "deteriorat", "weaken", "strengthen")
CHANGE_NOUNS = r"changes?|growth|increase|decrease|decline|variance|drop|rise|reduction|improvement|chg|δ|move"
GAP_NOUNS = r"difference|spread|gap|differential"
SURPRISES = r"beats?|beat(?:ing|en)|miss\w*|surprise|topp\w+"
NEGATIVES = r"loss(?:es)?|lost|deficit|outflows?|negative|burn\w*|used (?:in|for|by|a|¤)|use of|shortfall"
POSITIVES = r"profit|gains?|surplus|inflows?|positive|earned"
TOTALS = r"total(?:l?ed|l?ing|s)?|aggregate|plus"
SUMS = r"combined|together|sum|add(?:s|ed)? up|cumulative\w*|collectively|between them"
AVERAGES = r"averag\w+|mean|avg"
HIGHESTS = r"highest|largest|biggest|maximum|max|peak\w*|best|strongest|greatest|busiest|heaviest|fastest|(?:a|record|the|its|\w+'s) high(?![ -](?:yield|dividend|growth|income|grade))"
LOWESTS = r"lowest|smallest|minimum|min|trough\w*|bottom(?:ed|ing)|worst|weakest|quietest|lightest|slowest|cheapest|(?:a|record|the|its|\w+'s) low(?![ -](?:vol|cost|beta|fee))"
WINNERS = r"winn(?:ers|ing)|gainers|profitable|in the green"
LOSERS = r"los(?:ers|ing)|decliners|under ?water|in the red"
HEDGES = r"about|around|roughly|approximately|approx\.?|nearly|almost|some|close to|circa|~|≈"
FLOORS = r"more than|over|above|at least|greater than|in excess of|exceed(?:s|ed|ing)?|upwards of|north of|>"
CEILINGS = r"less than|under|below|at most|fewer than|shy of|<"
SUPPOSITIONS = r"assum\w+|suppos\w+|if|would|hypothetical\w*|scenario|were to|project\w*|impl(?:y|ies|ied)|what if"
PERIODIC = r"annuali[sz]\w+|run[ -]rate|days|d[spi]o|(?:per|an?|each) (?:day|week|month|quarter|year)|daily|monthly"
# What follows a company's name in the title of its figures.
OWNED = r"(?:['’]s|inc|corp|ltd|plc|income|balance|cash|financials?|results|revenue|annual|quarterly|10-[kq])"
COMPANY_VERBS = r"reported|booked|posted|generated|earned|had|has|trades|delivered|recorded|made|paid|spent|holds"
CAUSES = (
    r"due to|driven by|thanks to|because|reflecting|helped by|led by|lifted by|owing to|despite|amid|as a result"
    r"|on (?:higher|lower|strong\w*|weak\w*)"
)
STATEMENTS = (
    r"(?:consolidated )?(?:(?:income|cash flows?|p&l|financial) statements?|balance sheets?"
    r"|statements? of (?:cash flows?|income|operations|earnings|financial position))"
)
# Column names of a table of records, by what their cells hold.
TICKER_COLUMNS = r"symbol|ticker"
NAME_COLUMNS = r"name|company|issuer|security|holding|fund"
CURRENCY_COLUMNS = r"currency|ccy"
UNIT_COLUMNS = r"units?|scale"
PERIOD_COLUMNS = r"year|fy|quarter|qtr|month|period|date|jahr"
# Dates on which something was published, as against the period that it covers.
PUBLICATION_COLUMNS = r"report|fil|accept|publish|announc|updat|pay|record|declar"
