"""Run by an interpreter that has openbb-mcp-server and openbb-nasdaq: that server, with Nasdaq's reply made up."""

from openbb_mcp_server.main import main
from openbb_nasdaq.utils import financials

STATEMENT = {
    "headers": {"value1": "Period Ending:", "value2": "12/31/2025", "value3": "12/31/2024"},
    "rows": [
        {"value1": "Total Revenue", "value2": "$1,642,300,000", "value3": "$1,487,900,000"},
        {"value1": "Gross Profit", "value2": "$688,100,000", "value3": "$601,400,000"},
    ],
}


async def get_financials(symbol, period):
    return {financials.TABLE_KEYS["income"]: STATEMENT} if symbol == "QLMR" else {}


financials.get_financials = get_financials
main()
