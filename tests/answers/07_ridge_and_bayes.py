"""Correct answers to assignment 7, each written differently from the key."""

CORRECT = {
    "ridge_with_intercept": [
        """
def ridge_with_intercept(X, y, lam):
    n, d = X.shape
    rows = np.block([[np.ones((n, 1)), X], [np.zeros((d, 1)), lam**0.5 * np.eye(d)]])
    return np.linalg.pinv(rows) @ np.concatenate([y, np.zeros(d)])
""",
        """
def ridge_with_intercept(X, y, lam):
    A = np.matrix(np.c_[np.ones(len(y)), X])
    return (A.T * A + np.diag([0] + [lam] * X.shape[1])).I * A.T * np.matrix(y).T
""",
        """
def ridge_with_intercept(X, y, lam):
    U, s, Vt = np.linalg.svd(X - X.mean(0), full_matrices=False)
    w = Vt.T @ (s / (s * s + lam) * (U.T @ (y - y.mean())))
    return [np.mean(y - X @ w)] + list(w)
""",
    ],
    "anchored_weight": [
        """
sxx, sxy, m, sigma2, tau2 = sp.symbols("sxx sxy m sigma2 tau2")
anchored_weight = m + tau2 * (sxy - m * sxx) / (tau2 * sxx + sigma2)
""",
        """
sxx, sxy, m, sigma2, tau2, u = sp.symbols("sxx sxy m sigma2 tau2 u")
loss = (sxx * u**2 - 2 * sxy * u) / sigma2 + (u - m) ** 2 / tau2
anchored_weight = sp.solve(loss.diff(u), u)[0]
""",
    ],
    "best_penalty": [
        """
w, sigma2 = sp.symbols("w sigma2")
best_penalty = (sp.sqrt(sigma2) / sp.Abs(w)) ** 2
""",
        """
w, sxx, sigma2 = sp.symbols("w sxx sigma2")
share = w**2 / (w**2 + sigma2 / sxx)
best_penalty = sxx * (1 - share) / share
""",
    ],
    "predictive_variance": [
        """
def predictive_variance(X, X_new, sigma2, tau2):
    S = sigma2 * np.linalg.inv(X.T @ X + sigma2 / tau2 * np.identity(len(X[0])))
    d = len(S)
    return [
        sigma2 + sum(x[j] * S[j][k] * x[k] for j in range(d) for k in range(d)) for x in X_new
    ]
""",
        """
def predictive_variance(X, X_new, sigma2, tau2):
    X, Z = np.matrix(X), np.matrix(X_new)
    seen, cross = tau2 * X * X.T + sigma2 * np.eye(len(X)), tau2 * Z * X.T
    return (tau2 * Z * Z.T - cross * seen.I * cross.T).diagonal() + sigma2
""",
    ],
    "update_belief": [
        """
def update_belief(m, S, x, y, sigma2):
    gain = S @ x / (sigma2 + x @ S @ x)
    return m + gain * (y - x @ m), S - np.outer(gain, S @ x)
""",
        """
def update_belief(m, S, x, y, sigma2):
    m, S, x = np.matrix(m).T, np.matrix(S), np.matrix(x).T
    S_new = (S.I + x * x.T / sigma2).I
    return [S_new * (S.I * m + x * y / sigma2), S_new]
""",
    ],
    "chance_higher": [
        """
import math
def chance_higher(m, S, a, b, sigma2):
    mean = sum((p - q) * w for p, q, w in zip(a, b, m))
    variance = (a @ S @ a + sigma2) + (b @ S @ b + sigma2) - 2 * a @ S @ b
    return (1 + math.erf(mean / math.sqrt(2 * variance))) / 2
""",
        """
from scipy import stats
def chance_higher(m, S, a, b, sigma2):
    row = (a - b).reshape(1, -1)
    return stats.norm(row @ m, np.sqrt(row @ S @ row.T + 2 * sigma2)).sf(0)
""",
    ],
    "degree_probabilities": [
        """
from scipy import linalg, special
def degree_probabilities(x, y, degrees, sigma2, tau2):
    scores = []
    for M in degrees:
        Phi = x[:, None] ** np.arange(M + 1)
        L = np.linalg.cholesky(sigma2 * np.eye(len(x)) + tau2 * Phi @ Phi.T)
        z = linalg.solve_triangular(L, y, lower=True)
        scores.append(-z @ z / 2 - np.log(np.diag(L)).sum())
    return special.softmax(scores)
""",
        """
import math
def degree_probabilities(x, y, degrees, sigma2, tau2):
    logs = []
    for M in degrees:
        Phi = np.array([[value**j for j in range(M + 1)] for value in x])
        S = np.linalg.inv(np.eye(M + 1) / tau2 + Phi.T @ Phi / sigma2)
        linear = Phi.T @ y / sigma2
        logs.append((linear @ S @ linear + math.log(np.linalg.det(S / tau2))) / 2)
    total = max(logs) + math.log(sum(math.exp(log - max(logs)) for log in logs))
    return [math.exp(log - total) for log in logs]
""",
    ],
    "penalty_errors": [
        """
import pandas as pd
def penalty_errors(X, y, folds, penalties):
    X, y, table = pd.DataFrame(X), pd.Series(y), []
    for fold in folds:
        Z = (X - X.drop(fold).mean()) / X.drop(fold).std(ddof=0)
        Z.insert(0, "ones", 1.0)
        A, row = Z.drop(fold).to_numpy(), {}
        for lam in penalties:
            penalty = np.diag([0] + [lam] * X.shape[1])
            w = np.linalg.inv(A.T @ A + penalty) @ A.T @ y.drop(fold).to_numpy()
            row[lam] = ((y - Z @ w)[fold] ** 2).mean()
        table.append(row)
    return pd.DataFrame(table).mean()
""",
        """
def penalty_errors(X, y, folds, penalties):
    errors = []
    for lam in penalties:
        total = 0
        for fold in folds:
            rest = [i for i in range(len(y)) if i not in fold]
            # Standardising is the same as penalising each weight by its feature's variance.
            centred = X - X[rest].mean(axis=0)
            rows = np.vstack([centred[rest], np.diag(np.sqrt(lam * X[rest].var(axis=0)))])
            w = np.linalg.lstsq(rows, np.append(y[rest], np.zeros(X.shape[1])))[0]
            total += sum((y[i] - y[rest].mean() - centred[i] @ w) ** 2 for i in fold) / len(fold)
        errors.append(total / len(folds))
    return errors
""",
    ],
    "plot_ridge_path": [
        """
def plot_ridge_path(Z, y, penalties, names):
    U, s, Vt = np.linalg.svd(Z, full_matrices=False)
    weights = np.array([Vt.T @ (s / (s**2 + lam) * (U.T @ y)) for lam in penalties])
    for name, curve in zip(names, weights.T):
        plt.plot(penalties, curve, label=name)
    plt.axhline(0), plt.xscale("log"), plt.xlabel("lambda"), plt.ylabel("w"), plt.legend()
""",
        """
def plot_ridge_path(Z, y, penalties, names):
    weights = [Z.T @ np.linalg.inv(Z @ Z.T + lam * np.eye(len(y))) @ y for lam in penalties]
    axes = plt.subplots()[1]
    axes.semilogx(penalties, weights, "o-")
    axes.set(xlabel="penalty", ylabel="weight")
    axes.legend(names)
""",
    ],
    "turning_penalty": [
        "turning_penalty = 900",
        "turning_penalty = 10**2.95",
    ],
    "choosing_the_penalty": ['choosing_the_penalty = "a"', 'choosing_the_penalty = "(A)"'],
}
