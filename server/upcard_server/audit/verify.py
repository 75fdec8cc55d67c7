"""Checks a league's claims step by step, whatever their source."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from upcard.games.base import GameError
from upcard.games.options import write_options
from upcard_server.audit.claims import Claims, Damaged, Found, Header, MatchClaim
from upcard_server.audit.from_database import database_claims
from upcard_server.audit.from_file import file_claims
from upcard_server.audit.ledger import Ledger
from upcard_server.audit.rules_check import deck_problems, play_problem
from upcard_server.game_spec import GameSpec
from upcard_server.games.loading import rules_of
from upcard_server.games.supplying import in_words, require_same
from upcard_server.league.terms import terms_of
from upcard_server.limits import MAX_BOTS
from upcard_server.ratings.fit import EXACT_UP_TO
from upcard_server.referee.decks import secret_hash
from upcard_server.results.rows import Standing
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan
from upcard_server.store.models import UNSTARTED
from upcard_server.text import count

MAX_NAMED = 20
"""The problems of one step that are spelled out."""
MAX_BAD_LINES = 1000
SPARE_MATCHES = 100_000
"""An export may schedule this many matches, and one more for each of its bytes."""
_CHANCE_SLACK = 0.002
_ELO_SLACK = 0.11
"""Another machine's arithmetic may round the last published digit the other way."""

Progress = Callable[[int, int], None]
"""Is given how many matches have been read, and how many are scheduled."""


@dataclass
class AuditStep:
    """One check. It has passed if it was `done` and has no failures."""

    name: str
    done: bool = False
    note: str = "not reached"
    problems: list[str] = field(default_factory=list)
    failures: int = 0

    def fail(self, problem: str) -> None:
        self.failures += 1
        if len(self.problems) < MAX_NAMED:
            self.problems.append(problem)

    def finish(self, note: str) -> None:
        self.done, self.note = True, note


class Report:
    """What a verification found."""

    def __init__(self, league: str = "", name: str = "") -> None:
        self.league, self.name = league, name
        self.steps = [
            AuditStep(name) for name in ("secret", "decks", "moves", "schedule", "ratings")
        ]
        self.secret, self.decks, self.moves, self.schedule, self.ratings = self.steps
        self.rules: list[str] = []
        """What each house rule and plug-in of the league stands for."""
        self.unplayed: int | None = None
        """How many matches `resume` has yet to play, if the league is unfinished."""
        self.abandoned = False

    @property
    def passed(self) -> bool:
        return all(step.done and not step.failures for step in self.steps)


def verify_file(
    path: Path,
    published: str | None = None,
    progress: Progress | None = None,
    given: Sequence[GameSpec] = (),
) -> Report:
    """Check an export. `published` is the secret's hash as given out at the start.

    Raises `InputError` if a game is missing here, or if one of `given` has other rules.
    """
    with file_claims(path) as claims:
        return _verify(claims, published, progress, given)


def verify_database(
    db: Database,
    league: str | None,
    published: str | None = None,
    progress: Progress | None = None,
    given: Sequence[GameSpec] = (),
) -> Report:
    """The same for a stored league."""
    try:
        claims = database_claims(db, league)
    except Damaged as error:
        report = Report()
        report.schedule.fail(f"the league is damaged: {error}")
        return report
    return _verify(claims, published, progress, given)


def _verify(
    claims: Claims, published: str | None, progress: Progress | None, given: Sequence[GameSpec]
) -> Report:
    header, plan = claims.header, claims.header.plan()
    report, size = Report(header.id, header.name), plan.size
    require_same(given, plan.league.specs)
    for game in plan.league.specs:
        rules_of(game)
    report.rules = [*map(_rules_in_words, plan.league.options.rules)]
    _check_secret(report.secret, header, published)
    try:
        if claims.file_size is not None and size > claims.file_size + SPARE_MATCHES:
            raise Damaged(f"the file is far too small for its {size:,} matches")
        ledger = Ledger(plan)
    except Damaged as error:
        report.schedule.fail(str(error))
        return report
    for name in ledger.left_out():
        report.schedule.fail(f"{name} is entered, but is in no stage")

    read = bad = deals = moves = 0
    for read, found in enumerate(claims.matches, 1):
        bad += not _check_match(report, ledger, plan, found)
        if isinstance(found.match, MatchClaim):
            deals, moves = deals + len(found.match.deals), moves + found.match.moves
        if claims.file_size is not None and bad > MAX_BAD_LINES:
            report.schedule.fail(f"over {MAX_BAD_LINES:,} lines are bad, so the rest was not read")
            return report
        if progress:
            progress(read, size)
    report.decks.finish(f"{count(deals, 'deal')} derived from the secret")
    report.moves.finish(f"{count(moves, 'move')} replayed, with every score and winner")

    running = header.finished is None and claims.file_size is None
    if header.abandoned:
        report.abandoned = True
        report.schedule.finish(f"ABANDONED after {read:,} of {count(size, 'match')}, none twice")
    else:
        _check_complete(report, ledger, running)
        report.schedule.finish(f"{count(size, 'match')}, each there once")
    if claims.standings_damage:
        report.ratings.fail(claims.standings_damage)
    elif running and claims.rated != read:
        report.ratings.note = "none are stored for these matches yet"
    else:
        _check_ratings(report.ratings, header, ledger)
        if report.ratings.failures:
            _allow_exact_intervals(report.ratings, header, ledger)
    return report


