"""`upcard worker`: Procrastinate's worker, with our task and the loops that run beside it."""

from __future__ import annotations

import asyncio
import logging
import threading
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from procrastinate import App, JobContext
from procrastinate.exceptions import JobAborted
from procrastinate.job_context import AbortReason
from procrastinate.worker import Worker

from upcard_server.bots.sandbox import require_sandbox
from upcard_server.errors import InputError
from upcard_server.store.database import Database
from upcard_server.store.queue import PLAIN, SANDBOX, TASK, Offer, Queue
from upcard_server.workers.local_pool import LocalPool
from upcard_server.workers.remote.outage import OUTAGE_SECONDS, Outage, PatientConnector
from upcard_server.workers.remote.shared_pool import SharedPool
from upcard_server.workers.remote.sweeper import Sweeper
from upcard_server.workers.remote.task import HandBack, JobRunner, Retry

_EVENT_SECONDS = 0.02
_FETCH_SECONDS = 0.2
_BEAT_SECONDS = 1
_FORGET_SECONDS = 365 * 24 * 3600
"""A worker that Procrastinate has forgotten can take no job, and a silent one may yet come back."""


class Daemon:
    """Runs up to `slots` of a database's jobs at once, until `stop` is set."""

    def __init__(
        self, db: Database, slots: int, stop: threading.Event, log: Callable[[str], None]
    ) -> None:
        self._db, self._queue, self._stop, self._log = db, Queue(db), stop, log
        self._offer = Offer(uuid.uuid4().hex, slots, _has_sandbox(log))
        # Only the connector's is logged: the heartbeat makes sure that it is noticed.
        self._outage, self._logged_outage = Outage(lambda words: None), Outage(log)
        self._local = LocalPool(slots)
        self._pool = SharedPool(self._local)
        self._runner = JobRunner(db, self._offer.name, self._pool, self._outage, log)
        self._running: list[int] = []
        self._errors: list[Exception] = []
        self._app = App(connector=PatientConnector(db, self._logged_outage))
        self._app.task(name=TASK, pass_context=True, retry=Retry())(self._run_job)
        self._worker: Any = Worker(
            self._app,
            queues=[PLAIN, self._offer.name, *([SANDBOX] if self._offer.sandbox else [])],
            concurrency=slots,
            delete_jobs="always",
            # A retry sends no notification, and an outage would end the listener.
            listen_notify=False,
            fetch_job_polling_interval=_FETCH_SECONDS,
            abort_job_polling_interval=_BEAT_SECONDS,
            update_heartbeat_interval=_BEAT_SECONDS,
            stalled_worker_timeout=_FORGET_SECONDS,
            shutdown_graceful_timeout=0,
            install_signal_handlers=False,
        )

    def run(self) -> None:
        """Work until stopped. Then store what has finished, and hand the rest back."""
        # It logs a job's arguments, and a league's secret is among them.
        logging.getLogger("procrastinate").setLevel(logging.CRITICAL)
        with self._local:
            self._queue.offer(self._offer)
            self._log(f"Working for {self._db.label}, {self._offer.slots} at once. Ctrl-C stops.")
            asyncio.run(self._serve())
        self._outage.persist(lambda: self._queue.leave(self._offer.name))
        if self._errors:
            raise self._errors[0]

    async def _serve(self) -> None:
        loop = asyncio.get_running_loop()
        # A thread for each job, one for the sweeper, and one for looking up the server's address.
        loop.set_default_executor(ThreadPoolExecutor(self._offer.slots + 2))
        loop.set_exception_handler(_ignore_refusals)
        async with self._app.open_async():
            working, upkeep = map(asyncio.create_task, (self._worker.run(), self._keep_up()))
            while not working.done():
                if self._stop.is_set():
                    self._worker.stop()
                    self._outage.limit = self._logged_outage.limit = OUTAGE_SECONDS
                self._pool.poll()
                await asyncio.wait([working], timeout=_EVENT_SECONDS)
            upkeep.cancel()
            await working

    def _run_job(self, context: JobContext, job: object, bundles: dict[str, str]) -> None:
        def cut_short() -> bool:
            return self._stop.is_set() or context.should_abort()

        key = context.job.id
        assert key
        self._running.append(key)
        try:
            self._runner.run(key, job, bundles, cut_short)
        except HandBack:
            if context.abort_reason() is AbortReason.USER_REQUEST:
                raise JobAborted from None
            raise
        except Exception as error:
            self._fail(error)
            raise
        finally:
            self._running.remove(key)
            if self._stop.is_set():
                # Or it would take the job again as soon as it had handed it back.
                self._worker.stop()

    async def _keep_up(self) -> None:
        sweeper = Sweeper(self._queue, self._app.job_manager, self._offer.name)
        try:
            while True:
                await asyncio.sleep(_BEAT_SECONDS)
                with self._outage.endured():
                    if worker_id := self._worker.worker_id:
                        # Procrastinate's own beat ends at any error, and as it begins to stop.
                        await self._app.job_manager.update_heartbeat(worker_id)
                        await sweeper.reclaim(worker_id, self._running)
                    await asyncio.to_thread(self._queue.offer, self._offer)
                    await sweeper.sweep_in_turn()
        except Exception as error:
            self._fail(error)

    def _fail(self, error: Exception) -> None:
        self._errors.append(error)
        self._stop.set()


def _has_sandbox(log: Callable[[str], None]) -> bool:
    try:
        require_sandbox()
    except InputError as error:
        log(f"Sandboxed jobs are left to other workers: {error}")
        return False
    return True


def _ignore_refusals(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """Procrastinate refuses to end a job that has ended already, as one that ran twice has."""
    if not isinstance(context.get("exception"), InputError):
        loop.default_exception_handler(context)
