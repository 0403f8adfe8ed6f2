"""What words mean to a finance reader. The names of measures are in `domain.measures`."""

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
WEEKDAYS = "monday tuesday wednesday thursday friday mon tue wed thu fri".split()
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

STOP_WORDS = """a an the of in on at to for from by with as and or but nor is are was were be been being am has have
    had having do does did it its they their them this that these those there here which who whose what how when where
    while than then so such s we our you your i my me he she his her will would can could may might shall should not
    no into onto out up down about between among during through within across per also both each any all if because
    therefore thus hence however though although yet still just only very much more most less least some same own
    versus vs compared compare against respectively approximately roughly around nearly almost over under above below
    since until too fairly quite somewhat inc corp corporation ltd plc llc co ag sa nv use used using
    provided""".split()

# Words whose stem would be another word's.
UNSTEMMED = frozenset(
    """weighted annualized annualised netted invested returned bookings marketing rating ratings stated accounts
    closure expensive traded""".split()
)

# Words of an answer that say nothing of which figure is meant. A label may still hold them.
NEUTRAL_WORDS = """amount value figure number level result reading print metric data information line statement filing
    report company firm business group name segment division unit fund etf position holding stock share portfolio year
    quarter month week day session period date time annual quarterly monthly daily fiscal end ended ending today
    latest last recent prior previous next earlier later ago current currently now first final new come came stand
    stood reach hit book post record generate make made bring brought deliver show see saw give gave hold held carry
    run ran sit sat get got go went take took keep kept leave left put remain stay total totaled totalled land clock
    register log represent account follow start begin began pay paid spend spent trade add calculate calculation
    compute round decimal place answer base according find found equal express note change rose risen rise fell fallen
    fall grew grown grow climb jump surge drop slip ease improve move pick slow expand narrow widen shrank shrink dip
    edge gain high higher low lower large larger largest big biggest small smallest best worst strong weak modest
    solid heavy healthy sharp slight well far again already even overall together combined sum average mean median
    difference ratio percentage percent proportion rate point one two three four five six seven eight nine ten yes
    sure meanwhile like another other full whole entire worth size actual thisyear lowest highest strongest weakest
    cheap cheaper cheapest richest before after robust impressive respectable decent steady stable flat unchanged
    positive negative good great poor soft thin lean hefty massive huge tiny mere rich better worse lead leader top
    bottom peak monday tuesday wednesday thursday friday half trailing cumulative aggregate respective corresponding
    comparable implied lost recover lift raise cut rally sell alone beaten faster slower growth contribute swung
    winners losers ahead behind invested returned netted twice double triple range off back sector stretch span peer
    percentof sequential stated accounts intraday management investors results headline consolidated unadjusted dollar
    usd million billion thousand plus minus times
    wall paper priciest divisional red black green expensive traded""".split()

