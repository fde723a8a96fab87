"""Ordinary slips in assignment 1, in the form that tests/fairness.py describes."""

SLIPS = {
    "bernoulli_mle": [
        """
def bernoulli_mle(x):
    k = 0
    for i in range(len(x)):
        k += x[i]
    return k / len(x)
""",
        ("k / len", "k // len", "integer division"),
        ("range(len(x))", "range(1, len(x))", "skips the first toss"),
        ("range(len(x))", "range(len(x) - 1)", "skips the last toss"),
        ("k / len(x)", "round(k / len(x), 2)", "rounded"),
        ("k += x[i]", "k += 1 - x[i]", "estimates the probability of a 0"),
        ("k = 0", "k = 1", "count starts at 1"),
        ("k / len(x)", "k / (len(x) - 1)", "divides by n - 1"),
        ("k += x[i]", "k = x[i]", "only the last toss"),
    ],
    "bernoulli_log_likelihood": [
        """
def bernoulli_log_likelihood(x, theta):
    n, k = len(x), x.sum()
    if theta == 0:
        return 0.0 if k == 0 else -np.inf
    if theta == 1:
        return 0.0 if k == n else -np.inf
    return k * np.log(theta) + (n - k) * np.log(1 - theta)
""",
        ("(n - k) *", "n *", "n failures"),
        (") + (n", ") - (n", "sign of the failures"),
        ("(n - k) *", "n - k *", "missing brackets"),
        (
            "np.log(theta) + (n - k) * np.log(",
            "np.log2(theta) + (n - k) * np.log2(",
            "base-2 logarithm",
        ),
        ("0.0 if k == n", "0.0 if k == 0"),
        ("k * np.log(theta) + (n - k) *", "(n - k) * np.log(theta) + k *", "swaps the outcomes"),
        (
            "return k * np.log(theta) + (n - k) * np.log(1 - theta)",
            "return np.sum(x * np.log(theta) + (n - k) * np.log(1 - theta))",
            "a term counts n times",
        ),
        ("k == 0 else -np.inf", "k == 0 else np.inf", "impossible data are not -inf"),
    ],
    "survey_mle": [
        """
def survey_mle(x, q):
    yes = x.mean()
    theta = (yes - q) / (1 - 2 * q)
    return min(1, max(0, theta))
""",
        ("(yes - q)", "yes - q", "missing brackets above"),
        ("(1 - 2 * q)", "1 - 2 * q", "missing brackets below"),
        ("(1 - 2 * q)", "(2 * q - 1)", "negative divisor"),
        ("min(1, max(0, theta))", "max(0, theta)", "checks only the lower end"),
        ("min(1, max(0, theta))", "round(min(1, max(0, theta)), 2)", "rounded"),
        ("(yes - q)", "(yes + q)", "adds q"),
        ("x.mean()", "x.sum()"),
    ],
    "poisson_slope": [
        """
n, k, theta = sp.symbols("n k theta", positive=True)
poisson_slope = sp.diff(k * sp.log(theta) - n * theta, theta)
""",
        ("- n *", "+ n *", "sign of the exponent"),
        ("- n *", "-", "one factor exp(-theta)"),
        ("k * sp.log", "n * k * sp.log", "k taken for the mean"),
        ("= sp.diff", "= -sp.diff", "slope of the loss"),
    ],
    "poisson_log_likelihood": [
        """
def poisson_log_likelihood(x, theta):
    if theta == 0:
        return 0.0 if x.sum() == 0 else -np.inf
    return x.sum() * np.log(theta) - len(x) * theta - special.gammaln(x + 1).sum()
""",
        ("len(x) * theta", "theta", "one factor exp(-theta)"),
        ("gammaln(x + 1)", "gammaln(x)", "gammaln off by one"),
        ("- special", "+ special", "adds the factorials"),
        (
            "x.sum() * np.log(theta) - len(x) * theta - special.gammaln(x + 1).sum()",
            "np.sum(x * np.log(theta) - len(x) * theta - special.gammaln(x + 1))",
            "a term counts n times",
        ),
        (" - special.gammaln(x + 1).sum()", "", "drops the factorials"),
        ("0.0 if x.sum() == 0 else -np.inf", "-np.inf", "always -inf at 0"),
        ("gammaln(x + 1).sum()", "gammaln(x.sum() + 1)", "factorial of the total"),
        ("gammaln(x + 1).sum()", "gammaln(x + 1)", "factorials not summed"),
    ],
    "rate_mle": [
        """
def rate_mle(x, t):
    return sum(x) / sum(t)
""",
        ("sum(x) / sum(t)", "sum(t) / sum(x)", "upside down"),
        ("sum(t)", "t.mean()", "total over the mean duration"),
        ("sum(x) / sum(t)", "round(sum(x) / sum(t), 1)", "rounded"),
        ("sum(x)", "x.mean()", "an extra factor n"),
    ],
    "expected_frequencies": [
        """
def expected_frequencies(x, theta):
    result = np.zeros(max(x) + 1)
    for j in range(max(x) + 1):
        result[j] = len(x) * theta**j * np.exp(-theta) / math.factorial(j)
    return result
""",
        ("np.zeros(max(x) + 1)", "np.zeros(max(x) + 1, dtype=int)", "whole numbers"),
        ("range(max(x) + 1)", "range(max(x))", "off by one"),
        ("range(max(x) + 1)", "range(1, max(x) + 1)", "off by one"),
        ("len(x) * ", "", "probabilities"),
        ("return result", "return result.round(1)", "rounded"),
        ("exp(-theta)", "exp(theta)", "sign of the exponent"),
        ("theta**j", "theta * j", "times for a power"),
        ("len(x) *", "sum(x) *", "scales by the total"),
    ],
}
