"""A Workspace agent on openbb-pydantic-ai, with its defaults."""

from fastapi import FastAPI, Request, Response
from openbb_pydantic_ai import OpenBBAIAdapter, OpenBBDeps
from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel

app = FastAPI()
agent = Agent(OpenAIChatModel("m"), deps_type=OpenBBDeps)


@app.post("/v1/query")
async def query(request: Request) -> Response:
    return await OpenBBAIAdapter.dispatch_request(request, agent=agent)
