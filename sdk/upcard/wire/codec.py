"""Turns the named tuples of the rules into protobuf messages with the same fields, and back."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from struct import Struct
from typing import Any, Generic, TypeVar, get_args, get_origin, get_type_hints

from google.protobuf.message import Message

from upcard.games.cards import Card

K = TypeVar("K")
V = TypeVar("V")
T = TypeVar("T")

_MEMO_LIMIT = 50_000
_MOST_CARDS = 52

fixed32 = Struct("<I").pack


class Memo(dict[K, V]):
    """A function's answers as a dict, which is far cheaper to consult than `lru_cache`.

    Calling a bound `__getitem__` is cheaper still than a subscript, which looks that method up.
    """

    def __init__(self, compute: Callable[[K], V]) -> None:
        self._compute = compute

    def __missing__(self, key: K) -> V:
        if len(self) >= _MEMO_LIMIT:
            self.clear()
        value = self[key] = self._compute(key)
        return value


def _varint(number: int) -> bytes:
    if number < 0x80:
        return bytes([number])
    return bytes([number & 0x7F | 0x80]) + _varint(number >> 7)


def headers(message: type[Message], field: str) -> Memo[int, bytes]:
    """For each length, the bytes that go before a payload of that length in this field."""
    tag = _varint(message.DESCRIPTOR.fields_by_name[field].number << 3 | 2)
    return Memo(lambda length: tag + _varint(length))


def embedder(message: type[Message], field: str) -> Callable[[bytes], bytes]:
    """A function that puts a serialized message into this field of another."""
    header = headers(message, field).__getitem__
    return lambda payload: header(len(payload)) + payload


def fixed32_tag(message: type[Message], field: str) -> bytes:
    """The bytes that go before a `fixed32` in this field."""
    return _varint(message.DESCRIPTOR.fields_by_name[field].number << 3 | 5)


def values(message: type[Message], field: str) -> Memo[Any, bytes]:
    """For each value, the bytes of a message that has only this field set."""
    return Memo(lambda value: message(**{field: as_fields(value)}).SerializeToString())


def template(message: type[Message], fields: str) -> Memo[tuple[Any, ...], bytes]:
    """The same for several fields, whose names are given apart by spaces."""
    names = fields.split()
    return Memo(lambda row: message(**dict(zip(names, row, strict=True))).SerializeToString())


def as_fields(value: Any) -> Any:
    """A named tuple as the dict that a message's constructor takes; anything else unchanged."""
    return value._asdict() if hasattr(value, "_asdict") else value


def _packers(message: type[Message], field: str) -> list[Callable[..., bytes]]:
    """For each count, a function that serializes so many cards as this field."""
    prefixes = map(headers(message, field).__getitem__, range(_MOST_CARDS + 1))
    # Each card's number is below 128, so it is its own one-byte varint.
    return [partial(Struct(f"{len(p)}s{count}B").pack, p) for count, p in enumerate(prefixes)]


def encoder(kind: Any, message: type[Message]) -> Callable[[Any], bytes]:
    """A function that serializes a named tuple whose lists of cards are its last fields.

    Protobuf messages may be concatenated, so each field is serialized once for each value and
    remembered. That is several times as fast as filling in a message for every turn.
    """
    hints = get_type_hints(kind)
    lists = [name for name in kind._fields if get_origin(hints[name]) is tuple]
    split = len(kind._fields) - len(lists)
    assert list(kind._fields[split:]) == lists
    known = [values(message, name) for name in kind._fields[:split]]
    places = [(place, _packers(message, name)) for place, name in enumerate(lists, split)]
    look_up: Any = dict.__getitem__

    def encode(value: Any) -> bytes:
        parts = [*map(look_up, known, value)]
        for place, packers in places:
            if cards := value[place]:
                parts.append(packers[len(cards)](*cards))
        return b"".join(parts)

    return encode


class Decoder(Generic[T]):
    """Reads a message into the named tuple with the same fields, guided by its annotations."""

    def __init__(self, kind: type[T]) -> None:
        self._kind = kind
        self._readers = [_reader(name, hint) for name, hint in get_type_hints(kind).items()]

    def __call__(self, message: Message) -> T:
        return self._kind(*[read(message) for read in self._readers])


_card = Memo[int, Card](Card).__getitem__


def _reader(name: str, hint: Any) -> Callable[[Any], Any]:
    if get_origin(hint) is tuple:
        return lambda message: tuple(map(_card, getattr(message, name)))
    optional = type(None) in get_args(hint)
    kind = get_args(hint)[0] if optional else hint
    if kind is Card and optional:
        return lambda message: _card(number) if (number := getattr(message, name)) else None
    convert: Any = Decoder(kind) if hasattr(kind, "_fields") else Memo(kind).__getitem__
    if optional:
        return lambda message: convert(getattr(message, name)) if message.HasField(name) else None
    return lambda message: convert(getattr(message, name))
