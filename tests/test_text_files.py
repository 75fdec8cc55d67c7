"""Bytes become the text that was saved, or the user is told what was taken and how to say."""

import gzip
import io

import pytest

from upcard_server.errors import InputError
from upcard_server.text_files import as_text, stream_as_text

# Scored as prose, each of these is taken for another encoding or for none.
WESTERN = ["É", "name\nÉÉÉÉ\nÉÉÉÉ B\n", "name\n€uro\n€uro B\n€uro C\n", "“x”\n", "a;b;½-½\n"]
CYRILLIC = "name\nСтудент Първи\n"  # noqa: RUF001


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_unicode_is_read_without_a_remark(encoding, caplog):
    for text in (*WESTERN, CYRILLIC, "# محمد\n", "张伟", ""):
        assert as_text(text.encode(encoding), "a.csv").read() == text
    assert not caplog.messages


@pytest.mark.parametrize("text", [*WESTERN, pytest.param("a,b,1\n" * 2_000_000 + "Zoë", id="long")])
def test_windows_1252_is_read_with_a_remark(text, caplog):
    assert as_text(text.encode("cp1252"), "a.csv").read() == text
    [remark] = caplog.messages
    assert "a.csv" in remark and "Windows-1252" in remark and "--encoding" in remark


def test_a_comment_in_any_code_page_does_not_stop_a_file():
    assert as_text("# 。\nrun".encode("shift_jis"), "bot.toml").read().endswith("\nrun")


@pytest.mark.parametrize("encoding", ["cp1251", "KOI8-R", "utf-16-be"])
def test_a_given_encoding_is_taken_without_a_remark(encoding, caplog):
    assert as_text(CYRILLIC.encode(encoding), "a.csv", encoding).read() == CYRILLIC
    assert not caplog.messages


@pytest.mark.parametrize(
    ("data", "encoding", "words"),
    [
        (b"Zo\xeb", "utf-8", "a.csv is not text in utf-8. .* --encoding"),
        (b"name", "utf-16", "a.csv is not text in utf-16. .* --encoding"),
        ("name".encode("utf-16")[:-1], None, "a.csv is not text .* --encoding"),
        (b"", "klingon", 'there is no encoding "klingon"'),
        (b"ab", "hex", 'there is no encoding "hex"'),
    ],
)
def test_what_cannot_be_read_is_refused_with_the_fix(data, encoding, words):
    with pytest.raises(InputError, match=words):
        as_text(data, "a.csv", encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_gzipped_stream_is_read_line_by_line(encoding):
    data = gzip.compress('{"name": "Zoë"}\r\n{}'.encode(encoding))
    assert list(stream_as_text(gzip.GzipFile(fileobj=io.BytesIO(data)))) == [
        '{"name": "Zoë"}\n',
        "{}",
    ]
