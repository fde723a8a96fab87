"""Ordinary slips in assignment 6, in the form that tests/fairness.py describes."""

SLIPS = {
    "polynomial_design": [
        """
def polynomial_design(x, degree):
    return np.array([x.astype(float) ** j for j in range(degree + 1)]).T
""",
        (".T", "", "transposed"),
        ("degree + 1", "degree", "stops one short"),
        ("range(degree", "range(1, degree", "no column of ones"),
        ("range(degree + 1)", "range(degree, -1, -1)", "descending powers"),
        ("** j", "* j", "multiplies by the power"),
    ],
    "broken_line_design": [
        """
def broken_line_design(x, knots):
    columns = [np.ones(len(x)), x] + [np.maximum(0, x - knot) for knot in knots]
    return np.column_stack(columns)
""",
        ("x - knot", "knot - x", "bends to the left"),
        ("np.column_stack", "np.array", "transposed"),
        ("in knots", "in sorted(knots)", "sorts the knots"),
        ("np.ones(len(x)), x", "x", "no column of ones"),
        ("np.maximum", "np.minimum", "minimum for maximum"),
    ],
    "constant_error": [
        """
a, b, x0, xbar, n, sigma = sp.symbols("a b x0 xbar n sigma")
constant_error = sigma**2 + (b * (x0 - xbar)) ** 2 + sigma**2 / n
""",
        ("sigma**2 + (", "(", "no noise"),
        (" + sigma**2 / n", "", "no variance"),
        ("(b * (x0 - xbar))", "b * (x0 - xbar)", "slope not squared"),
        ("sigma**2 / n", "sigma / n", "sigma in the variance of the fit"),
    ],
    "group_folds": [
        """
def group_folds(groups, K):
    labels = np.unique(groups)
    return [np.where(np.isin(groups, labels[k::K]))[0] for k in range(K)]
""",
        (
            "np.where(np.isin(groups, labels[k::K]))[0]",
            "np.isin(groups, labels[k::K])",
            "returns masks",
        ),
        ("np.where(np.isin(groups, labels[k::K]))[0]", "labels[k::K]", "returns labels"),
        (
            "labels[k::K]",
            "labels[k * (len(labels) // K) : (k + 1) * (len(labels) // K)]",
            "drops the leftovers",
        ),
        ("range(K)", "range(K - 1)", "wrong number of folds"),
    ],
    "screened_error": [
        """
def screened_error(X, y, folds, keep):
    errors = []
    for fold in folds:
        train = np.setdiff1d(np.arange(len(y)), fold)
        best = np.argsort(-np.abs(X[train].T @ y[train]))[:keep]
        w = np.linalg.lstsq(X[train][:, best], y[train])[0]
        errors.append(np.mean((y[fold] - X[fold][:, best] @ w) ** 2))
    return np.mean(errors)
""",
        ("-np.abs", "np.abs", "keeps the lowest scores"),
        ("-np.abs", "-", "signed scores"),
        ("np.mean(errors)", "np.sum(errors)", "adds the folds"),
        ("append(np.mean", "append(np.sum", "sums within each fold"),
        ("    return", "        return", "only the first fold"),
        ("(y[fold] -", "(y[fold].reshape(-1, 1) -", "(n, 1) with (n,)"),
        ("[:keep]", "[: keep + 1]", "keeps one too many"),
    ],
    "choose_and_test": [
        """
def choose_and_test(x, y, folds, degrees, x_test, y_test):
    scores = []
    for degree in degrees:
        errors = []
        for fold in folds:
            w = np.polyfit(np.delete(x, fold), np.delete(y, fold), degree)
            errors.append(np.mean((y[fold] - np.polyval(w, x[fold])) ** 2))
        scores.append(np.mean(errors))
    best = degrees[np.argmin(scores)]
    w = np.polyfit(x, y, best)
    return best, np.mean((y_test - np.polyval(w, x_test)) ** 2)
""",
        ("degrees[np.argmin(scores)]", "np.argmin(scores)", "position for degree"),
        ("np.argmin", "np.argmax", "chooses the worst"),
        ("x, y, best", "x, y, degree", "refits the last degree"),
        ("best, np.mean", "best, np.sum", "sums the test errors"),
        ("return best", "return degree", "returns the last degree"),
        ("errors.append(np.mean", "errors.append(np.sum", "pools the folds"),
        ("scores.append(np.mean(errors))", "scores.append(errors[-1])", "chooses by the last fold"),
    ],
    "forecast_error": [
        """
def forecast_error(series, lags, start):
    errors = []
    for t in range(start, len(series)):
        past = series[:t]
        X = np.array([[1, *past[i - lags : i]] for i in range(lags, len(past))])
        w = np.linalg.lstsq(X, past[lags:])[0]
        errors.append((series[t] - w @ [1, *series[t - lags : t]]) ** 2)
    return np.mean(errors)
""",
        ("series[:t]", "series[: t + 1]", "sees the target"),
        ("series[:t]", "series[: t - 1]", "wastes the newest value"),
        ("len(series))", "len(series) - 1)", "skips the last value"),
        ("*series[t - lags : t]", "*series[t - lags : t][::-1]", "lags reversed"),
        ("np.mean(errors)", "np.sum(errors)", "sums the errors"),
        ("range(start,", "range(start + 1,", "starts one late"),
        ("*series[t - lags : t]", "*series[t - lags + 1 : t + 1]", "forecasts from the target"),
    ],
}
