"""Seeded damage, for fuzzing the readers of files."""

_PIECES = [b"[", b"]", b"{a=1}", b'"', b"\\u0000", b"\\n", b"true", b"-1", b"1e999", b"9" * 30]
_PIECES += [b"\xff", b"\x00", b"\n", b"=", b"1979-05-27", b"[" * 2000, b"~nobody/", b"[]", b"."]


def mutated(data, rng):
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(data) + 1)
        piece = rng.choice([b"", rng.randbytes(1), rng.choice(_PIECES), rng.choice(_PIECES)])
        data = data[:start] + piece + data[start + rng.choice([0, 1, 4, 8]) :]
    return data
