"""Ordinary slips in assignment 7, in the form that tests/fairness.py describes."""

SLIPS = {
    "ridge_with_intercept": [
        """
def ridge_with_intercept(X, y, lam):
    A = np.column_stack([np.ones(len(y)), X])
    penalty = lam * np.eye(A.shape[1])
    penalty[0, 0] = 0
    return np.linalg.solve(A.T @ A + penalty, A.T @ y)
""",
        ("lam *", "lam**2 *", "penalty squared"),
        ("lam *", "len(y) * lam *", "penalty times n"),
        ("+ penalty", "- penalty", "subtracts the penalty"),
        ("[0, 0]", "[-1, -1]", "spares the last weight"),
        ("A.T @ y)", "A.T @ y)[1:]", "no intercept returned"),
        (
            "np.eye(A.shape[1])",
            "np.ones((A.shape[1], A.shape[1]))",
            "penalty on every entry but the first",
        ),
        ("[0, 0] = 0", "[0, 0] = 1"),
    ],
    "anchored_weight": [
        """
sxx, sxy, m, sigma2, tau2 = sp.symbols("sxx sxy m sigma2 tau2")
penalty = sigma2 / tau2
anchored_weight = (sxy + penalty * m) / (sxx + penalty)
""",
        ("sigma2 / tau2", "tau2 / sigma2", "variances swapped"),
        ("+ penalty * m", "- penalty * m", "sign of the prior mean"),
        ("penalty * m", "m", "prior mean not weighted"),
        ("sigma2 / tau2", "sigma2**2 / tau2**2", "variances squared"),
    ],
    "predictive_variance": [
        """
def predictive_variance(X, X_new, sigma2, tau2):
    S = np.linalg.inv(X.T @ X / sigma2 + np.eye(X.shape[1]) / tau2)
    return np.diag(X_new @ S @ X_new.T) + sigma2
""",
        (" + sigma2\n", "\n", "no noise"),
        ("np.diag", "", "whole matrix"),
        ("np.linalg.inv", "", "precision for covariance"),
        ("/ tau2", "* tau2", "tau2 for its inverse"),
        ("X.T @ X / sigma2", "X.T @ X", "data not over sigma2"),
        ("np.eye(X.shape[1])", "1", "prior on every entry"),
        ("+ sigma2\n", "+ np.sqrt(sigma2)\n", "adds sigma"),
    ],
    "update_belief": [
        """
def update_belief(m, S, x, y, sigma2):
    P = np.linalg.inv(S)
    S_new = np.linalg.inv(P + np.outer(x, x) / sigma2)
    m_new = S_new @ (P @ m + x * y / sigma2)
    return m_new, S_new
""",
        ("np.outer(x, x)", "x @ x.T", "inner product"),
        ("P @ m", "m", "old mean not weighted"),
        ("y / sigma2", "y", "target not over sigma2"),
        ("m_new, S_new\n", "S_new, m_new\n", "wrong order"),
        ("P @ m", "S @ m", "old mean weighted by the covariance"),
        ("= S_new @", "= S @", "old covariance in the mean"),
        ("np.outer(x, x) / sigma2", "np.outer(x, x)", "precision not over sigma2"),
        ("P @ m + ", "", "forgets the old mean"),
    ],
    "chance_higher": [
        """
def chance_higher(m, S, a, b, sigma2):
    d = a - b
    return special.ndtr(d @ m / np.sqrt(d @ S @ d + 2 * sigma2))
""",
        ("2 * sigma2", "sigma2", "one noise"),
        ("np.sqrt", "", "divides by the variance"),
        ("a - b", "b - a", "the other house"),
        ("sigma2))", "sigma2**2))", "noise squared"),
        ("special.ndtr", "", "returns z"),
        ("special.ndtr", "stats.norm.pdf", "density for the probability"),
    ],
    "degree_probabilities": [
        """
def degree_probabilities(x, y, degrees, sigma2, tau2):
    logs = []
    for degree in degrees:
        X = np.vander(x, degree + 1, increasing=True)
        C = sigma2 * np.eye(len(y)) + tau2 * X @ X.T
        logs.append(-0.5 * y @ np.linalg.solve(C, y) - 0.5 * np.linalg.slogdet(C)[1])
    weights = np.exp(np.array(logs) - max(logs))
    return weights / weights.sum()
""",
        ("degree + 1", "degree", "one column short"),
        ("- 0.5 * np.linalg.slog", "- np.linalg.slog", "price not halved"),
        ("- 0.5 * np.linalg.slog", "+ 0.5 * np.linalg.slog", "price added"),
        ("(C)[1]", "(C)[0]", "no price"),
        (" / weights.sum()", "", "relative to the best"),
        ("max(logs)", "min(logs)", "compares with the worst"),
        ("in degrees", "in range(len(degrees))", "position for degree"),
    ],
    "penalty_errors": [
        """
def penalty_errors(X, y, folds, penalties):
    table = np.zeros((len(folds), len(penalties)))
    for i, fold in enumerate(folds):
        X_fit, y_fit = np.delete(X, fold, axis=0), np.delete(y, fold)
        mean, sd = X_fit.mean(axis=0), X_fit.std(axis=0)
        Z, Z_out = (X_fit - mean) / sd, (X[fold] - mean) / sd
        for j, lam in enumerate(penalties):
            w = np.linalg.solve(Z.T @ Z + lam * np.eye(X.shape[1]), Z.T @ y_fit)
            table[i, j] = np.mean((y[fold] - y_fit.mean() - Z_out @ w) ** 2)
    return table.mean(axis=0)
""",
        ("std(axis=0)", "std(axis=0, ddof=1)", "divides by n - 1"),
        ("std(axis=0)", "var(axis=0)", "divides by the variance"),
        (" - y_fit.mean()", "", "no intercept"),
        ("y_fit.mean()", "y.mean()", "intercept from all the targets"),
        ("table.mean(axis=0)", "table.sum(axis=0)", "adds the folds"),
        ("table.mean(axis=0)", "table.mean(axis=1)", "averages over the penalties"),
        ("(X[fold] - mean) / sd", "X[fold]", "held-out fold not scaled"),
        ("np.mean((y", "np.sum((y", "sums the squares"),
    ],
}
