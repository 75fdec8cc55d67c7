"""Uploads that arrive just before the deadline, while storing is slow."""

import threading
import time
from datetime import timedelta

import pytest

from tests.harness import wait_for
from tests.web.competition_site import CODE, competition_site
from tests.web.hosted import Upload
from upcard_server.competition import arrivals, entrants, intake, state, submissions
from upcard_server.competition.director import Director
from upcard_server.store.failures import DatabaseUnavailable
from upcard_server.store.models import now


@pytest.fixture
def site(tmp_path):
    with competition_site(tmp_path) as site:
        yield site


@pytest.fixture
def disk(monkeypatch):
    """Each upload takes until this is set to be stored."""
    ready, submit = threading.Event(), intake.submit

    def slowly(*args):
        ready.callers += 1
        ready.wait(30)
        return submit(*args)

    ready.callers = 0
    monkeypatch.setattr(intake, "submit", slowly)
    yield ready
    ready.set()


@pytest.fixture
def set_clock(site, monkeypatch):
    deadline = state.required(site.db).settings.deadline

    def set_clock(seconds_late):
        ahead = deadline + timedelta(seconds=seconds_late) - now()
        for module in (state, arrivals):
            monkeypatch.setattr(module, "now", lambda: now() + ahead)

    return set_clock


def begin(site, count):
    port = int(site.url.rpartition(":")[2])
    tokens = [entrants.join(site.db, CODE, f"entrant {n}") for n in range(count)]
    uploads = [Upload(port, token, token.encode() * 5000) for token in tokens]
    wait_for(lambda: site.app.state.arriving.total() == count)
    return uploads


def finish(uploads):
    for upload in uploads:
        before = len(arrivals._unstored)
        upload.finish()
        wait_for(lambda before=before: len(arrivals._unstored) > before)


@pytest.mark.slow
def test_uploads_are_stored_one_at_a_time_while_the_site_answers(site, disk):
    uploads = begin(site, 45)
    finish(uploads)
    assert site.ask("GET", "/healthz").status_code == 200
    assert disk.callers == 1
    disk.set()
    assert all(upload.answer().startswith("HTTP/1.1 201") for upload in uploads)
    assert len(submissions.waiting(site.db)) == 45


@pytest.mark.parametrize("committed", [False, True])
def test_an_upload_in_time_is_stored_once_through_an_outage(
    site, set_clock, monkeypatch, committed
):
    submit = intake.submit

    def cut_off(*args):
        monkeypatch.setattr(intake, "submit", submit)
        if committed:
            submit(*args)
        set_clock(3600)
        raise DatabaseUnavailable("away")

    monkeypatch.setattr(intake, "submit", cut_off)
    [upload] = begin(site, 1)
    upload.finish()
    assert upload.answer().startswith("HTTP/1.1 201")
    assert len(submissions.of_entrant(site.db, 1)) == 1


def test_an_outage_that_lasts_is_reported_to_the_entrant(site, monkeypatch):
    def away(*args):
        raise DatabaseUnavailable("away")

    monkeypatch.setattr(intake, "submit", away)
    monkeypatch.setattr(intake, "PATIENCE_SECONDS", 0.1)
    [upload] = begin(site, 1)
    upload.finish()
    assert upload.answer().startswith("HTTP/1.1 503")


def test_an_upload_that_ends_a_second_late_is_refused_behind_one_in_time(site, disk, set_clock):
    early, late = begin(site, 2)
    finish([early])
    set_clock(1)
    finish([late])
    disk.set()
    assert early.answer().startswith("HTTP/1.1 201")
    assert "The deadline was" in late.answer()
    set_clock(3600)
    wait_for(lambda: state.required(site.db).sealed)


@pytest.mark.slow
def test_the_final_waits_for_an_upload_in_time_however_long_storing_takes(site, disk, set_clock):
    [upload] = begin(site, 1)
    set_clock(-2)
    finish([upload])
    set_clock(3600)
    with Director(site.db, 1, False, print):
        time.sleep(3)
        assert state.required(site.db).phase == "closed"
        disk.set()
        assert upload.answer().startswith("HTTP/1.1 201")
        wait_for(lambda: state.required(site.db).final_id)
    assert [sent.status for sent in submissions.of_entrant(site.db, 1)] == ["failed"]
