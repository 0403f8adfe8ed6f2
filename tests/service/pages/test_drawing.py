import asyncio

from tests.support.service import Replica, until


async def test_a_page_that_is_closed_while_it_sends_its_answer_is_no_error(tmp_path):
    async with Replica(tmp_path) as replica:
        reader, writer = await asyncio.open_connection("127.0.0.1", replica.port)
        writer.write(b"POST /draw HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\nExpect: 100-continue\r\n\r\n")
        assert b"100 Continue" in await reader.readline()
        writer.close()
        await writer.wait_closed()
        await until(lambda: any(line.get("route") == "/draw" for line in replica.logs()))
    assert [line for line in replica.logs() if line["level"] == "error"] == []
