"""The site's queries work on PostgreSQL too."""

import re

import httpx
import pytest

from tests.web.conftest import serving


@pytest.mark.slow
def test_the_site_and_a_report_come_from_postgres(upcard, postgres_url):
    db = "--db", postgres_url
    upcard.run("league", "greedy", upcard.bot("ada", "print('hello')"), "--matches", 2, *db)
    with (
        serving(upcard, *db) as url,
        httpx.Client(base_url=url, trust_env=False, timeout=30) as client,
    ):
        assert re.search("won by|no clear winner|a tie between", client.get("/").text)
        assert "ETag" in client.get("/leagues/L1", headers={"If-None-Match": '"none"'}).headers
        assert "hello" in client.get("/leagues/L1/bots/1").text
        assert 'value="ada"' in client.get("/play").text
        assert client.get("/matches/L999999999-999999999999").status_code == 404
    assert "4 of 4 matches" in upcard.run("report", "--out", "site", *db).stdout
