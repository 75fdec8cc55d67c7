"""What --db means, and that no slip in it shows the password. Nothing here connects."""

import pytest

from upcard_server.cli.output import command
from upcard_server.errors import InputError
from upcard_server.locations import is_path
from upcard_server.store.conninfo import address, connection_options

ADA = {"user": "ada", "host": "db", "dbname": "cards"}
MEANINGS = {
    "postgres://ada:hush@db:5/cards": ADA | {"password": "hush", "port": "5"},
    "postgresql+psycopg://ada:hush%40%2F@db/cards": ADA | {"password": "hush@/"},
    "postgresql://ada:h/u?s#h%zz:hush@db/cards": ADA | {"password": "h/u?s#h%zz:hush"},
    "postgresql://ada@corp:hush@db/cards": ADA | {"user": "ada@corp", "password": "hush"},
    "postgresql://db:5/cards?user=ada&password=a@hush": ADA | {"port": "5", "password": "a@hush"},
    "postgresql://db/cards?user=ada&pass%77ord=hush": ADA | {"password": "hush"},
    "postgresql:///?sslpassword=hush": {"sslpassword": "hush"},
    "postgresql://a:1,[::1]:2,c/?password=hush": {
        "host": "a,::1,c",
        "port": "1,2,",
        "password": "hush",
    },
    "postgresql://ada:hush@/cards?host=a:1&host=b:2": ADA
    | {"host": "a,b", "port": "1,2", "password": "hush"},
    "postgresql://ada:hush@%2Frun%2Fpg/cards": ADA | {"host": "/run/pg", "password": "hush"},
    "host=db dbname=cards user=ada password = 'a hush://'": ADA | {"password": "a hush://"},
    "password=hush": {"password": "hush"},
}
SLIPS = [
    "postgresql://ada:a@hush@db/cards",
    "postgresql://ada:a@hush/hush@db/cards",
    "postgresql://ada:a@hush?hush@db/cards",
    "postgresql://ada:a@hush?hush=hush@db/cards",
    "postgresql://ada:hush/cards",
    "postgresql://db/cards&password=hush",
    "postgresql://db/cards?sslmode=require?password=hush",
    "postgresql://db/cards?sslmode=require;password=hush",
    "postgresql://db/cards?password=a&hush",
    "postgresql://db/cards?password=a&hush=hush",
    "postgresql://db:5/cards?Password=a@hush",
    "postgresql://db/cards?password=hush%00",
    "postgresql://db/cards password=hush",
    "postgresql://ada:hush@a..b/cards",
    "postgresql://ada:hush\udcff@db/cards",
    "postgresql:/ada:hush@db/cards",
    "jdbc:postgresql://db/cards?password=hush",
    "mysql://ada:hush@db/cards",
    "ada:hush@db/cards",
    "host=db password=a hush",
    "host=db password=a hush=hush",
    "host=db password='hush",
    "host=db user= password=hush",
    "host=db;password=hush",
    "Server=db;User Id=ada;Password=hush",
    "dbname=postgresql://ada:hush@db/cards",
    "club/host=db password=hush",
]


@pytest.mark.parametrize("location", MEANINGS)
def test_an_address_is_understood_and_shown_without_its_password(location):
    assert not is_path(location)
    options = connection_options(location)
    assert options == MEANINGS[location]
    assert "hush" not in address(options)
    assert command(location, "resume") == "upcard resume --db URL"


@pytest.mark.parametrize("location", SLIPS, ids=ascii)
def test_a_slip_is_refused_without_being_quoted(location):
    assert not is_path(location)
    with pytest.raises(InputError, match=r"postgresql://|Did you mean") as error:
        connection_options(location)
    assert "hush" not in str(error.value)


def test_a_misspelt_option_gets_the_nearest():
    with pytest.raises(InputError, match='Did you mean "sslmode"'):
        connection_options("postgresql://db/cards?sslmod=require")


@pytest.mark.parametrize("path", ["lr=0.1.db", "runs/user=ada.db", "./host=a", "me@home.db"])
def test_a_file_may_have_an_odd_name(upcard, path):
    assert f"{path.removeprefix('./')}: no such database" in upcard.refusal("leagues", "--db", path)


def test_keywords_never_make_a_file_nor_pass_over_one_that_was_made(upcard):
    location = "host=db password=hush oops"
    assert "hush" not in upcard.refusal("league", "--db", location)
    assert not list(upcard.folder.iterdir())
    upcard.write(location, "")
    said = upcard.refusal("leagues", "--db", location)
    assert "Rename the file" in said and "hush" not in said
