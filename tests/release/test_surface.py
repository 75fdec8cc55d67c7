"""All that a release's surface.json lists is still offered, and is still used in the same way."""

import ast
import json
import shlex
import signal
import subprocess
import sys
import tomllib

import pytest

from tests.harness import wait_for
from tests.release.releases import HERE, running


@pytest.fixture(scope="module")
def today():
    command = [sys.executable, HERE / "list_surface.py", "--everything"]
    return json.loads(subprocess.check_output(command))


def lost(released, offered):
    return sorted(set(released) - set(offered))


def test_every_command_keeps_its_flags_and_demands_no_new_one(release, today):
    assert not lost(release.surface["commands"], today["commands"])
    for name, released in release.surface["commands"].items():
        flags = today["commands"][name]["flags"]
        # A flag may become optional, or repeatable.
        eased = [*flags, *(flag.replace("...", "") for flag in flags)]
        kept = [*eased, *(f"{flag} (required)" for flag in eased)]
        assert not lost(released["flags"], kept), name
        assert not lost([flag for flag in flags if "required" in flag], released["flags"]), name


def test_every_command_keeps_its_arguments_and_demands_no_new_one(release, today):
    for name, released in release.surface["commands"].items():
        old, new = released["arguments"], today["commands"][name]["arguments"]
        assert len(new) >= len(old), name
        assert sum("required" in a for a in new) <= sum("required" in a for a in old), name
        for before, now in zip(old, new, strict=False):
            assert "repeatable" in now or "repeatable" not in before, name


def test_every_route_keeps_its_method(release, today):
    assert not lost(release.surface["routes"], today["routes"])


def test_the_api_describes_every_parameter_and_field(release, today):
    for route, released in release.surface["api"].items():
        for part, names in released.items():
            assert not lost(names, today["api"][route][part]), (route, part)


def test_rows_keep_their_fields(release, restored):
    for command, fields in release.surface["fields"].items():
        # The rest are compared value by value, with the stored leagues.
        if f"{command} --format json" not in release.answers["rows"]:
            assert not lost(fields, restored.rows(*shlex.split(command), status=None)[0]), command


def test_commands_exit_as_they_did(release, restored):
    released = release.surface["exits"]
    assert {c: restored.run(*shlex.split(c), status=None).returncode for c in released} == released


@pytest.mark.slow
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGHUP", 129)])
def test_a_signal_ends_a_league_with_its_own_status(upcard, name, status):
    upcard.bot("stuck", "open('started', 'w').close(); time.sleep(200)")
    number = signal.Signals[name]
    # In the background or under nohup, the command would inherit an ignored signal.
    before = signal.signal(number, signal.SIG_DFL)
    try:
        terms = "--move-time", "5m", "--jobs", 1
        with running(upcard, "league", "stuck.py", "random", *terms) as league:
            wait_for((upcard.folder / "started").exists)
            league.send_signal(number)
            assert league.wait(60) == status
    finally:
        signal.signal(number, before)


@pytest.mark.parametrize(
    ("file", "command"),
    [
        ("folder/bot.toml", "league folder 'a=exit 1' --game schnapsen --matches 2"),
        ("precise.toml", "league --config precise.toml 'steady=exit 1' 'a=exit 1'"),
        ("one_game.toml", "league --config one_game.toml"),
    ],
)
def test_every_key_of_a_bot_or_league_file_is_taken(release, upcard, file, command):
    """The keys of cup.toml are taken when the stored competition is served again."""
    release.unpack("inputs.tar.xz", upcard.folder)
    assert list(tomllib.loads((upcard.folder / file).read_text())) == release.surface["toml"][file]
    upcard.run(*shlex.split(command))


def test_every_name_of_the_sdk_can_be_imported(release, today):
    assert not lost(release.surface["sdk"], today["sdk"])


def test_every_call_of_the_sdk_means_what_it_did(release, today):
    changed = {
        name: f"{old} is now {today['sdk'][name]}"
        for name, old in release.surface["sdk"].items()
        if old and name in today["sdk"] and not takes_every_call(old, today["sdk"][name])
    }
    assert not changed


def takes_every_call(old, new):
    if not new:
        return False
    (order, defaults), (new_order, new_defaults) = parameters(old), parameters(new)
    return (
        new_order[: len(order)] == order
        and not lost(defaults, new_defaults)
        and all(new_defaults[name] == value for name, value in defaults.items() if value)
        and all(new_defaults[name] for name in lost(new_defaults, defaults))
    )


def parameters(signature):
    """The names that may be passed by position, and each name's default or None."""
    found = ast.parse(f"def f{signature}: pass").body[0].args
    order = [parameter.arg for parameter in [*found.posonlyargs, *found.args]]
    names = order + [parameter.arg for parameter in found.kwonlyargs]
    values = [None] * (len(order) - len(found.defaults)) + found.defaults + found.kw_defaults
    defaults = {name: v and ast.unparse(v) for name, v in zip(names, values, strict=True)}
    stars = {"*": found.vararg, "**": found.kwarg}
    return order, defaults | {star: "..." for star, there in stars.items() if there}
