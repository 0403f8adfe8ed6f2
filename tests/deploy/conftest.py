"""The shipped nginx configuration, with TLS, in front of two processes on one PostgreSQL."""

import asyncio
import os
import shutil
import ssl
import subprocess
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest
import pytest_asyncio

from tests.support.model_server import ModelServer
from tests.support.service import Replica, free_port, listens, until

SHIPPED = Path(__file__).parents[2] / "deploy/nginx.conf"


@dataclass
class Cluster:
    url: str
    plain_url: str
    tls: ssl.SSLContext
    replicas: list[Replica]
    model: ModelServer
    folder: Path


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def cluster(tmp_path_factory, postgres):
    program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    if not (program and shutil.which("openssl")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx and openssl are needed (apt: nginx-light)")
    folder, secure, plain = tmp_path_factory.mktemp("cluster"), free_port(), free_port()
    async with AsyncExitStack() as stack:
        model = await stack.enter_async_context(ModelServer())
        sections = {
            "server": {"public_url": f"https://127.0.0.1:{secure}"},
            "model": {"name": "openai/scripted", "api_base": model.url, "stall_seconds": 3},
            "storage": {"url": postgres.new_database()},
            "auth": {"keys": {"analysts": "s3cret"}},
            "limits": {"body_megabytes": 20, "questions_per_minute": 100_000},
        }
        replicas = [Replica(folder, free_port(), **sections) for _ in range(2)]
        await asyncio.gather(*map(stack.enter_async_context, replicas))
        # Only addresses and paths differ from what is shipped.
        places = {
            "gateway-1:7777": f"127.0.0.1:{replicas[0].port}",
            "gateway-2:7777": f"127.0.0.1:{replicas[1].port}",
            "listen 80": f"listen 127.0.0.1:{plain}",
            "listen 443": f"listen 127.0.0.1:{secure}",
            "/etc/nginx/tls": str(folder),
            "/var/log/nginx": str(folder),
        }
        await stack.enter_async_context(nginx(program, folder, places))
        await until(lambda: listens(secure))
        tls = ssl.create_default_context(cafile=folder / "fullchain.pem")
        yield Cluster(sections["server"]["public_url"], f"http://127.0.0.1:{plain}", tls, replicas, model, folder)


@asynccontextmanager
async def nginx(program, folder, places):
    configure(folder, places)
    process = await asyncio.create_subprocess_exec(program, "-p", folder, "-c", "nginx.conf", "-e", "error.log")
    try:
        yield
    finally:
        process.terminate()
        await process.wait()


def configure(folder, places):
    request = "openssl req -x509 -newkey rsa:2048 -nodes -keyout privkey.pem -out fullchain.pem -subj /CN=gateway"
    subprocess.run([*request.split(), "-addext", "subjectAltName=IP:127.0.0.1"], cwd=folder, check=True)
    site = SHIPPED.read_text()
    for shipped, local in places.items():
        assert shipped in site
        site = site.replace(shipped, local)
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    user = "user root;" if os.geteuid() == 0 else ""
    (folder / "nginx.conf").write_text(f"{user} daemon off; pid nginx.pid; events {{}} http {{ {scratch}\n{site} }}")
