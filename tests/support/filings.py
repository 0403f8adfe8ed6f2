"""An invented company's filing and facts, in the shapes that the SEC serves."""


def _tag(concept, text, context="year", unit="usd", more='scale="6"', written="num-dot-decimal"):
    attributes = f'name="us-gaap:{concept}" contextRef="{context}" unitRef="{unit}" {more} format="ixt:{written}"'
    return f"<ix:nonFraction {attributes}>{text}</ix:nonFraction>"


_YEAR = """<xbrli:period><xbrli:startDate>2025-01-01</xbrli:startDate>
<xbrli:endDate>2025-12-31</xbrli:endDate></xbrli:period>"""
_PER_SHARE = _tag("EarningsPerShareDiluted", "0.74", unit="share", more='sign="-"')
_LOSS = _tag("NetIncomeLoss", "42.9", more='scale="6" sign="-"')
_TAX = _tag("EffectiveIncomeTaxRateContinuingOperations", "21.5", unit="pure", more='scale="-2"')
_ASSETS = _tag("Assets", "1.4", "end", more='scale="9"')

FILING = f"""<?xml version="1.0"?><html><head><title>wxc-20251231</title></head><body>
<div style="display:none"><ix:header><ix:hidden>{_tag("Goodwill", "77")}</ix:hidden><ix:resources>
<xbrli:context id="year">{_YEAR}</xbrli:context>
<xbrli:context id="part"><xbrli:entity><xbrli:segment><xbrldi:explicitMember dimension="srt:ProductOrServiceAxis">
wxc:DiagnosticsMember</xbrldi:explicitMember></xbrli:segment></xbrli:entity>{_YEAR}</xbrli:context>
<xbrli:context id="end"><xbrli:period><xbrli:instant>2025-12-31</xbrli:instant></xbrli:period></xbrli:context>
<xbrli:unit id="usd"><xbrli:measure>iso4217:USD</xbrli:measure></xbrli:unit>
<xbrli:unit id="pure"><xbrli:measure>xbrli:pure</xbrli:measure></xbrli:unit>
<xbrli:unit id="share"><xbrli:divide><xbrli:unitNumerator><xbrli:measure>iso4217:USD</xbrli:measure>
</xbrli:unitNumerator><xbrli:unitDenominator><xbrli:measure>xbrli:shares</xbrli:measure></xbrli:unitDenominator>
</xbrli:divide></xbrli:unit></ix:resources></ix:header></div>
<p>SECURITIES AND EXCHANGE COMMISSION</p>
<p><ix:nonNumeric name="dei:EntityRegistrantName" contextRef="year">Wexcombe Labs Inc.</ix:nonNumeric></p>
<table><tr><td></td><td colspan="2">This year</td></tr>
<tr><td>Sales</td><td>$</td><td>{_tag("Revenues", "815.3")}</td></tr>
<tr><td>Result</td><td colspan="2">({_LOSS})</td></tr>
<tr><td>For each share</td><td>$</td><td>({_PER_SHARE})</td></tr>
<tr><td>Write-downs</td><td colspan="2">{_tag("GoodwillImpairmentLoss", "—", written="fixed-zero")}</td></tr></table>
<p>The unit sold ${_tag("Revenues", "204", "part")} million,
tax was {_TAX}% and it owned ${_ASSETS} billion.</p></body></html>"""


def company_facts():
    def fact(year, value, filed, *, start=True):
        opening = {"start": f"{year}-01-01"} if start else {}
        return opening | {"end": f"{year}-12-31", "val": value, "fy": filed, "fp": "FY", "form": "10-K"}

    revenues = [fact(2024, 702_900_000, 2024), fact(2024, 702_900_000, 2025), fact(2025, 815_300_000, 2025)]
    concepts = {
        "Revenues": {"label": "Revenues", "description": "What it earned.", "units": {"USD": revenues}},
        "EarningsPerShareDiluted": {"label": None, "units": {"USD/shares": [fact(2025, 2.18, 2025)]}},
        "Assets": {"label": "Assets", "units": {"USD": [fact(2025, 1_377_000_000, 2025, start=False)]}},
    }
    return {"cik": 3, "entityName": "Wexcombe Labs Inc.", "facts": {"us-gaap": concepts}}
