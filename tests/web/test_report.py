"""`upcard report` writes a site that is whole, and works from disk."""

import csv
import gzip
import re

import pytest
from playwright.sync_api import expect

from tests.web.conftest import SHARP_NAME, assert_accessible, copied_database, follow, public
from upcard_server.errors import InputError
from upcard_server.store.database import Database
from upcard_server.store.leagues import load_plan
from upcard_server.web import pages, report


@pytest.fixture(scope="module")
def folder(site):
    assert "48 of 48 matches" in site.run("report", "--out", "out/site").stdout
    return site.folder / "out/site"


def write(path, out):
    with Database(str(path)) as db:
        return report.write_report(db, load_plan(db, None), out)


def crawl(folder):
    """Follows every link from the index, none of which may be dead, and gives the files met."""
    met, waiting = {"index.html"}, ["index.html"]
    while waiting:
        name = waiting.pop()
        for address in re.findall(r'(?:href|src)="([^"]*)"', (folder / name).read_text()):
            target, _, anchor = address.partition("#")
            assert re.fullmatch(r"[\w.-]*", target), (name, address)
            assert (folder / (target or name)).is_file(), (name, address)
            assert not anchor or f'id="{anchor}"' in (folder / (target or name)).read_text()
            if target.endswith(".html") and target not in met:
                waiting.append(target)
            met.add(target)
    assert met >= {path.name for path in folder.glob("*.html")}
    return met


def test_report_has_every_replay_the_csv_and_an_export_that_verifies(site, folder):
    assert crawl(folder) >= {f"match-{n}.html" for n in range(1, 49)} | {"L1.jsonl.gz"}
    printed = csv.DictReader(site.run("standings", "--format", "csv").stdout.splitlines())
    written = csv.DictReader((folder / "standings.csv").read_text().splitlines())
    assert list(written) == public(printed)
    site.run("verify", folder / "L1.jsonl.gz")


@pytest.mark.slow
def test_report_works_from_disk(folder, page):
    page.goto((folder / "index.html").as_uri())
    expect(page.locator(".standings").first).to_contain_text(SHARP_NAME)
    expect(page.locator("body")).to_have_css("margin-top", "0px")
    assert_accessible(page)
    follow(page, page.locator(".cross a").first)
    page.locator(".matches tbody th a").first.click()
    expect(page.locator("main svg").first).to_be_visible()


def test_large_league_gets_a_stated_selection(site, tmp_path, monkeypatch):
    monkeypatch.setattr(report, "MAX_REPLAYS", 9)
    monkeypatch.setattr(report, "OPPONENTS", 2)
    monkeypatch.setattr(pages, "PAGE_SIZE", 5)
    monkeypatch.setattr(pages, "CROSSTABLE_BOTS", 2)
    (tmp_path / ".git").mkdir()
    assert write(site.folder / "upcard.db", tmp_path) == 9
    assert len([name for name in crawl(tmp_path) if name.startswith("match-")]) == 9
    assert "replays of 9 of the 48 matches" in (tmp_path / "index.html").read_text()
    assert "list ends here" in (tmp_path / "matches-page-4.html").read_text()
    assert "the 2 nearest in rank, of 3" in (tmp_path / "bot-0.html").read_text()


def test_unrevealed_league_replaces_an_earlier_report_and_hides_cards(site, tmp_path, monkeypatch):
    monkeypatch.setattr(report, "MAX_REPLAYS", 2)
    path, out = tmp_path / "upcard.db", tmp_path / "out"
    with copied_database(site, tmp_path) as db:
        (secret,) = db.execute("SELECT lower(hex(secret)) FROM league").fetchone()
        write(path, out)
        assert secret in gzip.decompress((out / "L1.jsonl.gz").read_bytes()).decode()
        db.execute("UPDATE league SET finished_at = NULL")
    (out / "CNAME").write_text("mine")
    assert write(path, out) is None
    crawl(out)
    assert [*out.glob("match-*"), *out.glob("*.gz")] == []
    everything = "".join(file.read_text() for file in out.iterdir())
    assert secret not in everything
    assert "&lt;b&gt;bold" not in everything
    assert "no replays, export or secret" in (out / "index.html").read_text()
    assert (out / "CNAME").read_text() == "mine"


def test_folder_with_other_files_is_left_alone(site, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(InputError, match="not empty"):
        write(site.folder / "upcard.db", tmp_path)
    for out in ("index.html", "index.html/site"):
        with pytest.raises(InputError, match=r"index\.html is a file"):
            write(site.folder / "upcard.db", tmp_path / out)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
