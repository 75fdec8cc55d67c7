"""Reads the games that people type. Only here is a file run because of its path."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from upcard.games import GAMES
from upcard.games.base import AnyGame
from upcard.games.options import changed_options, house_rule
from upcard.plugins import loading
from upcard_server.bots.typed_paths import located, with_slashes
from upcard_server.errors import InputError, bad_value, did_you_mean
from upcard_server.game_spec import GameSpec, PluginVersion
from upcard_server.games.kept import keep
from upcard_server.limits import MAX_GAMES

DEFAULT_GAMES = tuple(GAMES)[:2]
MAX_GAME_NAME = 200
"""An export takes no longer one."""
MAX_TYPED = 2000
"""Characters, for one game with its options."""

_PART = re.compile(
    r"""  (?P<option> [\w-]+ \s*=\s* [^,;\s]* )
        | openspiel: \w+ \( [^)]* \)
        | [\w:-]*? \s*: (?= \s* [\w-]+ \s*= )
        | (?P<file> (?: [^,;/\\\s] [^,;/\\]*? | (?: [^,;/\\\s] [^,;/\\]*+ )? [/\\] .*? )
            \.py (?= [\s:,;] | $ ) )
        | [^,;\s]+
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
"""An option, OpenSpiel's name(options), a name before its options, a file, or any other word.

A file's path may have spaces, and after its first slash commas too.
"""


def split_games(typed: Iterable[str], where: str = "") -> tuple[str, ...]:
    """One text for each game. Commas or spaces may separate games, and the options of each."""
    games = [game for text in typed for game in _split(text, where)]
    if not games:
        raise bad_value(where, f"name at least one game, from: {', '.join(GAMES)}.")
    if len(set(games)) > MAX_GAMES:
        raise bad_value(where, f"that is over {MAX_GAMES} games. Leave some out.")
    return tuple(dict.fromkeys(games))


def _split(text: str, where: str) -> list[str]:
    if len(text) > MAX_TYPED:
        raise bad_value(where, f"a game has over {MAX_TYPED:,} characters. Shorten it.")
    # Windows's cmd hands single quotes over.
    text = re.sub(r"^'(.*)'$", r"\1", text.strip())
    games: list[tuple[str, list[str]]] = []
    for part in _PART.finditer(text):
        word = part[0] if part["file"] else "".join(part[0].split())
        if part["option"] and not games:
            fix = 'Write the game first, as "66:target=11".'
            raise bad_value(where, f'"{word[:60]}" has no game. {fix}')
        if part["option"] or (games and word.startswith(":") and word != ":"):
            games[-1][1].append(word.lstrip(":"))
        elif word != ":":
            games.append((word if part["file"] or "=" in word else word.lower().rstrip(":"), []))
    return [f"{game}:{','.join(options)}" if options else game for game, options in games]


@dataclass(frozen=True)
class HouseRules:
    """A host's own names for games, each with what `--game` would take."""

    typed: Mapping[str, str] = field(default_factory=dict)
    file: Path = Path()
    """Where they are written. Their paths start at its folder."""

    def check(self, played: Iterable[GameSpec] | None) -> None:
        """Refuse a wrong one even if it is not played, and a list of games with none of them."""
        for name in self.typed:
            # A spare plug-in is not run, and need not be on this machine.
            if self.spelled_out(name).base in GAMES:
                self.spec(name)
        if self.typed and played is not None and not any(g.name in self.typed for g in played):
            raise InputError(
                f"{self.file}: no house rule is played. Name one in games, above [house_rules], "
                f'as games = ["{next(iter(self.typed))}"].'
            )

    def spec(self, name: str) -> GameSpec:
        """The game that one of the names stands for."""
        try:
            return _spec(self.spelled_out(name), self.file.parent.absolute(), self, name)
        except ValueError as error:
            raise _refusal(self._key(name), error) from None

    def spelled_out(self, name: str) -> loading.Typed:
        """Its base game and its options, which add to those of any house rule that it names."""
        chain, options = [name], dict[str, str]()
        while True:
            try:
                typed = loading.parse_game(self.typed[chain[-1]])
            except ValueError as error:
                raise _refusal(self._key(chain[-1]), error) from None
            options = typed.options | options
            # By its own name, a house rule means the installed game that it stands in for.
            if typed.base not in self.typed or typed.base == chain[-1]:
                return typed._replace(options=options)
            if typed.base in chain:
                circle = f"{typed.base} and {chain[-1]} are based on each other"
                raise bad_value(self._key(name), f"{circle}. Base one of them on a game.")
            chain.append(typed.base)

    def _key(self, name: str) -> str:
        return f"{self.file}: house_rules.{name}"


def named_games(
    typed: Iterable[str],
    where: str = "",
    origin: Path | None = None,
    house_rules: HouseRules | None = None,
) -> tuple[GameSpec, ...]:
    """The games named, each once. Paths start at `origin`."""
    games: dict[str, GameSpec] = {}
    for text in split_games(typed, where):
        try:
            game = _named(text, origin or Path.cwd(), house_rules or HouseRules())
        except ValueError as error:
            raise _refusal(where, error) from None
        if games.setdefault(game.name, game) != game:
            raise bad_value(where, f'two different games are called "{game.name}". Rename one.')
    return tuple(games.values())


def _refusal(where: str, error: ValueError) -> InputError:
    return bad_value(where, str(error) + ("" if str(error).endswith((".", "?")) else "."))


def _named(text: str, origin: Path, house_rules: HouseRules) -> GameSpec:
    typed = loading.parse_game(text)
    if typed.base not in house_rules.typed:
        return _spec(typed, origin, house_rules, None)
    if typed.options:
        raise ValueError(f"{typed.base} is a house rule. Give its options under house_rules")
    return house_rules.spec(typed.base)


def _spec(
    typed: loading.Typed, origin: Path, house_rules: HouseRules, name: str | None
) -> GameSpec:
    try:
        base, plugin = _base(typed, origin)
    except loading.UnknownGame:
        if any(game.rules and typed.base in game.rules._fields for game in GAMES.values()):
            fix = f"Give it a value after its game, as GAME:{typed.base}=VALUE"
            raise ValueError(f"{typed.base} is an option, and no game. {fix}") from None
        if house_rules.typed and not typed.base.startswith(loading.OPENSPIEL):
            others = [other for other in house_rules.typed if other != name]
            fix = did_you_mean(typed.base, [*GAMES, *others, *loading.entry_points_by_name()])
            raise ValueError(f'no game is called "{typed.base[:60]}". {fix}') from None
        raise
    game = house_rule(base, typed.options, name)
    if len(game.name) > MAX_GAME_NAME:
        fix = "Give them a short name under house_rules, in a file for --config"
        raise ValueError(f"these options make a name of over {MAX_GAME_NAME} characters. {fix}")
    return GameSpec(game.name, base.name, changed_options(game, base), plugin)


def _base(typed: loading.Typed, origin: Path) -> tuple[AnyGame, PluginVersion | None]:
    if typed.is_file:
        path = located(with_slashes(typed.base, origin), origin)
        source = loading.read_source(path)
        # By its name alone, as every other process will load it.
        game = loading.from_source(source, path.name)
        return game, PluginVersion("file", path.name, keep(source))
    if typed.base in GAMES:
        return GAMES[typed.base], None
    found = loading.installed(typed.base)
    return found.game, PluginVersion("package", found.package, found.version)
