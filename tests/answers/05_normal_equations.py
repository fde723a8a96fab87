"""Correct answers to assignment 5, each written differently from the key."""

MATRICES = """
n, d = sp.symbols("n d", integer=True, positive=True)
X, C = sp.MatrixSymbol("X", n, d), sp.MatrixSymbol("C", n, n)
y, w = sp.MatrixSymbol("y", n, 1), sp.MatrixSymbol("w", d, 1)
"""

CORRECT = {
    "mse_gradient": [
        """
def mse_gradient(X, y, w):
    n, d = len(X), len(w)
    misses = [sum(X[i][j] * w[j] for j in range(d)) - y[i] for i in range(n)]
    return [2 / n * sum(X[i][j] * misses[i] for i in range(n)) for j in range(d)]
""",
        """
def mse_gradient(X, y, w):
    X, y, w = np.matrix(X), np.matrix(y).T, np.matrix(w).T
    return 2 * (X.T * X * w - X.T * y) / X.shape[0]
""",
        """
import pandas as pd
def mse_gradient(X, y, w):
    return pd.DataFrame(X).mul(2 * (X @ w - y), axis=0).mean()
""",
    ],
    "numerical_gradient": [
        """
def numerical_gradient(f, w, h):
    slopes = []
    for j in range(len(w)):
        up, down = list(w), list(w)
        up[j] += h
        down[j] -= h
        slopes.append((f(up) - f(down)) / 2 / h)
    return slopes
""",
        """
def numerical_gradient(f, w, h):
    w = np.array(w, dtype=float)
    column = np.zeros((w.size, 1))
    for j in range(w.size):
        w[j] += h
        above = f(w)
        w[j] -= 2 * h
        column[j] = (above - f(w)) / (2 * h)
        w[j] += h
    return column
""",
        """
from scipy import optimize
def numerical_gradient(f, w, h):
    return (optimize.approx_fprime(w, f, h) + optimize.approx_fprime(w, f, -h)) / 2
""",
    ],
    "fit_with_intercept": [
        """
def fit_with_intercept(features, y):
    X, y = np.matrix(np.c_[np.ones(len(y)), features]), np.matrix(y).T
    w = (X.T * X).I * X.T * y
    return w, (y - X * w).T * (y - X * w) / len(y)
""",
        """
import pandas as pd
def fit_with_intercept(features, y):
    table = pd.DataFrame(features)
    slopes = np.linalg.pinv(table - table.mean()) @ (y - y.mean())
    left = y - table @ slopes
    return [[left.mean(), *slopes], left.var(ddof=0)]
""",
        """
def fit_with_intercept(features, y):
    w, squares, _, _ = np.linalg.lstsq(np.insert(features, 0, 1, axis=1), y)
    return w, squares / y.size
""",
    ],
    "weighted_gradient": [
        MATRICES + "weighted_gradient = 2 * X.T @ C @ X @ w - 2 * X.T @ C @ y",
        MATRICES + "weighted_gradient = (2 * (X * w - y).T * C * X).T",
        MATRICES + "weighted_gradient = ((y - X * w).T * C * (y - X * w)).diff(w)",
        MATRICES + "weighted_gradient = X.T * (C + C.T) * (X * w - y)",
    ],
    "weighted_fit": [
        """
def weighted_fit(X, y, variances):
    C = np.linalg.inv(np.diag(variances))
    return np.linalg.inv(X.T @ C @ X) @ X.T @ C @ y.reshape(-1, 1)
""",
        """
def weighted_fit(X, y, variances):
    left = sum(np.outer(row, row) / v for row, v in zip(X, variances))
    right = sum(row * target / v for row, target, v in zip(X, y, variances))
    return list(np.linalg.solve(left, right))
""",
        """
def weighted_fit(X, y, variances):
    scale = np.diag(variances**-0.5)
    Q, R = np.linalg.qr(scale @ X)
    return linalg.solve_triangular(R, Q.T @ scale @ y)
""",
    ],
    "two_best_fits": [
        """
def two_best_fits(X, y):
    w, v = np.linalg.pinv(X) @ y, np.linalg.svd(X)[2][-1]
    return [w - 1000 * v, w + 50 * v]
""",
        """
def two_best_fits(X, y):
    w = np.linalg.pinv(X.T @ X) @ X.T @ y[:, None]
    return w, w + 2 * np.linalg.eigh(X.T @ X)[1][:, :1]
""",
        """
def two_best_fits(X, y):
    kept = []
    for j in range(X.shape[1]):
        if np.linalg.matrix_rank(X[:, kept + [j]]) > len(kept):
            kept.append(j)
    spare = min(set(range(X.shape[1])) - set(kept))
    pair = np.zeros((2, X.shape[1]))
    for w, value in zip(pair, [0, 1]):
        A = X[:, kept]
        w[spare] = value
        w[kept] = np.linalg.solve(A.T @ A, A.T @ (y - value * X[:, spare]))
    return pair
""",
        """
def two_best_fits(X, y):
    w = linalg.lstsq(X, y)[0]
    return list(w), list(w + linalg.null_space(X).sum(axis=1))
""",
    ],
    "trend": [
        """
import statistics
def trend(t, y):
    return statistics.linear_regression(t.tolist(), y.tolist()).slope
""",
        """
def trend(t, y):
    return np.polyfit(t, y, 1)[0]
""",
        """
def trend(t, y):
    Q, R = np.linalg.qr(np.column_stack([np.ones(len(t)), t]))
    return linalg.solve_triangular(R, Q.T @ y)[1]
""",
        """
def trend(t, y):
    X = np.matrix([np.ones(len(t)), t - t[0]]).T
    return ((X.T * X).I * X.T * np.matrix(y).T)[1]
""",
        """
from scipy import stats
def trend(t, y):
    return stats.linregress(t, y).slope
""",
    ],
    "area_elasticity": [
        """
import math
def area_elasticity(area, year_built, price):
    X = np.matrix([[1, math.log(a), year] for a, year in zip(area, year_built)])
    y = np.matrix([[math.log(p)] for p in price])
    w = (X.T * X).I * X.T * y
    s2 = (y - X * w).T * (y - X * w) / (len(y) - 3)
    return w[1], np.sqrt(s2 * (X.T * X).I[1, 1])
""",
        """
def area_elasticity(area, year_built, price):
    X = np.stack([np.log10(area), year_built - 1970, np.ones_like(area)], axis=1)
    w, squares, rank, _ = np.linalg.lstsq(X, np.log10(price))
    return w[0], (squares[0] / (len(X) - rank) * np.linalg.inv(X.T @ X)[0, 0]) ** 0.5
""",
        """
def area_elasticity(area, year_built, price):
    X, y = np.c_[area**0, np.log(area), year_built], np.log(price)
    inverse = np.linalg.pinv(X.T @ X)
    w = inverse @ (X.T @ y)
    return np.array([w[1], np.std(y - X @ w, ddof=3) * np.sqrt(inverse[1, 1])])
""",
    ],
    "plot_residuals": [
        """
def plot_residuals(X, y):
    fitted = X @ np.linalg.inv(X.T @ X) @ X.T @ y
    plt.scatter(fitted, y - fitted, s=4)
    plt.xlabel("prediction"), plt.ylabel("error"), plt.show()
""",
        """
def plot_residuals(X, y):
    Q = np.linalg.qr(X)[0]
    figure, axes = plt.subplots()
    for fitted, target in zip(Q @ Q.T @ y, y):
        axes.plot(fitted, target - fitted, "o")
    axes.set(xlabel="fit", ylabel="residual", title="Residuals")
    return figure
""",
    ],
    "best_bargain": [
        "best_bargain = (13100, 89661)",
        "best_bargain = np.array([13100.0, 89700.0])",
    ],
    "always_true": ['always_true = "c"', 'always_true = "(C)"'],
}
