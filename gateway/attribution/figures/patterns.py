"""Patterns for the lower-case words around a figure, and for the names of columns."""

RISES = (
    r"r[io]sen?|rises|rising|gr[eo]wn?|grows|growing|increas\w+|climb\w*|jump\w*|surg\w+|soar\w*|gain\w*|up|higher"
    r"|expan\w+|widen\w*|improv\w+|advanc\w+|rall\w+|rebound\w*|accelerat\w+|added|adding|beats?|beat(?:ing|en)"
    r"|exceed\w*|topp\w+|outperform\w*|out-?(?:yield|earn|grew|grow|sell|sold)\w*|above|ahead|more|larger|greater"
    r"|upside|premium|uptick|steepen\w*|lift\w*|rais\w+|boost\w*|recover(?:s|ed|ing)?|cleared|surpass\w*|bounc\w+"
    r"|leap\w*|spik\w+|swell\w*|strengthen\w*|lead(?:s|ing)?(?=(?: \w+)? by)|led(?= \w+ by)|wider|longer|better"
    r"|faster|outpac\w+"
)
FALLS = (
    r"fell|fall\w*|declin\w+|decreas\w+|drop\w*|down|lower|shr[aiu]nk\w*|contract(?:ed|ing|ion)|narrow\w+|tighten\w*"
    r"|slip\w*|slid\w*|eas(?:ed|ing)|dip(?:s|ped|ping)?|plung\w+|tumbl\w+|s[au]nk|slump\w*|lost|losing|shed"
    r"|compress\w+|slow(?:ed|ing)|cool(?:ed|ing)|reduc\w+|miss\w*|trail(?:s|ed)|lag\w*|underperform\w*|below|behind"
    r"|less|fewer|smaller|downside|discount|short of|retreat\w*|flatten\w*|cut|trimm\w+|lowered|weaken\w*|soften\w*"
    r"|erod\w+|slash\w*|narrower|shorter|worse|short(?![ -])|slower|cheaper|shy of"
    r"|sold off|sell-?off|pull(?:ed )?back|gave (?:up|back)|moderat\w+|deteriorat\w+|decelerat\w+|off(?= $)"
)
# A cost improves by falling, and a bond rallies as its yield falls.
EITHER_WAY = ("improv", "rall", "recover", "better", "worse", "deteriorat", "weaken", "strengthen")
CHANGE_NOUNS = (
    r"changes?(?! hands)|growth|increase|decrease|decline|variance|drop|rise|reduction|improvement|chg|δ|move"
)
GAP_NOUNS = r"difference|spread|gap|advantage|pickup|differential|span(?= of)"
SURPRISES = r"beats?|beat(?:ing|en)|miss\w*|surprise|shortfall|topp\w+"
NEGATIVES = r"loss(?:es)?|lost|deficit|outflows?|negative|burn\w*|used (?:in|for|by|a|¤)|use of|shortfall"
POSITIVES = r"profit|gains?|surplus|inflows?|positive|earned"
TOTALS = r"total(?:l?ed|l?ing|s)?|aggregate|plus"
SUMS = r"combined|together|sum|add(?:s|ed)? up|cumulative\w*|collectively|between them|in all(?!\W+\w)|altogether"
AVERAGES = r"averag\w+|(?<!ould )(?<!will )(?<!to )mean|avg"
HIGHESTS = (
    r"highest|largest|biggest|maximum|max|peak\w*|best|strongest|greatest|busiest|heaviest|fastest|"
    r"(?:a|record|the|its|\w+'s) high(?![ -](?:yield|dividend|growth|income|grade))"
)
LOWESTS = (
    r"lowest|smallest|minimum|min|trough\w*|bottom(?:ed|ing)|worst|weakest|quietest|lightest|slowest|cheapest|"
    r"(?:a|record|the|its|\w+'s) low(?![ -](?:vol|cost|beta|fee))"
)
WINNERS = r"winn(?:ers|ing)|gainers|profitable|in the green"
LOSERS = r"los(?:ers|ing)|decliners|under ?water|in the red"
DENIAL = r"(?:\bnot|n['’]t|\bnever|\bno longer) (?!only|just|least|yet|more|less|exceed|to |\w*ing\b)(?:\w+ ){0,2}"
HEDGES = r"about|around|roughly|approximately|approx\.?|nearly|almost|some|close to|circa|~|≈"
FLOORS = r"more than|over|above|at least|greater than|in excess of|exceed(?:s|ed|ing)?|upwards of|north of|>"
CEILINGS = r"less than|under|below|at most|fewer than|shy of|<"
SUPPOSITIONS = r"assum\w+|suppos\w+|if|would|hypothetical\w*|scenario|were to|project\w*|impl(?:y|ies|ied)|what if"
PERIODIC = r"annuali[sz]\w+|run[ -]rate|days|d[spi]o|(?:per|an?|each) (?:day|week|month|quarter|year)|daily|monthly"
# What follows a company's name in the title of its figures.
OWNED = r"(?:['’]s|inc|corp|ltd|plc|income|balance|cash|financials?|results|revenue|annual|quarterly|10-[kq])"
COMPANY_VERBS = (
    r"reported|booked|posted|generated|earned|had|has|trades|delivered|recorded|made|paid|spent|holds|sold|shipped"
    r"|produced|grew its|employs"
)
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
# Numbers and dates that tell one contract from another.
TERM_COLUMNS = r"strike|matur|expir"
# Dates on which something was published, as against the period that it covers.
PUBLICATION_COLUMNS = r"report|fil|accept|publish|announc|updat|pay|record|declar"
