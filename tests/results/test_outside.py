"""A file of results is read however it was saved, or refused with the line and the value."""

import pytest

from upcard_server.errors import InputError
from upcard_server.results import outside

HEADER = "first,second,first_score\n"
PLAIN = HEADER + "Zoë,bob,1\nbob,Zoë,0.5\nbob,Zoë,0\n"


def read(tmp_path, data, encoding=None):
    path = tmp_path / "results.csv"
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    found = outside.read_results(str(path), encoding)
    names, results = found.names, found.games[outside.GAME]
    rows = zip(results.first, results.second, results.score, strict=True)
    return [(names[a], names[b], score) for a, b, score in rows]


@pytest.mark.parametrize(
    "data",
    [
        *(PLAIN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-32", "cp1252")),
        ("\ufeff" + PLAIN).encode("utf-16-be"),
        *(PLAIN.replace(",", separator) for separator in ("\t", "|", " , ")),
        *(PLAIN.replace("\n", ending) for ending in ("\r\n", "\r", "\n,,\n\n")),
        f"```csv\n{PLAIN}```\n",
        "sep=;\nSpring, first half\n\n" + PLAIN.replace(",", ";").replace(".", ","),
        PLAIN.replace("ë", "e\u0308", 1) + HEADER,
        HEADER + "Zoë,bob,1E+00\nBOB,zoë,5.0e-01\nbob.,Zoë,0\n",
        "Result,Note,BLACK,White\n1-0,x,bob,Zoë\n1/2-1/2,,Zoë,bob\n0:1,,Zoë,bob",
        'First,Second,First Score\nZoë,bob,1.00\nbob,Zoë,"0,5"\nbob,Zoë,0.0\n',
    ],
)
def test_every_way_of_saving_gives_the_same_results(tmp_path, data):
    assert read(tmp_path, data) == [("Zoë", "bob", 1), ("bob", "Zoë", 0.5), ("bob", "Zoë", 0)]


def test_utf_16_without_a_bom_is_read_once_it_is_named(tmp_path):
    with pytest.raises(InputError, match=r"--encoding .*utf-16"):
        read(tmp_path, PLAIN.encode("utf-16-be"))
    assert read(tmp_path, PLAIN.encode("utf-16-be"), "utf-16-be") == read(tmp_path, PLAIN)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ("", "there is no header"),
        (HEADER, "no results"),
        ("first,second\na,b\n", 'line 1: the header has no column "first_score"'),
        ("first,second,score,result\n", "could both be"),
        (HEADER + "\na,b,2\n", "line 3: '2' is not a score"),
        (HEADER + "a,b\n", "line 2: '' is not a score"),
        (HEADER + "a,b,0,5\n", "line 2: 'a,b,0,5' has more cells"),
        (HEADER + "a, a,1\n", "line 2: 'a' is on both sides"),
        (HEADER + "a,,1\n", "line 2: a player's name is missing"),
        (HEADER + '"a,b,1\na,b,1\n', "line 2: not valid CSV"),
        (b"PK\x03\x04", "workbook"),
        pytest.param("x" * 200_000, "100,000 characters", id="long line"),
        pytest.param(
            HEADER + "".join(f"a,{n},1\n" for n in range(10_020)), "10,020 players", id="players"
        ),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, data, words):
    with pytest.raises(InputError, match=words):
        read(tmp_path, data)


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_RESULTS"])
def test_a_file_past_a_limit_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(outside, limit, 2)
    with pytest.raises(InputError, match="over the limit of 2 "):
        read(tmp_path, PLAIN)


def test_an_unfinished_game_is_counted_and_enters_nobody(tmp_path):
    (tmp_path / "r.csv").write_text(PLAIN + "cy,bob, *\n", encoding="utf-8")
    found = outside.read_results(str(tmp_path / "r.csv"))
    assert (found.names, found.skipped) == (["Zoë", "bob"], {"unfinished": 1})


def test_a_table_with_a_column_of_pgn_is_still_a_table(tmp_path):
    data = 'white,black,result,pgn\na,b,1-0,"[Event ""x""]\n[White ""c""]\n1. e4 0-1"\n'
    assert read(tmp_path, data) == [("a", "b", 1)]
