"""Two ways to make tables of pure noise. Each returns a function: count -> their eigenvalues."""

from collections.abc import Callable

import numpy as np

from pcastab.eigen import Array, eigenvalues, reciprocal_root
from pcastab.populations import bartlett
from pcastab.selection.factors import room

Noise = Callable[[int], Array]


def normal(n: int, variances: Array, rng: np.random.Generator) -> Noise:
    """Independent normal columns of n rows, rescaled to have exactly these sample variances."""
    p = len(variances)

    def draw(count: int) -> Array:
        # Bartlett's triangle has the cross-products of n rows, whatever n is.
        factor = bartlett(count, p, n, rng, rng) if p < n else rng.normal(size=(count, p, n - 1))
        factor *= np.sqrt(variances / np.einsum("bji,bji->bj", factor, factor))[..., None]
        return eigenvalues(factor.mT @ factor)

    return draw


def flipped(residuals: Array, scores: Array, axes: Array, rng: np.random.Generator) -> Noise:
    """The residuals with random signs, which keeps the size of every cell and no correlation.

    The residuals are orthogonal to the orthonormal columns of `scores` (n, j) and of `axes`
    (p, k). Each noise table is made so too, and is rescaled to their sums of squares.
    """
    n, p = residuals.shape
    squares = np.einsum("ij,ij->j", residuals, residuals).astype(np.float32)
    # Projecting shrank some rows and columns more than others, and must not do so twice.
    cells = (residuals / room(scores)[:, None] ** 0.5).astype(np.float32)
    cells /= room(axes) ** 0.5
    left, right = scores.astype(np.float32), axes.astype(np.float32)

    def draw(count: int) -> Array:
        bits = np.frombuffer(rng.bytes(-(-count * n * p // 8)), np.uint8)
        signs = np.unpackbits(bits, count=count * n * p).view(np.int8).reshape(count, n, p)
        signs += signs
        signs -= 1
        tables = cells * signs
        along = left.T @ tables
        if p < n:  # the same steps as below, on the small matrix of cross-products
            products = tables.mT @ tables - along.mT @ along
            products -= products @ right @ right.T
            products -= right @ (right.T @ products)
            scale = squares**0.5 * reciprocal_root(np.einsum("bjj->bj", products))
            products *= scale[:, None, :] * scale[:, :, None]
        else:
            tables -= left @ along
            tables -= tables @ right @ right.T
            scale = squares**0.5 * reciprocal_root(np.einsum("bij,bij->bj", tables, tables))
            tables *= scale[:, None, :]
            products = tables @ tables.mT
        return eigenvalues(products.astype(float))

    return draw


def flippable(centred: Array, *, series: bool) -> tuple[Array, Array]:
    """Rewrite centred rows so that their signs may be flipped, and say what centring removed.

    A series becomes a sum of cosine waves. Their amplitudes are nearly uncorrelated (exactly so
    for a random walk), and their sizes carry the dependence, so flipping keeps it.
    """
    n = len(centred)
    if not series:
        return centred, np.full((n, 1), n**-0.5)
    from scipy.fft import dct

    return dct(centred, norm="ortho", axis=0)[1:], np.empty((n - 1, 0))
