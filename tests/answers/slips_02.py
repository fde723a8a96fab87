"""Ordinary slips in assignment 2, in the form that tests/fairness.py describes."""

SLIPS = {
    "variance_mle": [
        """
def variance_mle(x):
    mean = x.mean()
    return np.sum((x - mean) ** 2) / len(x)
""",
        ("len(x)", "(len(x) - 1)", "divides by n - 1"),
        (" / len(x)", "", "sum of squares"),
        (
            "np.sum((x - mean) ** 2) / len(x)",
            "np.sqrt(np.sum((x - mean) ** 2) / len(x))",
            "standard deviation",
        ),
        ("((x - mean) ** 2)", "(x - mean) ** 2", "does not square each distance"),
        ("(x - mean) ** 2", "x - mean**2", "squares only the mean"),
        ("x.mean()", "x.sum()", "centres on the sum"),
        ("np.sum(", "np.mean(", "variance of the mean"),
    ],
    "gaussian_log_likelihood": [
        """
def gaussian_log_likelihood(x, mu, variance):
    n = len(x)
    return -n / 2 * np.log(2 * np.pi * variance) - np.sum((x - mu) ** 2) / (2 * variance)
""",
        ("-n / 2", "-1 / 2", "normalises once"),
        ("(2 * variance)", "2 * variance", "missing brackets"),
        ("(2 * variance)", "(2 * variance**2)", "variance squared in the exponent"),
        ("(2 * variance)", "variance", "no 2 in the exponent"),
        ("-n / 2", "n / 2", "sign of the factor"),
        ("-n / 2", "-n", "no root in the factor"),
        ("2 * np.pi * variance", "np.pi * variance", "pi for 2 pi"),
        (
            "-n / 2 * np.log(2 * np.pi * variance) - np.sum((x - mu) ** 2) / (2 * variance)",
            "np.sum(-n / 2 * np.log(2 * np.pi * variance) - (x - mu) ** 2 / (2 * variance))",
            "a term counts n times",
        ),
        ("np.sum(", "np.mean(", "averages the squares"),
        ("-n / 2", "-n // 2", "integer division"),
    ],
    "linear_combination": [
        """
def linear_combination(a, b, means, variances):
    mean = np.sum(a * means) + b
    variance = np.sum(a**2 * variances)
    return mean, variance
""",
        ("means) + b", "means + b)", "shifts every term"),
        (" + b", "", "forgets the shift"),
        ("a**2", "a", "does not square the factors"),
        ("return mean, variance", "return variance, mean", "wrong order"),
        ("variances)\n    return", "variances) + b\n    return", "shifts the variance"),
        ("a**2 * variances", "(a * variances) ** 2", "squares the variances"),
        ("mean, variance\n", "mean, np.sqrt(variance)\n", "returns the standard deviation"),
        ("a**2", "a * 2", "doubles the factors"),
    ],
    "common_mean_mle": [
        """
def common_mean_mle(x, variances):
    weights = 1 / variances
    estimate = np.sum(weights * x) / np.sum(weights)
    return estimate, 1 / np.sum(weights)
""",
        ("1 / np.sum(weights)", "np.sum(weights)", "variance upside down"),
        ("1 / variances", "1 / variances**2", "squares the variances"),
        ("1 / variances", "1 / np.sqrt(variances)", "sigma for the variance"),
        (") / np.sum(weights)", ") / len(x)", "divides by n"),
        ("1 / np.sum(weights)", "1 / np.sqrt(np.sum(weights))", "standard error"),
        ("1 / np.sum(weights)", "1 / np.mean(weights)", "does not square the weights"),
        ("estimate, 1 / np.sum(weights)", "1 / np.sum(weights), estimate", "wrong order"),
    ],
    "bias_and_mse": [
        """
def bias_and_mse(samples, true_variance, divisor):
    centred = samples - samples.mean(axis=1, keepdims=True)
    estimates = np.sum(centred**2, axis=1) / divisor
    return estimates.mean() - true_variance, np.mean((estimates - true_variance) ** 2)
""",
        ("axis=1, keepdims=True", "", "one mean for all rows"),
        ("axis=1, keepdims=True", "axis=0", "centres on the columns"),
        (
            "estimates.mean() - true_variance,",
            "true_variance - estimates.mean(),",
            "sign of the bias",
        ),
        ("np.sum(centred", "np.mean(centred", "variance taken for S"),
        ("np.mean((est", "np.sum((est", "sums the squared errors"),
        (
            "((estimates - true_variance) ** 2)",
            "(estimates - true_variance) ** 2",
            "squares the bias",
        ),
        ("centred**2, axis=1", "centred**2, axis=0", "sums down the columns"),
        (", keepdims=True", "", "row means do not broadcast"),
    ],
    "exponential_ell": [
        """
n, t, theta = sp.symbols("n t theta", positive=True)
exponential_ell = n * sp.log(theta) - theta * t
""",
        ("n * sp", "sp", "one factor theta"),
        ("- theta", "+ theta", "sign of the exponent"),
        ("theta * t", "n * theta * t", "t taken for the mean"),
    ],
    "disaster_rate": [
        """
def disaster_rate(dates, start, end):
    kept = dates[(dates >= start) & (dates < end)]
    waits = np.diff(kept)
    return len(waits) / waits.sum()
""",
        ("len(waits)", "len(kept)", "counts dates, not waits"),
        ("< end", "<= end", "keeps the end"),
        (">= start", "> start", "drops the start"),
        ("len(waits) / waits.sum()", "waits.mean()", "the mean wait"),
        ("np.diff(kept)", "np.diff(dates)", "ignores the period"),
        (") & (", ") | (", "ignores the period"),
        ("waits.sum()", "(end - start)", "waits over the whole period"),
        ("len(waits)", "(len(waits) - 1)", "one wait too few"),
    ],
    "plot_waits": [
        """
def plot_waits(waits, edges, theta):
    plt.hist(waits, bins=edges, density=True, label="data")
    plt.plot(edges, theta * np.exp(-theta * edges), label="model")
    plt.yscale("log")
    plt.xlabel("wait")
    plt.ylabel("density")
    plt.legend()
""",
        ("density=True, ", "", "counts"),
        ("density=True", "weights=np.ones(len(waits)) / len(waits)", "fractions for heights"),
        ("bins=edges, ", "", "default bins"),
        (
            "theta * np.exp(-theta * edges)",
            "stats.expon.pdf(edges, scale=theta)",
            "rate taken for the scale",
        ),
        ("theta * np.exp", "np.exp", "no factor theta"),
        ("-theta", "theta", "sign of the exponent"),
        ("plt.yscale", "plt.xscale"),
    ],
}
