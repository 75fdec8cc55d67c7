"""Takes what a sandboxed build has made out of the sandbox, trusting none of it."""

from __future__ import annotations

import os
import shutil
import stat
from pathlib import Path

from upcard_server.limits import BUILD_FOLDER_FILES, BUILD_FOLDER_MB

_MAX_DEPTH = 50
_MAX_PATH_BYTES = 2000


class TooMuch(Exception):
    """The build's folder is over a limit. The message says which."""


def keep_products(folder: int, target: Path) -> None:
    """Replace `target` with a copy of an open folder, in which nothing is running any more.

    Links are copied as links, and mean something only in the sandbox. Pipes and sockets are left
    out, and so are owners and modes.
    """
    shutil.rmtree(target)
    source, pending, files, size = Path(f"/proc/self/fd/{folder}"), [Path()], 0, 0
    while pending:
        parent = pending.pop()
        (target / parent).mkdir()
        (target / parent).chmod(0o755)
        _allow(source / parent)
        for entry in os.scandir(source / parent):
            path, status = parent / entry.name, entry.stat(follow_symlinks=False)
            # By length, since a sparse or hard-linked file grows when it is copied.
            files, size = files + 1, size + status.st_size
            if files > BUILD_FOLDER_FILES or size > BUILD_FOLDER_MB << 20:
                raise TooMuch(f"more than {BUILD_FOLDER_MB} MB or {BUILD_FOLDER_FILES:,} files")
            if len(path.parts) > _MAX_DEPTH or len(os.fsencode(path)) > _MAX_PATH_BYTES:
                raise TooMuch(f"a path over {_MAX_DEPTH} deep or {_MAX_PATH_BYTES:,} bytes long")
            if stat.S_ISLNK(status.st_mode):
                (target / path).symlink_to((source / path).readlink())
            elif stat.S_ISDIR(status.st_mode):
                pending.append(path)
            elif stat.S_ISREG(status.st_mode):
                _allow(source / path)
                shutil.copyfile(source / path, target / path)
                (target / path).chmod(0o755)
                # Python trusts its bytecode only while the source keeps its time.
                os.utime(target / path, ns=(status.st_atime_ns, status.st_mtime_ns))


def _allow(path: Path) -> None:
    """Undo a `chmod 0`, which does not hinder root."""
    if os.geteuid():
        path.chmod(0o700)


def open_to_all(folder: Path) -> None:
    """Let the sandbox's user read a folder of our own making, whatever the umask."""
    for parent, _, names in os.walk(folder):
        for path in (Path(parent), *(Path(parent, name) for name in names)):
            if not path.is_symlink():
                path.chmod(0o755)
