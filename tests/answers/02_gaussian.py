"""Correct answers to assignment 2, each written differently from the key."""

CORRECT = {
    "variance_mle": [
        """
def variance_mle(x):
    mean = squares = 0
    for seen, value in enumerate(x, 1):
        step = value - mean
        mean += step / seen
        squares += step * (value - mean)
    return squares / len(x)
""",
        """
import pandas as pd
def variance_mle(x):
    return pd.Series(x).var(ddof=0)
""",
        """
from scipy import stats
def variance_mle(x):
    return stats.norm.fit(x)[1] ** 2
""",
        """
def variance_mle(x):
    shifted = np.matrix(x - x[0])
    return shifted * shifted.T / len(x) - shifted.mean() ** 2
""",
    ],
    "gaussian_log_likelihood": [
        """
import math
def gaussian_log_likelihood(x, mu, variance):
    sigma = math.sqrt(variance)
    total = 0
    for value in x:
        total -= math.log(sigma * math.sqrt(math.tau)) + 0.5 * ((value - mu) / sigma) ** 2
    return total
""",
        """
def gaussian_log_likelihood(x, mu, variance):
    return -len(x) / 2 * (np.log(6.2832 * variance) + (x.var() + (x.mean() - mu) ** 2) / variance)
""",
    ],
    "linear_combination": [
        """
def linear_combination(a, b, means, variances):
    mean, variance = b, 0
    for factor, m, v in zip(a, means, variances):
        mean += factor * m
        variance += factor * factor * v
    return [mean, variance]
""",
        """
def linear_combination(a, b, means, variances):
    row = np.matrix(a)
    return row * np.matrix(means).T + b, row * np.diag(variances) * row.T
""",
    ],
    "common_mean_mle": [
        """
def common_mean_mle(x, variances):
    weights = [1 / v / sum(1 / u for u in variances) for v in variances]
    estimate = sum(w * value for w, value in zip(weights, x))
    return estimate, sum(w**2 * v for w, v in zip(weights, variances))
""",
        """
def common_mean_mle(x, variances):
    inverse = np.linalg.pinv(variances[:, None] ** -0.5)
    return inverse @ (x / np.sqrt(variances)), inverse @ inverse.T
""",
        """
def common_mean_mle(x, variances):
    estimate, total = np.average(x, weights=1 / variances, returned=True)
    return np.array([estimate, 1 / total])
""",
    ],
    "bias_and_mse": [
        """
def bias_and_mse(samples, true_variance, divisor):
    estimates = []
    for row in samples.tolist():
        mean = sum(row) / len(row)
        estimates.append(sum((value - mean) ** 2 for value in row) / divisor)
    bias = sum(estimates) / len(estimates) - true_variance
    return bias, np.var(estimates) + bias**2
""",
        """
import pandas as pd
def bias_and_mse(samples, true_variance, divisor):
    n = samples.shape[1]
    errors = pd.DataFrame(samples).var(axis=1) * (n - 1) / divisor - true_variance
    return pd.Series({"bias": errors.mean(), "mse": errors.pow(2).mean()})
""",
    ],
    "exponential_ell": [
        """
n, t, theta = sp.symbols("n t theta")
exponential_ell = sp.log(theta**n * sp.exp(-theta * t))
""",
        """
n, t, theta = sp.symbols("n t theta", positive=True)
exponential_ell = -n * (sp.ln(1 / theta) + theta * t / n)
""",
    ],
    "exponential_estimate": [
        """
n, t, theta = sp.symbols("n t theta", positive=True)
exponential_estimate = sp.solve(sp.diff(n * sp.log(theta) - theta * t, theta), theta)[0]
""",
        """
n, t = sp.symbols("n t")
exponential_estimate = sp.Eq(sp.Symbol("theta"), (t / n) ** -1.0)
""",
    ],
    "disaster_rate": [
        """
def disaster_rate(dates, start, end):
    kept = [date for date in dates if start <= date < end]
    return (len(kept) - 1) / (kept[-1] - kept[0])
""",
        """
import pandas as pd
def disaster_rate(dates, start, end):
    dates = pd.Series(dates)
    return 1 / dates[dates.between(start, end, inclusive="left")].diff().mean()
""",
        """
from scipy import stats
def disaster_rate(dates, start, end):
    first, last = np.searchsorted(dates, [start, end])
    return 1 / stats.expon.fit(np.diff(dates[first:last]), floc=0)[1]
""",
    ],
    "plot_waits": [
        """
def plot_waits(waits, edges, theta):
    from scipy import stats
    figure, axes = plt.subplots()
    axes.hist(waits, edges, density=True, log=True, alpha=0.5, label="waits")
    grid = np.linspace(edges[0], edges[-1], 200)
    axes.plot(grid, stats.expon(scale=1 / theta).pdf(grid), "k--", label="model")
    axes.set(xlabel="years", ylabel="density")
    axes.legend()
    return figure
""",
        """
def plot_waits(waits, edges, theta):
    plt.semilogy(edges, [theta / np.exp(theta * x) for x in edges], "o-")
    plt.stairs(np.histogram(waits, edges, density=True)[0], edges)
    plt.xlabel("x"), plt.ylabel("p(x)"), plt.legend(["fit", "data"])
""",
        """
def plot_waits(waits, edges, theta):
    low, high = edges[:-1], edges[1:]
    shares = np.array([np.mean((a <= waits) & (waits < b)) for a, b in zip(low, high)])
    plt.bar((low + high) / 2, shares / (high - low), width=high - low, label="data")
    plt.plot(edges, theta * np.exp(-theta * edges), color="red", label="fit")
    plt.yscale("log"), plt.xlabel("wait"), plt.ylabel("density"), plt.legend()
""",
        """
def plot_waits(waits, edges, theta):
    plt.hist(waits, bins=edges, density=True, histtype="step", label="data")
    plt.plot(edges, theta * np.exp(-theta * edges), label="fit")
    plt.yscale("log"), plt.xlabel("wait"), plt.ylabel("density"), plt.legend()
""",
    ],
    "long_waits": [
        "long_waits = (11, 6.2)",
        "long_waits = [11.0, 6.197]",
    ],
    "twice_or_two": ['twice_or_two = "b"', 'twice_or_two = "(B)"'],
    "unbiased_meaning": ['unbiased_meaning = "d"', 'unbiased_meaning = "(D)"'],
}
