"""Where a folder's versions are built outside the sandbox, each on the products of the last.

A workspace never moves, since builds record their own path. A version plays from a copy of it,
which may still point into it: through an rpath, say, or a virtual environment. So a workspace
goes to the next version only when no process has a lease on the last, which then stops being made.
"""

from __future__ import annotations

import asyncio
import hashlib
import json
import os
import secrets
import shutil
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from upcard_server.bots import edits
from upcard_server.bots.cache import last_used, lend, locked, own_writing, take_back
from upcard_server.bots.cache_size import account
from upcard_server.bots.trees import below, is_link, remove_tree

KEPT = 4
"""Workspaces for one folder, besides those whose versions are in use."""
_SETTINGS = ("PATH", "CC", "CXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "JAVA_HOME")
"""Environment variables that choose a compiler or its flags, which make and CMake do not watch."""
_FOLDER = "folder"
_HEX = "[0-9a-f]"
_TICK_SECONDS = 1.02
"""Some tools compare whole seconds, and a file's time may lag the clock."""


@dataclass(frozen=True)
class Recipe:
    """What a build is made from."""

    command: str
    settings: str
    sources: dict[str, str]

    @classmethod
    def of(cls, command: str, directory: Path) -> Recipe:
        """For a directory that holds a bot's files, and no products yet."""
        settings = ascii([os.environ.get(name) for name in _SETTINGS])
        return cls(
            command, settings, {path: _digest(directory / path) for path in _list(directory)}
        )

    def follows(self, last: Recipe) -> bool:
        """Whether it can be built on what that one made."""
        same = (self.command, self.settings) == (last.command, last.settings)
        return same and edits.is_incremental(last.sources, self.sources)


@dataclass(frozen=True)
class _Record:
    """A workspace's last good build."""

    recipe: Recipe
    listing: dict[str, str]
    finished: float
    """The time of its newest file."""
    failed: Recipe | None = None
    """What has failed here since."""


class Workspace:
    """One place to build in. Get one from `reused` or `fresh`."""

    def __init__(self, root: Path) -> None:
        self.path = root / "bot"
        """Where the build runs."""
        self._root, self._good, self._file = root, root / "good", root / "record.json"
        self._borrower, self._bots = root / "borrower", root.parents[2]
        self._record: _Record | None = None
        self._restored: set[str] = set()
        self._before: dict[str, str] = {}
        self.edited: set[str] = set()
        """The files that differ from its last good build's."""

    async def update(self, recipe: Recipe, directory: Path) -> None:
        """Bring the last good build's sources up to date with those in `directory`."""
        assert self._record
        last = self._record.recipe.sources
        await asyncio.sleep(int(self._record.finished) + _TICK_SECONDS - time.time())
        self.edited = edits.edited(last, recipe.sources)
        products = (self.path / path for path in self._record.listing if path not in last)
        for path in edits.leftovers(self.edited, filter(Path.is_file, products)):
            path.unlink()
        # A tool that keeps its products elsewhere has seen the edits of a failed build too.
        undone = self._restored & last.keys()
        for name in sorted(self.edited | undone | edits.outdated(last, recipe.sources, directory)):
            if recipe.sources[name]:
                # With the time of now, even if the contents are those of an older version.
                (self.path / name).unlink(missing_ok=True)
                shutil.copy(directory / name, self.path / name)
            else:
                (self.path / name).mkdir(exist_ok=True)
        self._before = _list(self.path)

    def missed_the_edit(self) -> bool:
        """Whether the build has written nothing, as when a rule does not list its sources."""
        return any(map(edits.needs_building, self.edited)) and _list(self.path) == self._before

    def publish(self, recipe: Recipe, directory: Path) -> None:
        """Replace `directory` with a copy of the build that has just succeeded."""
        listing = _list(self.path)
        remove_tree(directory)
        shutil.copytree(self.path, directory, symlinks=True, copy_function=_copy_file)
        self._borrower.write_text(directory.name, "utf-8")
        lend(directory, self._root)
        remove_tree(self._good)
        times = ((self.path / path).lstat().st_mtime for path in listing)
        # A build that rewrites its sources, with `patch` say, cannot be run on them again.
        if any(_digest(self.path / path) != digest for path, digest in recipe.sources.items()):
            recipe = replace(recipe, command="")
        self._record = _Record(recipe, listing, max(times, default=0))

    def note_failure(self, recipe: Recipe) -> None:
        """Have the next try of these same files start from nothing, in case that helps."""
        assert self._record
        self._record = replace(self._record, failed=recipe)

    def discard(self) -> None:
        """Have it deleted, once it is let go."""
        self._record = None

    @classmethod
    @contextmanager
    def reused(cls, folder: Path, recipe: Recipe, directory: Path) -> Iterator[Workspace | None]:
        """A workspace of this folder's, as its last good build left it, if one is fit and free."""
        for root in _roots(folder, directory)[:KEPT]:
            with locked(root) as mine:
                workspace = cls(root)
                record = workspace._read() if mine else None
                if not record or not recipe.follows(record.recipe) or record.failed == recipe:
                    continue
                # After the clock has been put back, no edit would look new.
                if record.finished > time.time() or not workspace._free():
                    continue
                with workspace._working():
                    try:
                        if not workspace._restore(record.listing):
                            continue
                    except OSError:
                        continue
                    workspace._record = record
                    yield workspace
                    return
        yield None

    @classmethod
    @contextmanager
    def fresh(cls, folder: Path, directory: Path) -> Iterator[Workspace]:
        """A new workspace for this folder, with a copy of the files in `directory`."""
        workspace = cls(_home(folder, directory) / secrets.token_hex(4))
        with own_writing():
            workspace._root.parent.mkdir(parents=True, exist_ok=True)
        with locked(workspace._root), workspace._working():
            shutil.copytree(directory, workspace.path)
            yield workspace
        for root in _roots(folder, directory)[KEPT:]:
            with suppress(OSError):
                evict(root)

    def _read(self) -> _Record | None:
        try:
            fields = json.loads(self._file.read_bytes())
            for key in ("recipe", "failed"):
                fields[key] = fields[key] and Recipe(**fields[key])
            return _Record(**fields)
        except (OSError, ValueError, TypeError, KeyError):
            return None

    @contextmanager
    def _working(self) -> Iterator[None]:
        """It has no record meanwhile. If Upcard is killed, the build may be left running there."""
        self._file.unlink(missing_ok=True)
        try:
            yield
        finally:
            if self._record:
                with suppress(OSError):
                    self._file.write_text(json.dumps(asdict(self._record)), "utf-8")
            else:
                remove_tree(self._root)
            account(self._bots.parent, self._root)

    def _version(self) -> Path | None:
        """The copy that was last made of it."""
        name = self._borrower.read_text("utf-8") if self._borrower.exists() else ""
        return self._bots / name if name else None

    def _free(self) -> bool:
        """Take it back from its version, unless that is in use."""
        version = self._version()
        return not version or take_back(version, self._root, self._good)

    def _restore(self, listing: dict[str, str]) -> bool:
        """Undo whatever a failed build or a playing bot has written. False if it cannot be."""
        found = _list(self.path)
        for name in sorted(found, reverse=True):
            if found[name] != listing.get(name):
                path = self.path / name
                path.rmdir() if found[name] == _FOLDER else path.unlink()
        self._restored = {name for name in listing if found.get(name) != listing[name]}
        for name in sorted(self._restored):
            if listing[name] == _FOLDER:
                (self.path / name).mkdir()
            elif _describe(self._good / name) == listing[name]:
                shutil.copy2(self._good / name, self.path / name, follow_symlinks=False)
            else:
                return False
        return True


def survey(bots: Path) -> Iterator[tuple[Path, float]]:
    """Every workspace, and when it or its version was last used, or 0 if neither is whole."""
    for root in (bots / "workspaces").glob(f"{_HEX * 16}/{_HEX * 8}"):
        workspace, used = Workspace(root), 0.0
        with suppress(OSError):
            used = last_used(version) if (version := workspace._version()) else 0
            used = max(used, workspace._file.stat().st_mtime)
        yield root, used


def evict(root: Path) -> bool:
    """Delete a workspace, with the version that may point into it. False if either is in use."""
    workspace = Workspace(root)
    with locked(root) as mine:
        if not (mine and workspace._free()):
            return False
        # It ends with no record, and so is deleted.
        with workspace._working():
            pass
    # No other workspace will have its name.
    with suppress(OSError):
        root.with_suffix(".lock").unlink()
    return True


def _home(folder: Path, directory: Path) -> Path:
    return directory.with_name("workspaces") / hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]


def _roots(folder: Path, directory: Path) -> list[Path]:
    """A folder's workspaces, the last used first."""
    times = {}
    for root in _home(folder, directory).glob("????????"):
        with suppress(FileNotFoundError):
            times[root] = root.stat().st_mtime_ns
    return sorted(times, key=times.__getitem__, reverse=True)


def _list(top: Path) -> dict[str, str]:
    """Everything below a folder, each with words that change when it does."""
    return {path.relative_to(top).as_posix(): _describe(path) for path in below(top)}


def _describe(path: Path) -> str:
    status = path.lstat()
    if is_link(path):
        return f"link to {path.readlink()}"
    return _FOLDER if stat.S_ISDIR(status.st_mode) else f"{status.st_size} {status.st_mtime_ns}"


def _digest(path: Path) -> str:
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _copy_file(source: str, copy: str) -> None:
    """Leaves out the pipes and sockets of a build tool's daemon."""
    if Path(source).is_file():
        shutil.copy2(source, copy)
