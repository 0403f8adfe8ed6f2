"""Run by an interpreter that has a2a-sdk 1.x, with a gateway's address. Prints what that client saw, as JSON."""

import asyncio
import json
import sys

import httpx
from a2a import types
from a2a.client import ClientConfig, create_client
from a2a.utils.errors import A2AError
from google.protobuf.json_format import MessageToDict


async def main(url, question, csv):
    methods = []

    async def note(request):
        methods.extend([json.loads(request.content)["method"]] if request.content else [])

    def asking(message_id, **fields):
        parts = [types.Part(text=question), types.Part(raw=csv.encode(), filename="revenue.csv", media_type="text/csv")]
        message = types.Message(message_id=message_id, role="ROLE_USER", parts=parts)
        return types.SendMessageRequest(message=message, **fields)

    http = httpx.AsyncClient(headers={"Authorization": "Bearer key"}, event_hooks={"request": [note]}, timeout=60)
    streaming = await create_client(url, ClientConfig(httpx_client=http))
    waiting = await create_client(url, ClientConfig(httpx_client=http, streaming=False))
    seen = {"streamed": [event async for event in streaming.send_message(asking("1"))]}
    seen["got"] = [await streaming.get_task(types.GetTaskRequest(id=seen["streamed"][0].task.id, history_length=1))]
    seen["sent"] = [event.task async for event in waiting.send_message(asking("2"))]

    at_once = types.SendMessageConfiguration(return_immediately=True)
    [stalled] = [event.task.id async for event in waiting.send_message(asking("3", configuration=at_once))]
    following = streaming.subscribe(types.SubscribeToTaskRequest(id=stalled))
    seen["followed"] = [await anext(following)]
    await waiting.cancel_task(types.CancelTaskRequest(id=stalled))
    seen["followed"] += [event async for event in following]
    seen["listed"] = [await waiting.list_tasks(types.ListTasksRequest(status="TASK_STATE_COMPLETED", page_size=1))]
    try:
        await waiting.cancel_task(types.CancelTaskRequest(id=stalled))
    except A2AError as error:
        refusal = type(error).__name__
    said = {name: [*map(MessageToDict, values)] for name, values in seen.items()}
    print(json.dumps(said | {"methods": methods, "refusal": refusal}))


asyncio.run(main(*sys.argv[1:]))
