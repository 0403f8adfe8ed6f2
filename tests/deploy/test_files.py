"""No container engine runs in the tests, so these only hold the files to each other and to the project."""

import re
import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from gateway.service.admission import DECODED, FAREWELL_SECONDS
from gateway.settings import LibrarySettings, load_settings

ROOT = Path(__file__).parents[2]
DOCKERFILE = (ROOT / "deploy/Dockerfile").read_text()
NGINX = (ROOT / "deploy/nginx.conf").read_text()
SERVICES = yaml.safe_load((ROOT / "deploy/compose.yaml").read_text())["services"]
REPLICAS = {name: service for name, service in SERVICES.items() if "build" in service}


@pytest.fixture
def settings(monkeypatch):
    for name, value in REPLICAS["gateway-1"]["environment"].items():
        given = "https://gateway.example" if name == "PUBLIC_URL" else "s3cret"
        monkeypatch.setenv(name, given if value.startswith("$") else value)
    return load_settings(ROOT / "deploy/config.toml")


def test_the_image_copies_only_what_the_build_can_see_and_does_not_run_as_root():
    copied = {
        name for line in re.findall(r"^COPY (?!--from)(.*) \S+$", DOCKERFILE, re.MULTILINE) for name in line.split()
    }
    assert copied == set(re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.MULTILINE))
    assert all((ROOT / name).exists() for name in copied)
    assert int(re.findall(r"^USER (\d+)", DOCKERFILE, re.MULTILINE)[-1]) > 0


def test_the_replicas_share_the_example_librarys_folder_and_an_index_that_they_may_write():
    example = re.sub(r"(?m)^# ", "", "# [[" + (ROOT / "deploy/config.toml").read_text().partition("# [[")[2])
    library = LibrarySettings.model_validate(tomllib.loads(example)["libraries"][0], context=Path("/home/gateway"))
    for replica in REPLICAS.values():
        assert {f"./library:{library.path}:ro", f"index:{library.index}"} <= set(replica["volumes"])
    assert f"-o gateway {library.index}" in DOCKERFILE


def test_nginx_is_the_only_way_in_and_reaches_every_replica(settings):
    assert [name for name, service in SERVICES.items() if "ports" in service] == ["nginx"]
    assert re.findall(r"server (\S+):(\d+)", NGINX) == [(name, str(settings.server.port)) for name in REPLICAS]
    assert settings.authenticates


def test_the_limits_around_the_service_are_wider_than_its_own(settings):
    assert int(re.search(r"client_max_body_size (\d+)m", NGINX)[1]) > settings.limits.body_megabytes
    assert int(re.search(r"proxy_read_timeout (\d+)s", NGINX)[1]) > settings.answer.timeout_seconds
    for replica in REPLICAS.values():
        assert int(replica["stop_grace_period"][:-1]) > settings.server.shutdown_seconds + FAREWELL_SECONDS
        held = 1.25 * settings.limits.cache_megabytes + DECODED * settings.limits.upload_megabytes
        assert int(replica["mem_limit"].removesuffix("g")) * 1024 > held + 1000


@pytest.mark.parametrize(("lock", "extras"), [("requirements.txt", []), ("requirements-dev.txt", ["ocr"])])
def test_the_lock_files_pin_every_dependency_within_its_bounds(lock, extras):
    lines = [line for line in (ROOT / "deploy" / lock).read_text().splitlines() if not line.startswith("#")]
    pins = dict(re.fullmatch(r"([\w.-]+)==(\S+)(?: ;.*)?", line).groups() for line in lines)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = project["dependencies"] + [each for extra in extras for each in project["optional-dependencies"][extra]]
    for requirement in map(Requirement, declared):
        assert pins[canonicalize_name(requirement.name)] in requirement.specifier