def _rules_in_words(game: GameSpec) -> str:
    words = game.base + (f" from {in_words(game.plugin)}" if game.plugin else "")
    options = f", with {write_options(game.options)}" if game.options else ""
    return f"{game.name}: {words}{options}"


def _check_secret(step: AuditStep, header: Header, published: str | None) -> None:
    actual = secret_hash(bytes.fromhex(header.secret))
    if actual != header.secret_hash.lower():
        step.fail(f"the secret's hash is {actual}, but the league states {header.secret_hash}")
    if published is not None and actual != published.lower():
        step.fail(f"the secret's hash is {actual}, but {published} was published")
    step.finish(f"its hash is {actual}" + (", as published" if published else ""))


def _check_match(report: Report, ledger: Ledger, plan: Plan, found: Found) -> bool:
    match = found.match if isinstance(found.match, MatchClaim) else None
    problems = []
    if found.number is not None:
        problems.append((report.schedule, ledger.tick(found.number, match)))
    elif match:
        problems.append((report.schedule, "it is not in the schedule"))
    if match is None:
        problems.append((report.moves, f"damaged: {found.match}"))
    elif match.game in plan.league.games and found.number and (bots := ledger.bots(found.number)):
        terms = terms_of(plan, match.game, found.number, bots)
        try:
            problems.append((report.decks, next(deck_problems(terms, found.number, match), None)))
            problems.append((report.moves, play_problem(terms, found.number, match, found)))
        except GameError as error:
            problems.append((report.moves, f"it cannot be played again: {error}"))
    for step, problem in problems:
        if problem:
            step.fail(f"{found.label}: {problem}")
    return not any(problem for _, problem in problems)


def _check_complete(report: Report, ledger: Ledger, running: bool) -> None:
    missing, numbers = ledger.missing()
    if running:
        report.unplayed = missing
        report.schedule.fail(f"the league is unfinished, with {count(missing, 'match')} missing")
    elif missing:
        for number in islice(numbers, min(missing, MAX_NAMED)):
            report.schedule.fail(f"{report.league}-{number}: it is missing")
        report.schedule.failures += max(missing - MAX_NAMED, 0)


def _agree(key: str, stated: object, fitted: object) -> bool:
    if isinstance(stated, float) and isinstance(fitted, float):
        return abs(stated - fitted) <= (_CHANCE_SLACK if key == "above_next" else _ELO_SLACK)
    return stated == fitted


def _allow_unshared_ranks(header: Header, fitted: dict[tuple[str, str], Standing]) -> None:
    """The first release numbered the rows 1, 2, 3 even where they tied."""
    stated = {(row.game, row.bot): row.rank for row in header.standings}
    listed: Counter[str] = Counter()
    unshared = {}
    for game, bot in fitted:
        listed[game] += 1
        unshared[game, bot] = listed[game]
    if stated == unshared:
        for key, rank in unshared.items():
            fitted[key].rank = rank


def _allow_exact_intervals(step: AuditStep, header: Header, ledger: Ledger) -> None:
    """The first release estimated no interval, in a field of any size that it took."""
    if EXACT_UP_TO < sum(not entry.excluded for entry in header.entries) <= MAX_BOTS:
        _check_ratings(exact := AuditStep(step.name), header, ledger, MAX_BOTS)
        if exact.failures < step.failures:
            step.problems, step.failures = exact.problems, exact.failures


def _check_ratings(
    step: AuditStep, header: Header, ledger: Ledger, exact_up_to: int = EXACT_UP_TO
) -> None:
    fitted = {(row.game, row.bot): row for row in ledger.standings(exact_up_to)}
    excluded = sum(entry.excluded for entry in header.entries)
    without = f", without {count(excluded, 'excluded bot')}" if excluded else ""
    step.finish(f"{count(len(fitted), 'rating')} fitted again{without}")
    if unstarted := {row.bot for row in fitted.values() if row.group == UNSTARTED}:
        step.note += (
            f", leaving out the matches of {count(len(unstarted), 'bot')} that never started"
        )
    if header.anchor:
        anchor = header.entries[header.anchor.position].name
        step.note += f", with {anchor} anchored at {header.anchor.elo:g}"
    if header.version == 1:
        _allow_unshared_ranks(header, fitted)
    for stated in header.standings:
        who, row = f"{stated.bot} at {stated.game}", fitted.pop((stated.game, stated.bot), None)
        if row is None:
            step.fail(f"{who}: the matches give no such row")
        elif wrong := [
            f"{key} is {getattr(row, key)}, not {value}"
            # An older export lacks the fields that were added since.
            for key, value in stated.model_dump(exclude_unset=True).items()
            if not _agree(key, value, getattr(row, key))
        ]:
            step.fail(f"{who}: {'; '.join(wrong)}")
    for game, bot in fitted:
        step.fail(f"{bot} at {game}: its row is missing")
