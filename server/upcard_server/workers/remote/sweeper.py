"""Finds the jobs that would otherwise wait for ever, and retries or drops them."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Collection, Iterable
from contextlib import suppress

from procrastinate import jobs
from procrastinate.manager import JobManager

from upcard_server.errors import InputError
from upcard_server.store.queue import PLAIN, SANDBOX, STALLED_SECONDS, Queue
from upcard_server.workers.events import WORKER_LOST, Done
from upcard_server.workers.remote.shipping import outcome_to_json
from upcard_server.workers.remote.task import AT_ONCE

MAX_ATTEMPTS = 10


class Sweeper:
    """For the worker of this name. As a periodic task it would starve while all slots are busy."""

    def __init__(self, queue: Queue, manager: JobManager, name: str) -> None:
        self._queue, self._manager, self._name = queue, manager, name
        self._last_gap = self._last_round = time.monotonic()
        self._unstarted: set[tuple[int | None, int]] = set()

    async def reclaim(self, worker_id: int, running: Collection[int]) -> None:
        """Retry the jobs that were given to this worker in an answer that an outage cut off."""
        held = await self._manager.list_jobs_async(status="doing", worker_id=worker_id)
        unstarted = {(job.id, job.attempts): job for job in held if job.id not in running}
        # Seen only once, it may be just starting or ending.
        for key in unstarted.keys() & self._unstarted:
            await self._retry(unstarted[key])
        self._unstarted = set(unstarted)

    async def sweep_in_turn(self) -> None:
        """Sweep if this is the first of the live workers: two at once could retry a job twice."""
        offers = await asyncio.to_thread(self._queue.offers)
        now = time.monotonic()
        if now - self._last_round > STALLED_SECONDS / 2:
            self._last_gap = now
        self._last_round = now
        # After an outage everybody looks dead, until they have had time to speak.
        if now - self._last_gap > STALLED_SECONDS / 2 and offers and offers[0].name == self._name:
            # Nor may a sweep wait out an outage, and then go on.
            with suppress(TimeoutError):
                await asyncio.wait_for(self.sweep(), STALLED_SECONDS / 2)

    async def sweep(self) -> None:
        """Retry silent workers' jobs, and drop silent coordinators'."""
        for job in await self._manager.get_stalled_jobs(seconds_since_heartbeat=STALLED_SECONDS):
            if job.id and job.attempts + 1 >= MAX_ATTEMPTS:
                lost = outcome_to_json([Done(WORKER_LOST)])
                await asyncio.to_thread(self._queue.report, job.id, [], lost)
                with suppress(InputError):
                    await self._manager.finish_job(job, jobs.Status.FAILED, delete_job=True)
            else:
                await self._retry(job)
        await asyncio.to_thread(self._drop, await self._manager.list_jobs_async(status="todo"))
        # Jobs hold a league's secret, and one that was withdrawn and then retried stays as failed.
        await self._manager.delete_old_jobs(nb_hours=0, include_failed=True)

    def _drop(self, waiting: Iterable[jobs.Job]) -> None:
        self._queue.forget_silent()
        served = {PLAIN, SANDBOX, *(offer.name for offer in self._queue.offers())}
        # These were passed on to a worker that has gone. Their coordinators will queue them again.
        stranded = [job.id for job in waiting if job.id and job.queue not in served]
        self._queue.drop([*stranded, *self._queue.expired()])

    async def _retry(self, job: jobs.Job) -> None:
        # Procrastinate refuses if the job has ended since it was listed.
        with suppress(InputError):
            await self._manager.retry_job(job, retry_at=AT_ONCE)