# Label words that a reader leaves out without meaning something else.
MINOR_WORDS = """total net actual amount value number ratio rate expense consolidated common shareholders reported
    last latest paid headline company balance end ended ending year period fiscal weighted term
    merchandise activities percentage percent pct growth share stock nonfarm ttm ltm""".split()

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
    "implied": ("would mean",),
    "pershare": ("per share", "a share", "per common share", "per ordinary share"),
    "pershare diluted": ("per diluted share",),
    "pershare basic": ("per basic share",),
    "yoy": ("year over year", "year on year", "y/y"),
    "qoq": ("quarter over quarter", "quarter on quarter", "q/q"),
    "mom": ("month over month", "month on month", "m/m"),
    "ytd": ("year to date", "so far this year", "since the start of the year"),
    "1month": ("past month",),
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
    "previous": ("prev", "prior"),
    "forward": ("fwd",),
    "analysts": ("num estimates", "number of estimates", "estimate count", "num analysts"),
    "number": ("num",),
    "estimate": ("modeled", "modelled", "penciled in", "pencilled in"),
    "52week high": ("year high", "fifty two week high"),
    "52week low": ("year low", "fifty two week low"),
    "cpi yoy": ("cpi annual",),
    "close": ("close price",),
    "high": ("high price",),
    "low": ("low price",),
    "open": ("open price",),
    "average cost": (
        "average purchase price",
        "avg purchase price",
        "purchase price",
        "entry price",
        "unit cost",
        "average price paid",
        "cost per share",
        "cost basis per share",
    ),
    "shares": ("shares held", "shares owned"),
    "market value": ("position value", "position size"),
    "payrolls change": ("payrolls added", "jobs added", "job gains", "employment change", "change in employment"),
    "unrealized pnl": ("unrealized pl", "paper income"),
    "dividend": ("div",),
    "government": ("govt",),
    "interest": ("int",),
    "operating": ("op", "oper"),
    "usa": ("U.S.", "united states"),
    "technology": ("tech",),
    "health care": ("healthcare",),
    "total": ("subtotal",),
    "japan": ("japanese",),
    "germany": ("german",),
    "france": ("french",),
    "china": ("chinese",),
    "europe": ("european",),
    "netherlands": ("dutch",),
    "switzerland": ("swiss",),
    "italy": ("italian",),
    "spain": ("spanish",),
    "sweden": ("swedish",),
    "canada": ("canadian",),
    "australia": ("australian",),
    "korea": ("korean",),
    "india": ("indian",),
    "brazil": ("brazilian",),
}

# A word of a claim, and the label words that it points to when no label holds the word itself.
IMPLIED = {
    "price": "close nav",
    "close": "price",
    "finished": "close",
    "ended": "close",
    "settled": "close",
    "trade": "price close",
    "traded": "price close volume",
    "stock": "price close",
    "analysts": "estimate",
    "shares": "volume quantity units price close",
    "own": "shares quantity units",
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
    "change": "return pnl gain loss",
    "thisyear": "ytd",
    "headline": "cpi",
    "cheap": "expense pe",
    "cheaper": "expense pe",
    "priciest": "expense pe",
    "cheapest": "expense pe",
    "expensive": "expense pe",
    "days": "count",
    "sessions": "count",
    "quoted": "price",
    "fetched": "price close",
    "turnover": "revenue volume",
    "stake": "weight shares value",
    "generated": "revenue",
    "brought": "revenue",
    "volatile": "beta",
    "employers": "payrolls",
    "employment": "payrolls",
    "touched": "high low",
    "topped": "high",
    "dividend": "yield",
    "interest": "rate",
    "earned": "net income",
    "loss": "net income pnl gain",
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
    "paydown": "repayment",
    "assets": "aum weight",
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
    "leverage": "debt ebitda",
    "spent": "actual",
    "spend": "actual",
    "burned": "free cash flow",
    "offered": "ask",
    "output": "produced production",
    "inflows": "flow",
    "outflows": "flow",
    "spread": "oas",
}

# A word of a claim that goes without saying in a label with one of these words: "R&D expense" is "R&D".
_COSTS = "research selling marketing administrative depreciation amortization cogs compensation"
UNDERSTOOD = {
    "expense": _COSTS,
    "cost": _COSTS,
    "estimate": "analysts",
    "price": "pe pb",
    "return": "ytd 1year 3year 5year",
}

# What a column of this name holds in a list of companies.
AMONG_COMPANIES = {"turnover": "revenue", "dividend": "dividend per share"}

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
COUNTS = "volume quantity units employees analysts count payrolls beta pe pb".split()
CHANGES = "change return yoy qoq mom ytd pnl surprise gain".split()
GAPS = "spread difference gap advantage pickup".split()
# Measures that improve by falling.
BURDENS = [*OUTFLOWS, *"loss debt unemployment cpi liabilities combined efficiency churn".split()]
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
    "reported estimate",
    "domestic international",
    "headline core",
    "actual budget",
    "operating nonoperating",
    "income expense",
)
WHOLES = "total portfolio whole all overall company group".split()
# The column that is meant when none is named, as in "the stock fell 5%".
DEFAULT_LABELS = ("total", "close", "market value", "price", "current price", "settle", "actual")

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
