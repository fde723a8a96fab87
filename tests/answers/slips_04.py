"""Ordinary slips in assignment 4, in the form that tests/fairness.py describes."""

SLIPS = {
    "next_success": [
        """
def next_success(k, n, a, b):
    a_n, b_n = a + k, b + n - k
    mode = 0.0 if a_n <= 1 else 1.0 if b_n <= 1 else (a_n - 1) / (a_n + b_n - 2)
    return mode, a_n / (a_n + b_n)
""",
        ("b + n - k", "b + n", "adds n to b"),
        ("a + k, b + n - k", "b + k, a + n - k", "swaps a and b"),
        ("b_n - 2", "b_n - 1", "mode has - 1 for - 2"),
        ("mode, a_n / (a_n + b_n)", "a_n / (a_n + b_n), mode", "pair swapped"),
        (
            "0.0 if a_n <= 1 else 1.0 if b_n <= 1",
            "0.0 if a <= 1 else 1.0 if b <= 1",
            "end chosen from the prior",
        ),
        ("0.0 if a_n <= 1 else 1.0", "1.0 if a_n <= 1 else 0.0"),
        ("a_n / (a_n + b_n)\n", "a_n / a_n + b_n\n"),
    ],
    "credible_interval": [
        """
def credible_interval(k, n, a, b, level):
    posterior = stats.beta(a + k, b + n - k)
    tail = (1 - level) / 2
    return posterior.ppf(tail), posterior.ppf(1 - tail)
""",
        ("(1 - level) / 2", "1 - level", "whole risk in each tail"),
        ("b + n - k", "b + n", "adds n to b"),
        ("(1 - level) / 2", "0.025", "always 95%"),
        ("(1 - level) / 2", "level / 2", "level for the risk"),
        ("(1 - level) / 2", "(1 + level) / 2", "wrong order"),
        ("a + k, b + n - k", "a + k - 1, b + n - k - 1", "exponents for parameters"),
        ("(1 - level) / 2", "1 - level / 2", "level for the risk", "wrong order"),
    ],
    "grid_posterior": [
        """
def grid_posterior(k, n, thetas, prior):
    logs = k * np.log(thetas) + (n - k) * np.log(1 - thetas) + np.log(prior)
    weights = np.exp(logs - logs.max())
    return weights / weights.sum()
""",
        ("np.log(prior)", "prior", "prior not logged"),
        ("(n - k)", "n", "n failures"),
        (" / weights.sum()", "", "largest is one"),
        ("logs.max()", "logs.min()", "shifts by the smallest log"),
        (" + np.log(prior)", "", "ignores the prior"),
        ("weights.sum()", "len(weights)", "divides by the number of candidates"),
        ("weights / weights.sum()", "np.round(weights / weights.sum(), 2)", "rounded"),
    ],
    "probability_fair": [
        """
def probability_fair(k, n, a, b, prior_fair):
    fair = 0.5**n * prior_fair
    bent = special.beta(a + k, b + n - k) / special.beta(a, b) * (1 - prior_fair)
    return fair / (fair + bent)
""",
        (" / special.beta(a, b)", "", "prior not normalised"),
        ("b + n - k", "b + n", "adds n to b"),
        ("0.5**n", "0.5**k", "fair coin counts only the successes"),
        (" * (1 - prior_fair)", "", "bent coin has no prior"),
        ("return fair", "return bent", "probability of bent"),
        ("(fair + bent)", "bent", "returns the odds"),
        ("0.5**n", "stats.binom.pmf(k, n, 0.5)", "coefficient for the fair coin only"),
        ("(1 - prior_fair)", "prior_fair", "even prior odds"),
    ],
    "average_interval": [
        """
def average_interval(x, m, tau2, sigma2, r, level):
    doubt = 1 / (1 / tau2 + len(x) / sigma2)
    mean = doubt * (m / tau2 + len(x) * x.mean() / sigma2)
    return stats.norm.interval(level, mean, np.sqrt(doubt + sigma2 / r))
""",
        ("np.sqrt", "", "variance as the scale"),
        ("sigma2 / r", "sigma2", "one bag"),
        ("len(x) * x.mean()", "x.mean()", "average for the sum"),
        ("x.mean() / sigma2", "x.mean()", "sum not divided by sigma2"),
        ("interval(level", "interval(0.95", "always 95%"),
        ("sigma2 / r", "sigma2 / len(x)", "n for r"),
        ("doubt + sigma2 / r", "(doubt + sigma2) / r", "averages the doubt away"),
    ],
    "gamma_moments": [
        """
a, b, n, k = sp.symbols("a b n k", positive=True)
shape, rate = a + k, b + n
gamma_moments = (shape / rate, shape / rate**2)
""",
        ("a + k,", "a + k - 1,", "exponent for the shape"),
        ("b + n", "b + 1", "one factor exp(-theta)"),
        ("rate**2", "rate", "rate not squared"),
        ("shape / rate, shape / rate**2", "shape / rate**2, shape / rate", "wrong order"),
    ],
    "track_mean": [
        """
def track_mean(x, m, tau2, sigma2, q):
    means, variances, mean, variance = [], [], m, tau2
    for value in x:
        variance = variance + q
        gain = variance / (variance + sigma2)
        mean = mean + gain * (value - mean)
        variance = (1 - gain) * variance
        means.append(mean)
        variances.append(variance)
    return np.array(means), np.array(variances)
""",
        ("variance + q", "variance + q**2", "squares q"),
        ("variance + q", "tau2 + q", "variance never updated"),
        ("mean + gain * (value - mean)", "m + gain * (value - m)", "mean never carried over"),
        ("[], [], m", "[m], [tau2], m", "keeps the prior"),
        ("np.array(means), np.array(variances)", "mean, variance", "last belief only"),
        (
            "np.array(means), np.array(variances)",
            "np.array(variances), np.array(means)",
            "wrong order",
        ),
        ("mean + gain *", "mean + (1 - gain) *", "weights swapped"),
        ("(1 - gain) * variance", "gain * variance"),
    ],
}
