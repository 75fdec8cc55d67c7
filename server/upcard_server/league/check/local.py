"""Runs a check on this machine, in a worker process."""

from __future__ import annotations

from collections.abc import Iterator

from upcard_server.errors import RefereeError
from upcard_server.league.check.job import CheckJob
from upcard_server.league.check.step import Step
from upcard_server.league.jobs import Done, WorkerLost
from upcard_server.league.pool import Pool


def run_check(job: CheckJob) -> Iterator[Step]:
    """Each step, as it ends."""
    with Pool(1) as pool:
        pool.submit(job)
        while pool.busy:
            for _, news in pool.news(1):
                if isinstance(news, Step):
                    yield news
                elif isinstance(news, Done) and isinstance(news.error, WorkerLost):
                    raise RefereeError("the process that ran the check died. Run it again.")
                elif isinstance(news, Done) and news.error:
                    raise news.error
