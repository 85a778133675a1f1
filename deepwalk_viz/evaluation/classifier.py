"""The protocol's classifier: one-vs-rest logistic regression, with liblinear's objective.

For each class, minimise ½‖w‖² + C Σ log(1 + exp(-y w·x)), where x ends in a constant 1, so that
the intercept is regularised too. Like liblinear we take Newton steps found by conjugate gradients,
but for all classes at once, which turns its many passes over the data into matrix products.
"""

import numpy as np
from scipy import sparse

from deepwalk_viz.cores import one_blas_thread, raise_if

MAX_STEPS = 50
TOLERANCE = 1e-4  # a class is done when a step promises to lower its loss by less than this share


@one_blas_thread()
def fit_weights(features: np.ndarray, members: np.ndarray, c: float = 1.0) -> np.ndarray:
    """Weights, (d + 1) x classes, from features, n x d, and boolean members, n x classes."""
    x = np.column_stack([features, np.ones(len(features))])  # float64
    # The penalty is the same on any axes, and on these the Hessians are nearly diagonal.
    # With fewer examples than features there are fewer of them, too.
    axes = np.linalg.qr(x.T)[0] if len(x) < x.shape[1] else np.linalg.eigh(x.T @ x)[1]
    x = (x @ axes).astype(np.float32)
    squares = x * x
    signs = np.where(members.T, np.float32(1), np.float32(-1))  # classes x n
    weights = np.zeros((len(signs), x.shape[1]), np.float32)
    active = np.arange(len(signs))
    margins = np.zeros(signs.shape, np.float32)
    loss = _loss(weights, margins, c)

    for _ in range(MAX_STEPS):
        w = weights[active]
        wrong = sigmoid(-margins)
        gradient = w - c * (signs * wrong) @ x
        curvature = c * wrong * (1 - wrong)
        step = _newton_step(x, curvature, 1 + curvature @ squares, gradient)
        promised = -_dot(gradient, step)
        change = signs * (step @ x.T)

        going = (promised > TOLERANCE * loss)[:, 0]
        before, loss = loss, _loss(w + step, margins + change, c)
        for _ in range(20):
            overshot = going & (loss > before)[:, 0]
            if not overshot.any():
                break
            step[overshot] /= 2
            change[overshot] /= 2
            loss = _loss(w + step, margins + change, c)

        weights[active] = w + step
        active, signs, margins, loss = (a[going] for a in (active, signs, margins + change, loss))
        if not len(active):
            break
    return (axes @ weights.T).astype(np.float32)


@one_blas_thread()
def probabilities(features: np.ndarray | sparse.csr_array, weights: np.ndarray) -> np.ndarray:
    """Each class's own probability, n x classes. A row need not sum to 1."""
    return sigmoid((features @ weights[:-1] + weights[-1]).astype(np.float64))


def sigmoid(z: np.ndarray) -> np.ndarray:
    # Several times faster than scipy.special.expit. The bound keeps float32 clear of subnormals.
    bound = 30 if z.dtype == np.float32 else 700
    return 1 / (1 + np.exp(-np.clip(z, -bound, bound)))


def _dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.vecdot(a, b)[:, None]


def _loss(weights: np.ndarray, margins: np.ndarray, c: float) -> np.ndarray:
    errors = np.log1p(np.exp(-np.minimum(np.abs(margins), 30))) - np.minimum(margins, 0)
    return _dot(weights, weights) / 2 + c * errors.sum(axis=1, keepdims=True)


def _newton_step(
    x: np.ndarray, curvature: np.ndarray, diagonal: np.ndarray, gradient: np.ndarray
) -> np.ndarray:
    """Roughly solve (I + xᵀ diag(curvature) x) step = -gradient, one class a row."""
    tiny = np.float32(1e-30)
    step, residual = np.zeros_like(gradient), -gradient
    direction = residual / diagonal
    size = first_size = _dot(residual, direction)
    for _ in range(x.shape[1]):
        raise_if()  # with many classes a fit takes minutes
        image = direction + ((direction @ x.T) * curvature) @ x
        length = size / (_dot(direction, image) + tiny)
        step += length * direction
        residual -= length * image
        scaled = residual / diagonal
        previous, size = size, _dot(residual, scaled)
        if (size <= 0.02 * first_size).all():
            break
        direction = scaled + size / (previous + tiny) * direction
    return step
