"""Ordinary slips in assignment 5, in the form that tests/fairness.py describes."""

SLIPS = {
    "mse_gradient": [
        """
def mse_gradient(X, y, w):
    return -2 / len(y) * X.T @ (y - X @ w)
""",
        ("-2", "2", "loses the sign"),
        ("-2", "-1", "loses the factor 2"),
        (" / len(y)", "", "gradient of the sum"),
        ("len(y)", "X.shape[1]", "divides by d"),
        ("X @ w", "X @ w.reshape(-1, 1)", "(n, 1) with (n,)"),
        ("-2 / len(y)", "1 / len(y)", "loses the sign and the 2"),
    ],
    "numerical_gradient": [
        """
def numerical_gradient(f, w, h):
    gradient = np.zeros(len(w))
    for j in range(len(w)):
        step = np.zeros(len(w))
        step[j] = h
        gradient[j] = (f(w + step) - f(w - step)) / (2 * h)
    return gradient
""",
        ("(2 * h)", "2 * h", "multiplies by h"),
        ("(2 * h)", "h", "divides by h"),
        ("step = np.zeros(len(w))", "step = np.zeros_like(w)", "integer step"),
        ("gradient = np.zeros(len(w))", "gradient = np.zeros_like(w)", "integer result"),
        ("f(w - step)", "f(w)", "steps up from w, over 2h"),
        ("step[j] = h", "step[j] = 1", "steps by 1"),
        ("range(len(w))", "range(len(w) - 1)", "off by one"),
        ("step[j] = h", "step[: j + 1] = h", "keeps the earlier nudges"),
    ],
    "fit_with_intercept": [
        """
def fit_with_intercept(features, y):
    X = np.hstack([np.ones((len(y), 1)), features])
    w = np.linalg.solve(X.T @ X, X.T @ y)
    residuals = y - X @ w
    return w, np.sum(residuals**2) / len(y)
""",
        ("np.ones((len(y), 1)), features", "features, np.ones((len(y), 1))", "intercept last"),
        ("/ len(y)", "/ (len(y) - X.shape[1])", "unbiased variance"),
        (" / len(y)", "", "sum of squares"),
        ("y - X @ w", "y.reshape(-1, 1) - X @ w", "(n, 1) with (n,)"),
        ("np.sum(residuals**2) / len(y)", "residuals.std()", "standard deviation"),
        ("/ len(y)", "/ len(w)", "divides by the number of weights"),
        ("return w,", "return w[1:],", "intercept not returned"),
    ],
    "weighted_gradient": [
        """
n, d = sp.symbols("n d", integer=True, positive=True)
X, C = sp.MatrixSymbol("X", n, d), sp.MatrixSymbol("C", n, n)
y, w = sp.MatrixSymbol("y", n, 1), sp.MatrixSymbol("w", d, 1)
weighted_gradient = 2 * X.T * C * (X * w - y)
""",
        ("= 2 *", "=", "loses the factor 2"),
        ("= 2 *", "= -2 *", "loses the sign"),
        ("(X * w - y)", "X * w - 2 * X.T * y", "weights only the predictions"),
    ],
    "weighted_fit": [
        """
def weighted_fit(X, y, variances):
    C = np.diag(1 / variances)
    return np.linalg.solve(X.T @ C @ X, X.T @ C @ y)
""",
        ("1 / variances", "variances", "trusts the noisy samples"),
        ("1 / variances", "1 / variances**2", "divides the rows by the variances"),
        ("1 / variances", "1 / np.sqrt(variances)", "weights by standard deviations"),
        ("X.T @ C @ y", "X.T @ y", "weights on the left only"),
        ("X.T @ C @ y)", "X.T @ C @ y).round(1)", "rounded"),
    ],
    "two_best_fits": [
        """
def two_best_fits(X, y):
    w = np.linalg.pinv(X) @ y
    return w, w + 2 * linalg.null_space(X)[:, 0]
""",
        ("2 *", "0.5 *", "too close"),
        ("w + 2", "2", "only one is best"),
        ("[:, 0]", ""),
    ],
    "trend": [
        """
def trend(t, y):
    centred = t - t.mean()
    return np.linalg.lstsq(np.column_stack([np.ones(len(t)), centred]), y)[0][1]
""",
        ("[0][1]", "[0][0]", "returns the centred intercept"),
        ("[0][1]", "[0]", "returns both weights"),
        ("t - t.mean()", "(t - t.mean()) / t.std()", "slope of rescaled times"),
        ("[0][1]", "[0][1].round(2)", "rounded"),
    ],
    "area_elasticity": [
        """
def area_elasticity(area, year_built, price):
    X, y = np.column_stack([np.ones(len(area)), np.log(area), year_built]), np.log(price)
    w = np.linalg.lstsq(X, y)[0]
    s2 = np.sum((y - X @ w) ** 2) / (len(y) - 3)
    return w[1], np.sqrt(s2 * np.linalg.inv(X.T @ X)[1, 1])
""",
        ("(len(y) - 3)", "len(y)", "variance MLE"),
        ("- 3", "- 2", "forgets to count the intercept"),
        ("np.sqrt", "", "returns the variance"),
        ("[1, 1]", "[0, 0]", "error of the intercept"),
        ("np.log(price)", "price", "no log of the price"),
        ("), year_built]", "), np.log(year_built)]", "log of the year"),
        ("np.sqrt(s2 *", "s2 * np.sqrt(", "variance outside the root"),
        ("np.linalg.inv(X.T @ X)", "(X.T @ X)", "no inverse"),
    ],
}
