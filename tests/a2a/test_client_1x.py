import asyncio
import json
import os
from pathlib import Path

import pytest

from tests.a2a.samples import CSV, QUESTION, RIGHT
from tests.support.platform import NAMES

PYTHON = os.environ.get("A2A_1X_PYTHON")
CLIENT = Path(__file__).with_name("client_1x.py")


@pytest.mark.skipif(not PYTHON, reason="set A2A_1X_PYTHON to an interpreter that has a2a-sdk 1.x")
async def test_the_1x_client_streams_sends_and_gets(gateway, model):
    model.script(RIGHT)
    url = await gateway()
    client = await asyncio.create_subprocess_exec(PYTHON, CLIENT, url, QUESTION, CSV, stdout=asyncio.subprocess.PIPE)
    seen = json.loads((await client.communicate())[0])

    *working, final = [event["statusUpdate"]["status"] for event in seen["streamed"][1:]]
    assert final["state"] == "TASK_STATE_COMPLETED"
    assert "".join(part["text"] for each in working for part in each["message"].get("parts", ())) == RIGHT
    [citation] = working[-1]["message"]["metadata"][NAMES["adk"][0] + "ui/citation/v1"]
    assert (citation["title"], citation["end_index"]) == ("revenue.csv", len(RIGHT))
    for task in (seen["got"], seen["sent"]):
        assert task["artifacts"][0]["parts"][1]["data"]["claims"][0]["verdict"] == "supported"
