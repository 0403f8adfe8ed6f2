"""Real clients that cannot be installed beside agentstack-sdk. Each runs in an interpreter of its own.

python3 -m venv /tmp/clients && /tmp/clients/bin/pip install 'google-adk[a2a]' 'a2a-sdk>=1.4,<2'
A2A_1X_PYTHON=/tmp/clients/bin/python GOOGLE_ADK_PYTHON=/tmp/clients/bin/python pytest tests/a2a/test_clients.py

They pass with a2a-sdk 1.4.1 and Google ADK 2.17.1.
"""

import asyncio
import json
import os
from pathlib import Path

import pytest

from tests.a2a.samples import CSV, QUESTION, RIGHT
from tests.support.model_server import Reply
from tests.support.platform import NAMES

PYTHON_1X, PYTHON_ADK = os.environ.get("A2A_1X_PYTHON"), os.environ.get("GOOGLE_ADK_PYTHON")


async def seen_by(python, script, url):
    command = (python, Path(__file__).with_name(script), url, QUESTION, CSV)
    client = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
    return json.loads((await client.communicate())[0])


@pytest.mark.skipif(not PYTHON_1X, reason="set A2A_1X_PYTHON to an interpreter that has a2a-sdk 1.x")
async def test_the_1x_client_speaks_1_0_in_every_method(gateway, model):
    model.script(RIGHT, RIGHT, Reply("Costs were", end="stall"))
    seen = await seen_by(PYTHON_1X, "client_1x.py", await gateway(auth={"keys": {"ann": "key"}}))

    assert set(seen["methods"]) == {
        "SendStreamingMessage",
        "SendMessage",
        "GetTask",
        "SubscribeToTask",
        "CancelTask",
        "ListTasks",
    }
    _, *updates, whole, final = seen["streamed"]
    working = [event["statusUpdate"]["status"]["message"] for event in updates]
    assert final["statusUpdate"]["status"]["state"] == "TASK_STATE_COMPLETED"
    assert "".join(part["text"] for each in working for part in each.get("parts", ())) == RIGHT
    [citation] = working[-1]["metadata"][NAMES["adk"][0] + "ui/citation/v1"]
    assert (citation["title"], citation["end_index"]) == ("revenue.csv", len(RIGHT))
    for artifact in (whole["artifactUpdate"]["artifact"], *(seen[each][0]["artifacts"][0] for each in ("got", "sent"))):
        assert artifact["parts"][1]["data"]["claims"][0]["verdict"] == "supported"
    assert seen["followed"][-1]["statusUpdate"]["status"]["state"] == "TASK_STATE_CANCELED"
    assert (seen["listed"][0]["tasks"][0]["id"], seen["listed"][0]["totalSize"]) == (seen["sent"][0]["id"], 2)
    assert seen["refusal"] == "TaskNotCancelableError"


@pytest.mark.skipif(not PYTHON_ADK, reason="set GOOGLE_ADK_PYTHON to an interpreter that has google-adk[a2a]")
async def test_google_adk_keeps_each_answer_once(gateway, model):
    model.script(RIGHT)
    assert await seen_by(PYTHON_ADK, "client_adk.py", await gateway()) == [[RIGHT, RIGHT]] * 2
