"""Run by an interpreter that has Google ADK, with a gateway's address. Prints the answers that its session kept."""

import asyncio
import json
import sys

import httpx
from a2a.client import ClientConfig, ClientFactory
from google.adk.agents.remote_a2a_agent import RemoteA2aAgent
from google.adk.runners import InMemoryRunner
from google.genai import types


async def answers(url, question, csv, streaming):
    factory = ClientFactory(ClientConfig(httpx_client=httpx.AsyncClient(timeout=60), streaming=False))
    options = {} if streaming else {"a2a_client_factory": factory}
    runner = InMemoryRunner(RemoteA2aAgent("gateway", f"{url}/.well-known/agent-card.json", **options))
    session = {"user_id": "ann", "session_id": "1"}
    await runner.session_service.create_session(app_name=runner.app_name, **session)
    table = types.Blob(data=csv.encode(), mime_type="text/csv", display_name="revenue.csv")
    for parts in ([types.Part(text=question), types.Part(inline_data=table)], [types.Part(text="Once more?")]):
        async for _ in runner.run_async(new_message=types.Content(role="user", parts=parts), **session):
            pass
    kept = await runner.session_service.get_session(app_name=runner.app_name, **session)
    said = (event for event in kept.events if event.author == "gateway" and event.content)
    return [part.text for event in said for part in event.content.parts if part.text and not part.thought]


print(json.dumps([asyncio.run(answers(*sys.argv[1:], streaming)) for streaming in (False, True)]))
