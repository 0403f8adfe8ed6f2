"""Run by an interpreter that has a2a-sdk 1.x, with a gateway's address. Prints what that client saw, as JSON."""

import asyncio
import json
import sys

from a2a import types
from a2a.client import ClientConfig, create_client
from google.protobuf.json_format import MessageToDict


async def main(url, question, csv):
    parts = [types.Part(text=question), types.Part(raw=csv.encode(), filename="revenue.csv", media_type="text/csv")]
    request = types.SendMessageRequest(message=types.Message(message_id="1", role="ROLE_USER", parts=parts))
    async with await create_client(url) as client:
        streamed = [event async for event in client.send_message(request)]
        got = await client.get_task(types.GetTaskRequest(id=streamed[0].task.id, history_length=1))
    async with await create_client(url, ClientConfig(streaming=False)) as client:
        [sent] = [event.task async for event in client.send_message(request)]
    seen = {"streamed": [*map(MessageToDict, streamed)], "got": MessageToDict(got), "sent": MessageToDict(sent)}
    print(json.dumps(seen))


asyncio.run(main(*sys.argv[1:]))
