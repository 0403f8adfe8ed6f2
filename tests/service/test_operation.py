import asyncio
import json
import logging
import re

import aiohttp
import structlog
from prometheus_client.parser import text_string_to_metric_families

from gateway.service.logs import configure_logs
from tests.support.mcp_server import financial_data
from tests.support.model_server import Reply
from tests.support.platform import Platform
from tests.support.questions import REVENUE
from tests.support.service import Replica, free_port, listens, run_command, until
from tests.support.workspace_client import Widget, Workspace

CLAIM = "Revenue was $412.5 million in Q2 2025."


async def get(url):
    async with aiohttp.request("GET", url) as response:
        return response.status, await response.text()


async def test_metrics_count_answers_tokens_verdicts_and_model_errors(gateway, model):
    model.script(Reply(CLAIM, usage=(70, 9)), Reply(status=500))
    url = await gateway()
    workspace = Workspace(url, pinned=[Widget("Revenue", REVENUE)])
    await workspace.ask("Revenue?")
    await workspace.ask("Again?")
    samples = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families((await get(f"{url}/metrics"))[1])
        for sample in family.samples
    }
    assert samples["gateway_answers_total", "workspace", "finished"] == 1
    assert samples["gateway_first_token_seconds_count", "workspace"] == 1
    assert (samples["gateway_claims_total", "supported"], samples["gateway_claims_total", "contradicted"]) == (1, 0)
    assert samples["gateway_answers_total", "a2a", "refused"] == 0
    assert (samples["gateway_tokens_total", "input"], samples["gateway_tokens_total", "output"]) == (70, 9)
    assert (samples[("gateway_model_errors_total",)], samples[("gateway_answers_running",)]) == (1, 0)


async def test_without_its_database_the_service_is_alive_but_not_ready(gateway):
    url = await gateway(storage={"url": f"postgresql://nobody@127.0.0.1:{free_port()}/none"})
    assert [(await get(url + path))[0] for path in ("/healthz", "/readyz")] == [200, 503]


async def test_logs_are_json_with_a_trace_id_and_hold_no_content_or_secret(configured, model, tmp_path):
    model.script(CLAIM)
    sections = configured(auth={"keys": {"desk": "s3cret"}}, model={"api_key": "s3cret"}, log={"level": "debug"})
    parts = [{"kind": "text", "text": "Quillon revenue?"}, {"kind": "data", "data": {"results": REVENUE}}]
    message = {"role": "user", "messageId": "m", "parts": parts}
    headers = {"Authorization": "Bearer s3cret", "X-Trace-Id": "trace-0001"}
    async with Replica(tmp_path, **sections) as replica, aiohttp.ClientSession(headers=headers) as http:
        body = {"jsonrpc": "2.0", "id": 1, "method": "message/send", "params": {"message": message}}
        async with http.post(f"{replica.url}/a2a", json=body) as response:
            assert response.headers["X-Trace-Id"] == "trace-0001"
            link = re.search(r'http://[^"]+/evidence/([^"/]+)[^"]*', await response.text())
        assert (await get(link[0]))[0] == 200
        async with http.post(f"{replica.url}/a2a", json=body | {"params": {"message": "Quillon s3cret"}}):
            pass
    logs = replica.logs()
    [answered] = [line for line in logs if line["event"] == "answer"]
    assert (answered["trace_id"], answered["caller"], answered["verdicts"]) == (
        "trace-0001",
        "key:desk",
        {"supported": 1},
    )
    assert any(line.get("route") == "/a2a" for line in logs)
    assert [word for word in ("s3cret", "Quillon", "412.5", link[1]) if word in json.dumps(logs)] == []


def test_messages_of_exceptions_and_libraries_are_kept_out_of_the_log(capsys, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    configure_logs("info")
    try:
        raise KeyError("s3cret")
    except KeyError:
        structlog.get_logger().exception("failed")
        logging.getLogger("library").exception("GET /file?signature=%s", "s3cret")
    finally:
        structlog.reset_defaults()
        logging.captureWarnings(False)
    written = capsys.readouterr().err
    assert [json.loads(line)["exception"] for line in written.splitlines()] == ["KeyError", "KeyError"]
    assert "s3cret" not in written


async def test_sigterm_lets_answers_finish_until_the_deadline_and_then_says_so(configured, model, tmp_path):
    gate = asyncio.Event()
    model.script(Reply(["One", gate, " is done."]), Reply("Two", end="stall"))
    async with Replica(tmp_path, **configured(server={"shutdown_seconds": 3})) as replica:
        quick = asyncio.create_task(Workspace(replica.url).ask("One?"))
        await until(lambda: model.active == 1)
        slow = asyncio.create_task(Workspace(replica.url).ask("Two?"))
        await until(lambda: model.active == 2)
        replica.process.terminate()
        await until(lambda: not listens(replica.port))
        gate.set()
        assert (await quick).text.startswith("One is done.")
        assert "shut down before this answer was complete" in str((await slow).statuses)
        assert await replica.process.wait() == 0


async def test_doctor_passes_a_sound_configuration(configured, model, tmp_path):
    async with financial_data() as example, Platform() as platform:
        sections = configured(**example, agentstack={"platform_url": platform.url})
        status, out, _ = await run_command("doctor", cwd=tmp_path, **sections)
    assert (status, [line.split()[0] for line in out.splitlines()]) == (0, ["ok"] * 6)


async def test_doctor_names_each_fault_even_behind_a_working_fallback(configured, model, tmp_path):
    model.script(Reply(status=401, error="bad key s3cret"), "Hello.")
    nowhere = f"127.0.0.1:{free_port()}"
    status, out, error = await run_command(
        "doctor",
        cwd=tmp_path,
        **configured(
            model={"api_key": "s3cret", "fallbacks": [{"name": "openai/spare", "api_base": model.url}]},
            storage={"url": f"postgresql://user:s3cret@{nowhere}/db"},
            mcp_servers=[{"name": "Ledger", "url": f"http://{nowhere}/mcp?key=s3cret"}],
            widget_backends=[{"name": "Desk", "url": f"http://{nowhere}"}],
            agentstack={"platform_url": f"http://{nowhere}"},
        ),
    )
    assert status == 1
    assert [line.split()[1] for line in out.splitlines() if line.startswith("FIX")] == [
        *("model", "storage", "tools", "tools", "platform")
    ]
    assert "openai/spare answers" in out
    assert "storage.url: [Errno" in out
    assert ("s3cret" in out, error) == (False, "")


async def test_doctor_finds_a_service_that_would_be_open_to_all(tmp_path):
    status, out, _ = await run_command("doctor", cwd=tmp_path, server={"host": "0.0.0.0"})
    assert (status, out.split()[:3]) == (1, ["FIX", "config", "server.host:"])


async def test_a_model_that_cannot_be_loaded_stops_the_start_with_one_line(tmp_path):
    status, out, error = await run_command("serve", "--port", "0", cwd=tmp_path, model={"name": "nonsense"})
    assert (status, out) == (2, "")
    assert re.fullmatch(r"citation-gateway: model\.name: .*\n", error)
