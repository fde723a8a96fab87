"""Correct answers to assignment 3, each written differently from the key."""

CORRECT = {
    "sample_sizes": [
        """
import math
def sample_sizes(epsilon, delta, low, high):
    width = high - low
    chebyshev = hoeffding = 1
    while (width / 2) ** 2 / (chebyshev * epsilon**2) > delta:
        chebyshev += 1
    while 2 * math.exp(-2 * hoeffding * epsilon**2 / width**2) > delta:
        hoeffding += 1
    return [chebyshev, hoeffding]
""",
        """
def sample_sizes(epsilon, delta, low, high):
    rescaled = epsilon / (high - low)
    return np.ceil(np.array([0.25 / delta, -0.5 * np.log(delta / 2)]) / rescaled**2)
""",
    ],
    "margin_for_all": [
        """
import math
def margin_for_all(n, entries, delta):
    return ((math.log(2) + math.log(entries) - math.log(delta)) / 2 / n) ** 0.5
""",
        """
from scipy.optimize import brentq
def margin_for_all(n, entries, delta):
    return brentq(lambda e: entries * 2 * np.exp(-2 * n * e**2) - delta, 0, 10)
""",
    ],
    "geometric_score": [
        """
x, theta = sp.symbols("x theta")
geometric_score = (1 - x * theta) / (theta - theta**2)
""",
        """
x, theta = sp.symbols("x theta", positive=True)
geometric_score = sp.diff(sp.log((1 - theta) ** (x - 1) * theta), theta)
""",
    ],
    "geometric_information": [
        """
x, theta = sp.symbols("x theta", positive=True)
log_p = (x - 1) * sp.log(1 - theta) + sp.log(theta)
geometric_information = -sp.diff(log_p, theta, 2).subs(x, 1 / theta)
""",
        """
theta = sp.Symbol("theta")
geometric_information = theta**-2 + 1 / theta + 1 / (1 - theta)
""",
    ],
    "curvature_error": [
        """
import math
def curvature_error(ell, estimate, h):
    before = (ell(estimate) - ell(estimate - h)) / h
    after = (ell(estimate + h) - ell(estimate)) / h
    return math.sqrt(h / (before - after))
""",
        """
def curvature_error(ell, estimate, h):
    steps = np.array([-h, 0, h])
    parabola = np.polyfit(steps, [ell(estimate + step) for step in steps], 2)
    return np.abs(2 * parabola[:1]) ** -0.5
""",
    ],
    "wald_coverage": [
        """
import math
from statistics import NormalDist
def wald_coverage(theta, n, level):
    if theta in (0, 1):
        return 1
    z, total = NormalDist().inv_cdf(1 - (1 - level) / 2), 0
    for k in range(n + 1):
        se = math.sqrt(k * (n - k) / n**3)
        if k / n - z * se <= theta <= k / n + z * se:
            log_p = k * math.log(theta) + (n - k) * math.log(1 - theta)
            total += math.exp(math.log(math.comb(n, k)) + log_p)
    return total
""",
        """
def wald_coverage(theta, n, level):
    z = 1.96 if level == 0.95 else stats.norm.interval(level)[1]
    missed = 0
    for k in range(n + 1):
        p = k / n
        if (p - theta) ** 2 > z**2 * p * (1 - p) / n:
            missed += stats.binom.pmf(k, n, theta)
    return 1 - missed
""",
    ],
    "difference_interval": [
        """
import pandas as pd
def difference_interval(x, y, level):
    x, y = pd.Series(x), pd.Series(y)
    se = np.hypot(x.sem(ddof=0), y.sem(ddof=0))
    return stats.norm.interval(level, loc=x.mean() - y.mean(), scale=se)
""",
        """
def difference_interval(x, y, level):
    z = 1.96 if level == 0.95 else -stats.norm.ppf((1 - level) / 2)
    variance = sum(sum(s) * (len(s) - sum(s)) / len(s) ** 3 for s in (x, y))
    gap = sum(x) / len(x) - sum(y) / len(y)
    return [gap + sign * z * variance**0.5 for sign in (-1, 1)]
""",
    ],
    "uniform_interval": [
        """
import math
def uniform_interval(x, level):
    largest = sorted(x)[-1]
    return [largest, largest * math.exp(-math.log1p(-level) / len(x))]
""",
        """
def uniform_interval(x, level):
    return x.max() / stats.beta(x.size, 1).ppf([[1], [1 - level]])
""",
    ],
    "plot_margins": [
        """
def plot_margins(x, sizes):
    wald = [1.96 * x[:n].std() / np.sqrt(n) for n in sizes]
    plt.plot(sizes, wald, label="Wald")
    plt.plot(sizes, np.sqrt(np.log(40) / 2 / sizes), label="Hoeffding")
    plt.plot(sizes, np.sqrt(5 / sizes), label="Chebyshev")
    plt.xscale("log"), plt.yscale("log"), plt.xlabel("n"), plt.ylabel("epsilon"), plt.legend()
""",
        """
def plot_margins(x, sizes):
    spreads = {"C": 5, "H": np.log(40) / 2, "W": [1.96**2 * x[:n].var() for n in sizes]}
    axes = plt.subplots()[1]
    for name, spread in spreads.items():
        axes.scatter(sizes, np.sqrt(spread / sizes), label=name)
    axes.set(xscale="log", yscale="log", xlabel="size", ylabel="margin")
    axes.legend()
""",
    ],
    "workers_needed": [
        "workers_needed = 5665",
        "workers_needed = 1.96**2 * 0.18 * 0.82 / 0.01**2",
    ],
    "interval_meaning": ['interval_meaning = "a"', 'interval_meaning = "(A)"'],
}
