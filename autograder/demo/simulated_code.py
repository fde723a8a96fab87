"""Simulated answers to the demo's assignment, right and wrong."""

ASSIGNMENT = "02_gaussian"

_FIT_AND_LABELS = (
    'plt.plot(edges, theta * np.exp(-theta * edges), label="fit")\n'
    'plt.xlabel("wait")\nplt.ylabel("density")\nplt.legend()'
)

# By grade id: what the answer's solution region is replaced with.
RIGHT = {
    "variance_mle": [
        "return np.var(x)",
        "mean = sum(x) / len(x)\nreturn sum((value - mean) ** 2 for value in x) / len(x)",
        "distances = x - x.mean()\nreturn distances @ distances / x.size",
    ],
    "gaussian_log_likelihood": [
        "return -0.5 * np.sum(np.log(2 * np.pi * variance) + (x - mu) ** 2 / variance)",
        "z = (x - mu) / np.sqrt(variance)\n"
        "return -(z @ z + len(x) * np.log(2 * np.pi * variance)) / 2",
    ],
    "linear_combination": [
        "return a @ means + b, a**2 @ variances",
        "return [np.dot(a, means) + b, sum(c * c * v for c, v in zip(a, variances))]",
    ],
    "common_mean_mle": [
        "weights = 1 / variances\nreturn np.average(x, weights=weights), 1 / weights.sum()",
    ],
    "bias_and_mse": [
        "estimates = samples.var(axis=1) * samples.shape[1] / divisor\n"
        "return estimates.mean() - true_variance, np.mean((estimates - true_variance) ** 2)",
    ],
    "exponential_ell": [
        "exponential_ell = n * sp.log(theta) - t * theta",
        "exponential_ell = sp.log(theta**n * sp.exp(-theta * t))",
    ],
    "exponential_estimate": [
        "exponential_estimate = 1 / (t / n)",
        'theta = sp.Symbol("theta")\nexponential_estimate = sp.solve(n / theta - t, theta)[0]',
    ],
    "disaster_rate": [
        "kept = dates[(dates >= start) & (dates < end)]\nreturn 1 / np.diff(kept).mean()",
        "kept = [date for date in dates if start <= date < end]\n"
        "return (len(kept) - 1) / (kept[-1] - kept[0])",
    ],
    "plot_waits": [
        f'plt.hist(waits, edges, density=True, log=True, label="data")\n{_FIT_AND_LABELS}'
    ],
    "long_waits": [
        "waits = np.diff(disaster_dates)\n"
        "long_waits = ((waits > 2).sum(), 190 * np.exp(-2 / waits.mean()))",
        "long_waits = (11, 6.2)",
    ],
    "twice_or_two": ['twice_or_two = "b"'],
    "unbiased_meaning": ['unbiased_meaning = "d"', 'unbiased_meaning = "D"'],
}

WRONG = {
    "variance_mle": [
        "return np.sum((x - x.mean()) ** 2) / (len(x) - 1)",
        "return x.var(ddof=1)",
        "return np.mean(x**2) - np.mean(x) ** 2",
        "x -= x.mean()\nreturn np.mean(x**2)",
    ],
    "gaussian_log_likelihood": [
        "densities = np.exp(-((x - mu) ** 2) / (2 * variance)) / np.sqrt(2 * np.pi * variance)\n"
        "return np.log(np.prod(densities))",
        "return -len(x) / 2 * np.log(2 * np.pi * variance) - np.sum((x - mu) ** 2) / 2 * variance",
        "print(-0.5 * np.sum(np.log(2 * np.pi * variance) + (x - mu) ** 2 / variance))",
    ],
    "linear_combination": [
        "return a @ means + b, a @ variances",
        "return a**2 @ variances, a @ means + b",
    ],
    "common_mean_mle": [
        "return x.mean(), variances.mean() / len(x)",
        "weights = 1 / variances\nreturn weights @ x / weights.sum(), weights.sum()",
        "weights = 1 / variances\nreturn weights @ x / len(x), 1 / weights.sum()",
    ],
    "bias_and_mse": [
        "estimates = samples.var(axis=1) * samples.shape[1] / divisor\n"
        "return estimates.mean() - true_variance, estimates.var()",
        "estimates = samples.var(axis=1)\n"
        "return estimates.mean() - true_variance, np.mean((estimates - true_variance) ** 2)",
    ],
    "exponential_ell": ["exponential_ell = sp.log(theta) - theta * t"],
    "exponential_estimate": ["exponential_estimate = t / n", "exponential_estimate = 2 * n / t"],
    "disaster_rate": [
        "kept = dates[(dates >= start) & (dates < end)]\nreturn len(kept) / (kept[-1] - kept[0])",
        "kept = dates[(dates >= start) & (dates <= end)]\nreturn 1 / np.diff(kept).mean()",
    ],
    "plot_waits": [
        f'plt.hist(waits, edges, log=True, label="data")\n{_FIT_AND_LABELS}',
        f'plt.hist(waits, edges, density=True, label="data")\n{_FIT_AND_LABELS}',
    ],
    "long_waits": [
        "waits = np.diff(disaster_dates)\n"
        "long_waits = ((waits > 2).sum(), np.exp(-2 / waits.mean()))"
    ],
    "twice_or_two": ['twice_or_two = "a"', 'twice_or_two = "c"'],
    "unbiased_meaning": ['unbiased_meaning = "a"', 'unbiased_meaning = "b"'],
}
