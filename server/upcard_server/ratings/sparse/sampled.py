"""A covariance too large to hold, estimated from a fixed sample of the errors that it describes.

The error is a linear function of independent noise. Plain sampling would leave a variance off by
the root of 2 / samples, so two parts of it are worked out exactly and only the rest is sampled:

- the few directions in which most players err together, as two barely linked groups do;
- each player's own error, were its opponents' strengths known, as a control variate.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from upcard_server.ratings.results import Floats, Ints
from upcard_server.ratings.sparse.curvature import Curvature

_DIRECTIONS = 16
_TOLERANCE = 1e-3
_COLUMNS = 32
"""Samples are solved for in blocks that fit the processor's cache."""
_SOURCES = 1 << 13
"""Noise is drawn for this many sources at a time, to bound memory."""


class Term(NamedTuple):
    """A part of the error: `factor` times the noise, divided by the curvature plus `shift`."""

    shift: float
    factor: sparse.csc_matrix
    """Players by sources of noise. All terms have the same sources."""


class SampledCovariance:
    """The same terms always give the same figures."""

    def __init__(self, curvature: Curvature, terms: Sequence[Term], samples: int) -> None:
        self._curvature, self._shifts = curvature, [term.shift for term in terms]
        own = [sparse.diags(1 / (curvature.diagonal + shift)) @ factor for shift, factor in terms]
        self._own = sparse.csr_matrix(sum(own))
        """Times the noise, each player's own error."""
        self._own_variance: Floats = _row_sums(self._own.multiply(self._own))

        # Arrays that come before the division have a row for each term and player.
        factor = sparse.vstack([term.factor for term in terms], format="csc")
        blocks = [factor[:, n : n + _SOURCES] for n in range(0, factor.shape[1], _SOURCES)]
        pilot, noise = np.hsplit(_noise(blocks, _DIRECTIONS + samples), [_DIRECTIONS])
        widest = np.linalg.qr(self._errors(pilot))[0]
        # The noise that moves the errors in those directions is `factor.T @ dual`.
        dual = np.vstack([curvature.solve(widest, shift, _TOLERANCE) for shift in self._shifts])
        exact = sum(block @ (block.T @ dual) for block in blocks)
        values, vectors = np.linalg.eigh(dual.T @ exact)
        kept = values > max(values[-1] * 1e-10, 1e-20)
        orthonormal = vectors[:, kept] / np.sqrt(values[kept])
        exact = exact @ orthonormal
        rest = (noise - exact @ ((dual @ orthonormal).T @ noise)) / np.sqrt(samples)
        self._parts = [f(part) for part in (exact, rest) for f in (self._errors, self._own_errors)]

    def of_players(self) -> Floats:
        """Each strength's variance."""
        return _variances(self._own_variance, *self._parts)

    def of_differences(self, a: Ints, b: Ints) -> Floats:
        """The variance of each `a` less its `b`. One `a` stands for all."""
        if len(a) == 1:
            # An anchor has met everybody, so its row must not be repeated for each.
            shared = _row_sums(self._own[b] @ self._own[a].T)
        else:
            shared = _row_sums(self._own[a].multiply(self._own[b]))
        own = self._own_variance[a] + self._own_variance[b] - 2 * shared
        return _variances(own, *(part[a] - part[b] for part in self._parts))

    def _errors(self, columns: Floats) -> Floats:
        errors = np.zeros((len(self._own_variance), columns.shape[1]))
        for shift, rows in zip(self._shifts, np.vsplit(columns, len(self._shifts)), strict=True):
            for start in range(0, rows.shape[1], _COLUMNS):
                block = np.s_[:, start : start + _COLUMNS]
                errors[block] += self._curvature.solve(rows[block], shift, _TOLERANCE)
        return errors

    def _own_errors(self, columns: Floats) -> Floats:
        terms = zip(self._shifts, np.vsplit(columns, len(self._shifts)), strict=True)
        diagonal = self._curvature.diagonal[:, None]
        return np.asarray(sum(rows / (diagonal + shift) for shift, rows in terms))


def _noise(blocks: Sequence[sparse.csc_matrix], samples: int) -> Floats:
    """The factor times random signs. NumPy keeps a seed's raw bits the same in every version."""
    bits, total = np.random.PCG64(0), np.zeros((blocks[0].shape[0], samples))
    for block in blocks:
        words = np.asarray(bits.random_raw((block.shape[1], -(-samples // 64))), "<u8")
        signs = 1 - 2 * np.unpackbits(words.view(np.uint8), axis=1, count=samples).view(np.int8)
        total += block @ signs.astype(float)
    return total


def _variances(
    own_variance: Floats, exact: Floats, own_exact: Floats, rest: Floats, own_rest: Floats
) -> Floats:
    """Row by row. The sampled rest is regressed on its own part, whose true variance is known."""
    known = (own_variance - _dots(own_exact, own_exact)).clip(0)
    sampled = _dots(own_rest, own_rest)
    # With next to nothing left of the own part, the slope would be one rounding error over another.
    usable = sampled > 1e-6 * np.abs(own_variance) + 1e-20
    slope = np.divide(_dots(rest, own_rest), sampled, out=np.zeros_like(sampled), where=usable)
    return np.asarray(_dots(exact, exact) + _dots(rest, rest) + slope**2 * (known - sampled))


def _dots(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", a, b))


def _row_sums(matrix: sparse.csr_matrix) -> Floats:
    return np.asarray(matrix.sum(axis=1)).ravel()
