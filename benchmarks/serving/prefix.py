"""How much of each round's prompt opens the next round's, which is what a provider can serve from its cache.

python -m benchmarks.serving.prefix
"""

import asyncio
import json
import tempfile
from itertools import pairwise

import structlog

from tests.support.large_sources import filing, prices
from tests.support.model_server import Call, ModelServer, Reply
from tests.support.service import serving
from tests.support.workspace_client import McpTool, Widget, Workspace, attachment


def questions() -> dict[str, tuple[dict, list[Call]]]:
    """What Workspace offers, and the call that the model makes in each round."""
    report = {"pinned": [attachment("report.pdf", filing(120, {}))]}
    revenue = Widget("Revenue", [{"quarter": "2025-Q2", "revenue_musd": 412.5}], params={"symbol": "QLMR"})
    search = Call("search_documents", {"query": "board"})
    pages = [Call("search_documents", {"page": page}) for page in range(60, 67)]
    highest = Call("query_table", {"table": "Prices", "sort_by": "close", "descending": True, "limit": 5})
    fetch = {name: Call("get_widget_data", {"widget": name}) for name in ("revenue", "prices")}
    dashboard = {"dashboard": [revenue, Widget("Prices", prices(3000))]}
    desk = {"tools": [McpTool("Desk", "note", lambda _: "All is well.")]}
    return {
        "A long PDF, three searches": (report, [search] * 3),
        "A long PDF, seven searches": (report, [search] * 7),
        "A long PDF, seven pages read": (report, pages),
        "A long PDF, a widget, an MCP tool": (
            report | dashboard | desk,
            [pages[0], fetch["revenue"], Call("Desk_note")],
        ),
        "A long table fetched and queried": (dashboard, [fetch["revenue"], fetch["prices"], highest]),
        "A long PDF, then a long table": (report | dashboard, [fetch["prices"], highest]),
    }


def prompt(body: dict) -> str:
    return "".join(map(json.dumps, (body.get("tools"), *body["messages"])))


def shared(earlier: str, later: str) -> int:
    return next((at for at, character in enumerate(earlier) if later[at : at + 1] != character), len(earlier))


async def main(folder: str) -> None:
    async with ModelServer() as model:
        settings = {"name": "openai/m", "api_base": model.url}
        async with serving(model=settings, storage={"url": f"sqlite:///{folder}/gateway.db"}) as url:
            structlog.configure(wrapper_class=structlog.make_filtering_bound_logger("error"))
            print("| Question | Share of each prompt that opens the next | Of all characters |\n|---|---|---|")
            for name, (offered, calls) in questions().items():
                model.requests.clear()
                model.script(*(Reply(calls=[call]) for call in calls), "Done.")
                await Workspace(url, **offered).ask("How did the company do?")
                prompts = [prompt(body) for body in model.requests]
                kept = [(shared(*pair), len(pair[0])) for pair in pairwise(prompts)]
                shares = ", ".join(f"{same / whole:.0%}" for same, whole in kept)
                print(f"| {name} | {shares} | {sum(same for same, _ in kept) / sum(map(len, prompts[:-1])):.0%} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(scratch))
