"""`citation-gateway index`, and what running replicas make of a folder that changes."""

import asyncio
import os
import re
import shutil

import aiohttp

from gateway.library.store import writing
from gateway.settings import LibrarySettings
from tests.support.a2a_client import connect
from tests.support.library import annual_report, indexed
from tests.support.service import COMMAND, environment, run_command

QUESTION = "What was Wexcombe Labs' revenue in 2024?"


def note(company, figure):
    return f"# {company} Inc. annual report 2024\n\nRevenue was ${figure} million in 2024.\n"


async def ask(url, question=QUESTION):
    async with connect(url) as agent:
        return await agent.ask(question)


async def test_an_update_reads_only_what_has_changed(folder, library):
    for name in "abcd":
        (folder / f"{name}.md").write_text(note("Wexcombe Labs", "815.3") + name)
    out, err = await indexed(library)
    assert out == "Filings: 4 added, 0 changed, 0 removed, 0 unchanged, 0 skipped\n"
    assert "[1/4] a.md: Wexcombe Labs Inc., 10-K, FY2024\n" in err
    assert await indexed(library) == ("Filings: 0 added, 0 changed, 0 removed, 4 unchanged, 0 skipped\n", "")

    before = (folder / "a.md").stat()
    (folder / "a.md").write_text(note("Wexcombe Labs", "915.3") + "a")
    os.utime(folder / "a.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    (folder / "b.md").rename(folder / "e.md")
    (folder / "c.md").touch()
    assert (await indexed(library))[0] == "Filings: 1 added, 1 changed, 1 removed, 2 unchanged, 0 skipped\n"


async def test_what_cannot_be_read_is_named_each_time_and_nothing_outside_is_read(folder, library, tmp_path, gateway):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/secret.md").write_text(note("Wexcombe Labs", "999.9"))
    (folder / "file-link.md").symlink_to(tmp_path / "outside/secret.md")
    (folder / "folder-link").symlink_to(tmp_path / "outside")
    (folder / "torn.pdf").write_bytes(annual_report("Wexcombe Labs", 2024)[:200])
    (folder / "config.toml").write_text("key = 1")
    (folder / "~$open.docx").write_text("lock")
    os.mkfifo(folder / "pipe.txt")
    (folder / "good.md").write_text(note("Tindall Freight", "377.9"))
    for _ in range(2):
        out, err = await indexed(library)
        assert out.endswith(" 5 skipped\n")
        skipped = dict(re.findall(r"Skipped (\S+): (.*)", err))
        assert skipped.keys() == {"file-link.md", "folder-link", "torn.pdf", "config.toml", "pipe.txt"}
        assert skipped["torn.pdf"] == "it is a damaged PDF"
    url = await gateway(libraries=[library])
    assert "999.9" not in (await ask(url)).text
    assert "377.9" in (await ask(url, "What was Tindall Freight's revenue?")).text


async def test_a_folder_that_became_a_link_after_indexing_is_not_followed(folder, library, tmp_path, gateway):
    (folder / "inner").mkdir()
    (folder / "inner/a.md").write_text(note("Wexcombe Labs", "815.3"))
    await indexed(library)
    (folder / "inner").rename(tmp_path / "outside")
    (folder / "inner").symlink_to(tmp_path / "outside")
    answer = await ask(await gateway(libraries=[library]))
    assert "815.3" not in answer.text
    assert any("inner/a.md" in each and "symbolic link" in each for each in answer.notices)


async def test_replicas_take_up_each_new_index_and_never_cite_old_content(folder, library, gateway):
    replicas = [await gateway(libraries=[library]) for _ in range(2)]
    assert "no index yet" in (await ask(replicas[0])).notices[0]
    (folder / "a.pdf").write_bytes(annual_report("Wexcombe Labs", 2024))
    await indexed(library)
    first, second = [await ask(url) for url in replicas]
    assert "815.3" in first.text
    assert second.text == first.text

    (folder / "a.pdf").write_bytes(annual_report("Wexcombe Labs", 2024, "820.6"))
    assert re.findall(r"8\d\d\.\d", (await ask(replicas[0])).text) == ["820.6"]
    (folder / "a.pdf").unlink()
    gone = await ask(replicas[0])
    assert (gone.citations, "a.pdf" in gone.notices[0]) == ([], True)

    shutil.rmtree(library["index"])
    (folder / "b.md").write_text(note("Wexcombe Labs", "830.2"))
    await indexed(library)
    for url in replicas:
        assert re.findall(r"8\d\d\.\d", (await ask(url)).text) == ["830.2"]
    async with aiohttp.request("GET", first.citations[0].url, raise_for_status=True) as response:
        assert "815.3" in await response.text()


async def test_a_file_that_has_become_another_companys_is_not_taken_for_the_firsts(folder, library, gateway, model):
    (folder / "a.md").write_text(note("Wexcombe Labs", "815.3"))
    await indexed(library)
    (folder / "a.md").write_text(note("Tindall Freight", "377.9"))
    model.script("Wexcombe Labs' revenue was $377.9 million in 2024.")
    answer = await ask(await gateway(libraries=[library]))
    assert [claim["verdict"] for claim in answer.claims] == ["unsupported"]
    assert "a.md is now of another company or period" in answer.notices[0]


async def test_an_update_that_is_killed_leaves_an_index_that_the_next_completes(folder, library, gateway):
    for number in range(400):
        (folder / f"{number:03}.md").write_text(note("Wexcombe Labs", "815.3") + f"Part {number}. " * 300)
    (folder / "last.md").write_text(note("Tindall Freight", "377.9"))
    process = await asyncio.create_subprocess_exec(
        COMMAND, "index", env=environment(libraries=[library]), stderr=asyncio.subprocess.PIPE
    )
    while b"[110/" not in (line := await process.stderr.readline()):
        assert line
    process.kill()
    await process.communicate()

    url = await gateway(libraries=[library])
    assert "815.3" in (await ask(url)).text
    added, unchanged = map(int, re.findall(r"(\d+) (?:added|unchanged)", (await indexed(library))[0]))
    assert (added + unchanged, added > 0, unchanged > 0) == (401, True, True)
    assert "377.9" in (await ask(url, "What was Tindall Freight's revenue?")).text


async def test_what_stops_an_update_is_said_and_the_index_is_kept(folder, library):
    async def problem(**sections):
        status, _, err = await run_command("index", **sections)
        assert status == 2
        return err

    (folder / "a.md").write_text(note("Wexcombe Labs", "815.3"))
    await indexed(library)
    assert "[[libraries]]" in await problem()
    assert "absent could not be read" in await problem(libraries=[library | {"path": str(folder / "absent")}])
    with writing(LibrarySettings(**library).place):
        assert "another process" in await problem(libraries=[library])
    assert "1 unchanged" in (await indexed(library))[0]


async def test_a_damaged_index_is_told_of_and_attached_files_still_answer(folder, library):
    (folder / "a.md").write_text(note("Wexcombe Labs", "815.3"))
    await indexed(library)
    (LibrarySettings(**library).place / "meta.json").write_text("{")
    assert "delete that folder" in (await run_command("index", libraries=[library]))[2]
    status, out, err = await run_command("ask", QUESTION, folder / "a.md", libraries=[library])
    assert (status, "815.3" in out, "Filings could not be opened" in err) == (0, True, True)


async def test_paths_are_beside_the_configuration_and_doctor_says_what_is_due(folder, tmp_path):
    async def doctor():
        status, out, _ = await run_command("doctor", "--config", config, cwd=folder)
        return status, [line for line in out.splitlines() if " library " in line]

    config = tmp_path / "gateway.toml"
    storage = f'[storage]\nurl = "sqlite:///{tmp_path}/gateway.db"\n'
    config.write_text(storage + '[[libraries]]\nname = "../Filings"\npath = "filings"\n')
    (folder / "a.md").write_text(note("Wexcombe Labs", "815.3"))
    status, [line] = await doctor()
    assert (status, "no index yet" in line) == (1, True)

    assert (await run_command("index", "--config", config, cwd=folder))[0] == 0
    assert len(list(tmp_path.glob("citation-gateway-index/*/meta.json"))) == 1
    (folder / "b.md").write_text("New.")
    status, [opens, due] = await doctor()
    assert (status, "Documents: 1." in opens, "deleted since: 1." in due) == (0, True, True)

    config.write_text(config.read_text() + 'callers = ["reserch"]\n')
    status, lines = await doctor()
    assert (status, "nobody can call as reserch" in lines[0]) == (1, True)
