"""Without --force, a command replaces only a file of its own kind. It never replaces a database."""

import gzip
import shutil
import tarfile

import pytest

from tests.harness import ROOT, Upcard
from upcard_server.bots import starters
from upcard_server.errors import InputError
from upcard_server.store.database import Database

RELEASES = sorted(path.parent for path in ROOT.glob("tests/release/*/surface.json"))
EXPORT, SAVE = ["export", "--out"], ["reproduce", "1", "--move", "1", "--save"]


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    upcard = Upcard(tmp_path_factory.mktemp("played"))
    upcard.run("league", "greedy", "random", "--game", "66", "--matches", 2, "--jobs", 1)
    return upcard


@pytest.mark.parametrize(
    ("command", "own", "other"),
    [(EXPORT, "export.jsonl.gz", "turn-66.json"), (SAVE, "turn-66.json", "export.jsonl.gz")],
)
def test_only_a_file_of_the_commands_own_kind_is_replaced(played, command, own, other):
    path = played.folder / f"{command[0]}.py"
    strangers = [b"import upcard\n", b'{"game": "66"}', b"7", gzip.compress(b"notes")]
    for data in (*strangers, (RELEASES[0] / other).read_bytes()):
        path.write_bytes(data)
        assert "or replace it with --force" in played.refusal(*command, path)
        assert path.read_bytes() == data
    played.run(*command, path, "--force")
    written = path.read_bytes()
    assert written != data
    for data in (written, b"", (RELEASES[0] / own).read_bytes()):
        path.write_bytes(data)
        played.run(*command, path)
        assert path.read_bytes() == written


def test_force_replaces_no_database_nor_its_log(played):
    other = played.folder / "other.db"
    with Database(str(other), create=True) as db, db.writing():
        for command, name in [(EXPORT, "upcard.db"), (SAVE, "other.db"), (EXPORT, "other.db-wal")]:
            assert "is a database" in played.refusal(*command, name, "--force")
    link = played.folder / "proto/upcard/v1/card.proto"
    link.parent.mkdir(parents=True)
    link.symlink_to(other)
    assert "is a database" in played.refusal("proto", "--force")


def test_proto_writes_nothing_while_a_file_is_edited(upcard):
    *_, missing, edited = (upcard.folder / name for name in upcard.run("proto").stdout.split())
    original = edited.read_bytes()
    edited.write_bytes(original.replace(b"\n", b"\r\n"))
    upcard.run("proto")
    edited.write_bytes(original + b"// mine\n")
    missing.unlink()
    assert f"{edited.name} is there already" in upcard.refusal("proto")
    assert edited.read_bytes().endswith(b"// mine\n") and not missing.exists()
    upcard.run("proto", "--force")
    assert edited.read_bytes() == original and missing.exists()


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_later_protocol_replaces_the_files_of_a_release(release, tmp_path, monkeypatch):
    later, out = shutil.copytree(ROOT / "proto", tmp_path / "later"), tmp_path / "out"
    for path in later.rglob("*.proto"):
        path.write_text(path.read_text() + "// later\n")
    monkeypatch.setattr(starters, "shipped", lambda _: later)
    with tarfile.open(release / "proto.tar.xz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            (out / member.name).parent.mkdir(parents=True, exist_ok=True)
            (out / member.name).write_bytes(archive.extractfile(member).read())
    assert all(path.read_text().endswith("// later\n") for path in starters.write_protocol(out))
    monkeypatch.undo()
    with pytest.raises(InputError, match="not as Upcard wrote it"):
        starters.write_protocol(out)
