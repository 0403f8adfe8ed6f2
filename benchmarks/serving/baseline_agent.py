"""A Workspace agent in the usual style. It forwards the model's text, cites the widget and checks nothing."""

from fastapi import FastAPI
from openai import AsyncOpenAI
from openbb_ai import citations, cite, message_chunk
from openbb_ai.models import QueryRequest
from sse_starlette import EventSourceResponse

app = FastAPI()
client = AsyncOpenAI()


@app.post("/v1/query")
async def query(request: QueryRequest) -> EventSourceResponse:
    question, _, result = request.messages
    table = result.data[0].items[0].content
    widget = request.widgets.primary[0]

    async def events():
        messages = [{"role": "user", "content": f"{question.content}\n\n{table}"}]
        async for chunk in await client.chat.completions.create(model="m", messages=messages, stream=True):
            if chunk.choices and (text := chunk.choices[0].delta.content):
                yield message_chunk(text).model_dump()
        yield citations([cite(widget, {param.name: param.current_value for param in widget.params})]).model_dump()

    return EventSourceResponse(events())
