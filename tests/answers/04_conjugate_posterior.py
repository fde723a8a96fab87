"""Correct answers to assignment 4, each written differently from the key."""

CORRECT = {
    "next_success": [
        """
def next_success(k, n, a, b):
    if a + k <= 1:
        peak = 0
    elif b + n - k <= 1:
        peak = 1
    else:
        peak = (k + a - 1) / (n + a + b - 2)
    return [peak, (a + k) / (a + b + n)]
""",
        """
def next_success(k, n, a, b):
    exponents = np.clip([k + a - 1, n - k + b - 1], 0, None)
    return np.array([exponents[0] / exponents.sum(), stats.beta.mean(a + k, b + n - k)])
""",
    ],
    "credible_interval": [
        """
def credible_interval(k, n, a, b, level):
    return stats.beta(k + a, n - k + b).interval(level)
""",
        """
def credible_interval(k, n, a, b, level):
    grid = np.linspace(0, 1, 50_001)
    below = special.betainc(a + k, b + n - k, grid)
    return [grid[np.searchsorted(below, p)] for p in (0.5 - level / 2, 0.5 + level / 2)]
""",
    ],
    "grid_posterior": [
        """
import math
def grid_posterior(k, n, thetas, prior):
    logs = [
        k * math.log(t) + (n - k) * math.log1p(-t) + math.log(w) if w else -math.inf
        for t, w in zip(thetas, prior)
    ]
    weights = [math.exp(value - max(logs)) for value in logs]
    return [weight / sum(weights) for weight in weights]
""",
        """
import pandas as pd
def grid_posterior(k, n, thetas, prior):
    logs = stats.binom.logpmf(k, n, thetas) + np.log(prior / prior.sum())
    return pd.Series(np.exp(logs - special.logsumexp(logs)), index=thetas)
""",
    ],
    "probability_fair": [
        """
def probability_fair(k, n, a, b, prior_fair):
    fair = stats.binom.pmf(k, n, 0.5) * prior_fair
    return fair / (fair + stats.betabinom.pmf(k, n, a, b) * (1 - prior_fair))
""",
        """
def probability_fair(k, n, a, b, prior_fair):
    odds = prior_fair / (1 - prior_fair)
    for toss in [1] * k + [0] * (n - k):
        odds *= 0.5 / ((a if toss else b) / (a + b))
        a, b = a + toss, b + 1 - toss
    return odds / (1 + odds)
""",
        """
from scipy.integrate import quad
def probability_fair(k, n, a, b, prior_fair):
    area, _ = quad(lambda t: (2 * t) ** k * (2 - 2 * t) ** (n - k) * stats.beta.pdf(t, a, b), 0, 1)
    return prior_fair / (prior_fair + (1 - prior_fair) * area)
""",
    ],
    "average_interval": [
        """
def average_interval(x, m, tau2, sigma2, r, level):
    for value in x:
        gain = tau2 / (tau2 + sigma2)
        m, tau2 = m + gain * (value - m), (1 - gain) * tau2
    return stats.norm.interval(level, m, (tau2 + sigma2 / r) ** 0.5)
""",
        """
def average_interval(x, m, tau2, sigma2, r, level):
    rho = x.size * tau2 / (x.size * tau2 + sigma2)
    z = 1.96 if level == 0.95 else 2**0.5 * special.erfinv(level)
    sd = np.sqrt(sigma2 * (rho / x.size + 1 / r))
    return (1 - rho) * m + rho * x.mean() + np.array([-z, z]) * sd
""",
    ],
    "gamma_moments": [
        """
a, b, n, k = sp.symbols("a b n k")
mean = (k / n + a / n) / (1 + b / n)
gamma_moments = [mean, mean**2 / (k + a)]
""",
        """
a, b, n, k, theta = sp.symbols("a b n k theta", positive=True)
slope = sp.expand(theta * sp.diff((k + a - 1) * sp.log(theta) - n * theta - b * theta, theta))
shape, rate = slope.subs(theta, 0) + 1, -slope.coeff(theta)
gamma_moments = sp.Tuple(shape / rate, shape / sp.expand(rate**2))
""",
        """
a, b, n, k = sp.symbols("a b n k", positive=True)
gamma_moments = (a + k) * sp.Matrix([b + n, 1]) / (b + n) ** 2
""",
    ],
    "chance_of_none": [
        """
a, b = sp.symbols("a b", positive=True)
chance_of_none = sp.exp(-a * sp.log(1 + 1 / b))
""",
        """
a, b = sp.symbols("a b")
chance_of_none = b**a / sp.gamma(a) * sp.gamma(a) / (b + 1) ** a
""",
    ],
    "track_mean": [
        """
def track_mean(x, m, tau2, sigma2, q):
    means, variances = [m], [tau2]
    for value in x:
        doubt = variances[-1] + q
        gain = doubt / (doubt + sigma2)
        means.append(means[-1] + gain * (value - means[-1]))
        variances.append((1 - gain) * doubt)
    return means[1:], variances[1:]
""",
        """
def track_mean(x, m, tau2, sigma2, q):
    # Condition the joint Gaussian of all the means on the observations so far.
    beliefs = np.zeros((2, len(x)))
    for n in range(1, len(x) + 1):
        steps = np.arange(1, n + 1)
        prior = np.matrix(tau2 + q * np.minimum.outer(steps, steps))
        gain = prior * (prior + sigma2 * np.eye(n)).I
        beliefs[0, n - 1] = m + (gain * np.matrix(x[:n] - m).T)[-1, 0]
        beliefs[1, n - 1] = (prior - gain * prior)[-1, -1]
    return beliefs
""",
    ],
    "plot_belief": [
        """
def plot_belief(times, x, means, variances):
    axes = plt.subplots(figsize=(9, 3))[1]
    axes.fill_between(times, means + 2 * variances**0.5, means - 2 * variances**0.5, label="band")
    axes.scatter(times, x, label="data")
    axes.plot(times, means, "k--", label="mean")
    axes.set(xlabel="t", ylabel="x")
    axes.legend()
""",
        """
def plot_belief(times, x, means, variances):
    low, high = means - 2 * np.sqrt(variances), means + 2 * np.sqrt(variances)
    plt.plot(times, low, times, high)
    plt.fill_between(list(times), list(low), list(high), label="spread")
    plt.plot(times, x, "x", label="seen"), plt.plot(times, means, "-", label="belief")
    plt.xlabel("time"), plt.ylabel("inflation"), plt.legend(), plt.show()
""",
    ],
    "falling_prices": [
        "falling_prices = (4 / 165, 3 / 39)",
        "falling_prices = [0.0242, 0.0769]",
    ],
    "what_data_remove": ['what_data_remove = "b"', 'what_data_remove = "(B)"'],
}
