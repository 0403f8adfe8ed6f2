"""An MCP server and a widget backend over the same invented revenue figures. See docs/tools.md.

/mcp            the MCP server "Financial Data", with the tool get_company_revenue_data
/widgets.json   the backend, whose widget "Company Revenue" names that tool
"""

import argparse

import uvicorn
from mcp.server.fastmcp import FastMCP
from mcp.types import ToolAnnotations
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse

QUARTERS = ("2024-Q3", "2024-Q4", "2025-Q1", "2025-Q2")
# In millions of dollars. Every figure is made up.
REVENUE = {
    "AAPL": (81250.0, 97410.5, 84630.2, 88975.8),
    "MSFT": (52180.4, 55920.1, 57340.9, 60215.3),
    "QLMR": (371.9, 396.4, 388.2, 412.5),
}
WIDGETS = {
    "company_revenue": {
        "name": "Company Revenue",
        "description": "Quarterly revenue of one company (invented figures).",
        "category": "Equity",
        "type": "table",
        "endpoint": "company_revenue",
        "params": [{"paramName": "ticker", "label": "Ticker", "type": "text", "value": "AAPL"}],
        "mcp_tool": {"mcp_server": "Financial Data", "tool_id": "get_company_revenue_data"},
    }
}

server = FastMCP("Financial Data", stateless_http=True, log_level="WARNING")


@server.tool(annotations=ToolAnnotations(readOnlyHint=True))
def get_company_revenue_data(ticker: str) -> list[dict[str, str | float]]:
    """Quarterly revenue of one company, by its stock ticker."""
    if (ticker := ticker.upper()) not in REVENUE:
        raise ValueError(f"Unknown ticker {ticker}. Try one of {', '.join(REVENUE)}.")
    return [
        {"ticker": ticker, "quarter": quarter, "revenue_musd": revenue}
        for quarter, revenue in zip(QUARTERS, REVENUE[ticker], strict=True)
    ]


@server.custom_route("/widgets.json", ["GET"])
async def widgets(_: Request) -> JSONResponse:
    return JSONResponse(WIDGETS)


@server.custom_route("/company_revenue", ["GET"])
async def company_revenue(request: Request) -> JSONResponse:
    try:
        return JSONResponse(get_company_revenue_data(request.query_params.get("ticker", "AAPL")))
    except ValueError as error:
        return JSONResponse({"detail": str(error)}, 404)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Serve the Financial Data example on this machine.")
    parser.add_argument("--port", type=int, default=7780)
    app = CORSMiddleware(
        server.streamable_http_app(),
        allow_origins=["https://pro.openbb.co", "http://localhost:1420"],
        allow_headers=["*"],
        allow_private_network=True,
    )
    uvicorn.run(app, host="127.0.0.1", port=parser.parse_args().port, ws="none")
