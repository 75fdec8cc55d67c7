"""Runs a check on this machine, in a worker process."""

from __future__ import annotations

from collections.abc import Iterator

from upcard_server.check.step import CheckStep
from upcard_server.errors import RefereeError
from upcard_server.workers.check_job import CheckJob
from upcard_server.workers.jobs import Done, WorkerLost
from upcard_server.workers.local_pool import LocalPool


def run_check(job: CheckJob) -> Iterator[CheckStep]:
    """Each step, as it ends."""
    with LocalPool(1) as pool:
        pool.submit(job)
        while pool.busy:
            for _, news in pool.events(1):
                if isinstance(news, CheckStep):
                    yield news
                elif isinstance(news, Done) and isinstance(news.error, WorkerLost):
                    raise RefereeError("the process that ran the check died. Run it again.")
                elif isinstance(news, Done) and news.error:
                    raise news.error
