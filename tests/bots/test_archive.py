import struct
import zipfile

import pytest

from upcard_server.bots.archive import unpacked
from upcard_server.errors import InputError


def zipped(folder, *names):
    with zipfile.ZipFile(folder / "bot.zip", "w") as archive:
        for name in names:
            archive.writestr(name, "x" * 1000)
    return folder / "bot.zip"


def test_a_truncated_zip_is_refused(tmp_path):
    path = zipped(tmp_path, "bot.toml")
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(InputError, match=r"cannot be unzipped .* Zip it again"):
        unpacked(path, "bot.zip")


def test_a_million_files_are_refused_without_reading_their_names(tmp_path, monkeypatch):
    path = zipped(tmp_path, "a")
    data = path.read_bytes()
    start, end = data.index(b"PK\1\2"), data.index(b"PK\5\6")
    directory = data[start:end] * 10**6
    last = struct.pack("<4s4H2LH", b"PK\5\6", 0, 0, 0xFFFF, 0xFFFF, len(directory), start, 0)
    path.write_bytes(data[:start] + directory + last)
    monkeypatch.delattr(zipfile, "ZipInfo")
    with pytest.raises(InputError, match="at most 10,000 files"):
        unpacked(path, "bot.zip")


@pytest.mark.parametrize("names", [("a", "a/b"), ("a/b", "a"), ("a", "a/b/c")])
def test_a_file_and_a_folder_of_one_name_are_refused(tmp_path, names):
    with pytest.raises(InputError, match="a file and a folder share a name"):
        unpacked(zipped(tmp_path, *names), "bot.zip")


@pytest.mark.parametrize(("raw", "name"), [(b"\x82\x82", "éé"), ("é".encode(), "é")])
def test_names_in_a_dos_code_page_or_unmarked_utf8_are_read(tmp_path, raw, name):
    path = zipped(tmp_path, "QQ.py")
    path.write_bytes(path.read_bytes().replace(b"QQ.py", raw + b".py"))
    assert [file.name for file in unpacked(path, "bot.zip").iterdir()] == [f"{name}.py"]


def test_a_name_falsely_marked_as_utf8_is_refused(tmp_path):
    path = zipped(tmp_path, "é.py")
    path.write_bytes(path.read_bytes().replace("é.py".encode(), b"\xff\xff.py"))
    with pytest.raises(InputError, match="cannot be unzipped"):
        unpacked(path, "bot.zip")


def test_a_lower_limit_holds_for_a_zip_that_was_unpacked_before(tmp_path):
    path = zipped(tmp_path, "bot.toml")
    unpacked(path, "bot.zip", max_bytes=1000)
    with pytest.raises(InputError, match="unpacks to over"):
        unpacked(path, "bot.zip", max_bytes=999)
