"""Correct answers to assignment 6, each written differently from the key."""

SYMBOLS = 'a, b, x0, xbar, n, sigma = sp.symbols("a b x0 xbar n sigma")\n'

CORRECT = {
    "polynomial_design": [
        """
def polynomial_design(x, degree):
    return [[value**j for j in range(degree + 1)] for value in x.tolist()]
""",
        """
def polynomial_design(x, degree):
    return np.matrix(np.polynomial.polynomial.polyvander(x, degree))
""",
        """
import pandas as pd
def polynomial_design(x, degree):
    return pd.DataFrame({f"x^{j}": x ** float(j) for j in range(degree + 1)})
""",
    ],
    "broken_line_design": [
        """
def broken_line_design(x, knots):
    return [[1, value] + [max(0, value - knot) for knot in knots] for value in x]
""",
        """
def broken_line_design(x, knots):
    bends = [(abs(x - knot) + x - knot) / 2 for knot in knots]
    return np.matrix([x**0, x, *bends]).T
""",
    ],
    "constant_error": [
        SYMBOLS + "constant_error = sigma**2 * (n + 1) / n + (b * xbar - b * x0) ** 2",
        SYMBOLS + "constant_error = (a + b * xbar - (a + b * x0)) ** 2 + sigma**2 * (1 + 1 / n)",
        SYMBOLS + "constant_error = sp.together(sp.expand(sigma**2 * (1 + n**-1) "
        "+ b**2 * (x0 - xbar) ** 2))",
    ],
    "group_folds": [
        """
def group_folds(groups, K):
    home, folds = {}, [[] for _ in range(K)]
    for i, label in enumerate(groups):
        folds[home.setdefault(label, len(home) % K)].append(i)
    return folds
""",
        """
def group_folds(groups, K):
    labels = np.random.default_rng(0).permutation(np.unique(groups))
    return tuple(np.argwhere(np.isin(groups, labels[k::K]))[::-1] for k in range(K))
""",
        """
import pandas as pd
def group_folds(groups, K):
    numbers = pd.Series(pd.factorize(groups)[0])
    return [numbers.index[numbers % K == k] for k in range(K)]
""",
        """
def group_folds(groups, K):
    numbers = np.unique(groups, return_inverse=True)[1]
    return [np.where(numbers % K == k) for k in range(K)]
""",
    ],
    "screened_error": [
        """
def screened_error(X, y, folds, keep):
    total = 0
    for fold in folds:
        rows = [i for i in range(len(y)) if i not in fold]
        scores = [abs(sum(X[i][j] * y[i] for i in rows)) for j in range(len(X[0]))]
        best = sorted(range(len(scores)), key=scores.__getitem__, reverse=True)[:keep]
        A = np.matrix([[X[i][j] for j in best] for i in rows])
        w = (A.T * A).I * A.T * np.matrix(y[rows]).T
        total += sum((y[i] - np.matrix(X[i, best]) * w) ** 2 for i in fold) / len(fold)
    return total / len(folds)
""",
        """
import pandas as pd
def screened_error(X, y, folds, keep):
    X, y = pd.DataFrame(X), pd.Series(y)
    def error(fold):
        columns = (X.drop(fold).T @ y.drop(fold)).abs().nlargest(keep).index
        w = np.linalg.pinv(X.drop(fold)[columns]) @ y.drop(fold).to_numpy()
        return (y[fold] - X.loc[fold, columns] @ w).pow(2).mean()
    return pd.Series(map(error, folds)).mean()
""",
    ],
    "choose_and_test": [
        """
def choose_and_test(x, y, folds, degrees, x_test, y_test):
    scores = np.zeros(len(degrees))
    for k, fold in enumerate(folds):
        rest = np.concatenate(folds[:k] + folds[k + 1 :])
        for m, degree in enumerate(degrees):
            curve = np.poly1d(np.polyfit(x[rest], y[rest], degree))
            scores[m] += np.mean((curve(x[fold]) - y[fold]) ** 2)
    degree = degrees[scores.argmin()]
    curve = np.polynomial.Polynomial.fit(x, y, degree)
    return np.array([degree, np.mean((curve(x_test) - y_test) ** 2)])
""",
        """
def choose_and_test(x, y, folds, degrees, x_test, y_test):
    def error(M, rows, inputs, targets):
        A = np.matrix([[x[i] ** j for j in range(M + 1)] for i in rows])
        w = (A.T * A).I * A.T * np.matrix([[y[i]] for i in rows])
        misses = [t - sum(w[j, 0] * u**j for j in range(M + 1)) for u, t in zip(inputs, targets)]
        return sum(miss * miss for miss in misses) / len(misses)
    everyone = set(range(len(x)))
    scores = {M: sum(error(M, everyone - set(f), x[f], y[f]) for f in folds) for M in degrees}
    best = min(scores, key=scores.get)
    return [best, error(best, everyone, x_test, y_test)]
""",
    ],
    "forecast_error": [
        """
def forecast_error(series, lags, start):
    def row(t):
        return [1] + [series[t - j] for j in range(1, lags + 1)]
    total = 0
    for t in range(start, len(series)):
        A = np.matrix([row(s) for s in range(lags, t)])
        w = (A.T * A).I * A.T * np.matrix(series[lags:t]).T
        total += (series[t] - np.matrix(row(t)) * w) ** 2
    return total / (len(series) - start)
""",
        """
import pandas as pd
def forecast_error(series, lags, start):
    y = pd.Series(series)
    Phi = pd.concat([y.shift(j) for j in range(1, lags + 1)] + [y * 0 + 1], axis=1).to_numpy()
    times = range(start, len(y))
    forecasts = [Phi[t] @ np.linalg.pinv(Phi[lags:t]) @ series[lags:t] for t in times]
    return (y[start:] - forecasts).pow(2).mean()
""",
    ],
    "plot_error_curves": [
        """
def plot_error_curves(x, y, x_new, y_new, degrees):
    fits = [np.polynomial.Polynomial.fit(x, y, degree) for degree in degrees]
    plt.plot(degrees, [np.mean((f(x_new) - y_new) ** 2) for f in fits], label="new")
    plt.plot(degrees, [np.mean((f(x) - y) ** 2) for f in fits], label="old")
    plt.yscale("log"), plt.xlabel("M"), plt.ylabel("MSE"), plt.legend()
""",
        """
import pandas as pd
def plot_error_curves(x, y, x_new, y_new, degrees):
    error = lambda M, u, v: np.mean((np.polyval(np.polyfit(x, y, M), u) - v) ** 2)
    rows = [{"train": error(M, x, y), "valid": error(M, x_new, y_new)} for M in degrees]
    pd.DataFrame(rows, index=degrees).plot(logy=True, xlabel="degree", ylabel="error")
""",
    ],
    "cost_of_degree_eight": [
        "cost_of_degree_eight = (20.9, 1.06)",
        "cost_of_degree_eight = np.array([20.9, 1.06])",
    ],
    "what_to_try": ['what_to_try = "d"', 'what_to_try = "(D)"'],
}
