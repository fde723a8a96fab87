"""Ordinary slips in assignment 3, in the form that tests/fairness.py describes."""

SLIPS = {
    "sample_sizes": [
        """
def sample_sizes(epsilon, delta, low, high):
    width = high - low
    chebyshev = width**2 / 4 / (delta * epsilon**2)
    hoeffding = width**2 * np.log(2 / delta) / (2 * epsilon**2)
    return math.ceil(chebyshev), math.ceil(hoeffding)
""",
        (
            "math.ceil(chebyshev), math.ceil(hoeffding)",
            "int(chebyshev), int(hoeffding)",
            "rounds down",
        ),
        (
            "math.ceil(chebyshev), math.ceil(hoeffding)",
            "math.ceil(hoeffding), math.ceil(chebyshev)",
            "pair swapped",
        ),
        ("2 / delta", "1 / delta", "one tail"),
        ("width**2 / 4", "width / 4", "Chebyshev length not squared"),
        ("width**2 *", "width *", "Hoeffding length not squared"),
        ("(2 * epsilon**2)", "2 * epsilon**2", "missing brackets"),
        ("high - low", "high + low", "adds the ends"),
        ("width**2 / 4", "width**2 / 2", "variance not quartered"),
    ],
    "margin_for_all": [
        """
def margin_for_all(n, entries, delta):
    return np.sqrt(np.log(2 * entries / delta) / (2 * n))
""",
        ("2 * entries", "entries", "one tail"),
        ("(2 * n)", "2 * n", "missing brackets"),
        ("(2 * n)", "n", "no 2 in the exponent"),
        ("np.sqrt", "", "no square root"),
        ("np.log", "np.log10", "base-10 logarithm"),
        ("2 * entries / delta", "2 / entries / delta", "multiplies delta"),
    ],
    "geometric_score": [
        """
x, theta = sp.symbols("x theta", positive=True)
geometric_score = 1 / theta - (x - 1) / (1 - theta)
""",
        ("- (x", "+ (x", "chain rule sign"),
        ("(x - 1)", "x", "x failures"),
        ("(1 - theta)", "1 - theta"),
    ],
    "geometric_information": [
        """
theta = sp.symbols("theta", positive=True)
geometric_information = 1 / theta**2 + (1 / theta - 1) / (1 - theta) ** 2
""",
        ("(1 / theta - 1)", "(1 / theta)", "mean of x for x - 1"),
        ("+ (1", "- (1", "second chain rule sign"),
        ("(1 - theta) ** 2", "(1 - theta)", "square lost"),
    ],
    "curvature_error": [
        """
def curvature_error(ell, estimate, h):
    second = (ell(estimate + h) - 2 * ell(estimate) + ell(estimate - h)) / h**2
    return np.sqrt(-1 / second)
""",
        ("-1 /", "1 /", "minus sign lost"),
        ("np.sqrt(-1 / second)", "-1 / second", "returns the variance"),
        ("h**2", "h", "step not squared"),
        ("-1 / second", "-second", "root of the information"),
        ("h**2", "(2 * h)", "step doubled"),
        ("np.sqrt(-1 / second)", "round(np.sqrt(-1 / second), 3)", "rounded"),
    ],
    "wald_coverage": [
        """
def wald_coverage(theta, n, level):
    z = stats.norm.ppf(1 - (1 - level) / 2)
    total = 0
    for k in range(n + 1):
        p = k / n
        se = np.sqrt(p * (1 - p) / n)
        if p - z * se <= theta <= p + z * se:
            total += stats.binom.pmf(k, n, theta)
    return total
""",
        ("range(n + 1)", "range(n)", "stops before k = n"),
        ("1 - (1 - level) / 2", "level", "one-sided z"),
        ("stats.norm.ppf(1 - (1 - level) / 2)", "1.96", "always 95%"),
        ("<= theta <=", "< theta <", "ends left out"),
        ("np.sqrt(p * (1 - p) / n)", "np.sqrt(p * (1 - p)) / n", "n outside the root"),
        ("1 - (1 - level) / 2", "(1 - level) / 2", "negative z"),
        ("total +=", "total =", "only the last k"),
        ("return total", "return 100 * total", "a percentage"),
    ],
    "difference_interval": [
        """
def difference_interval(x, y, level):
    p, q = x.mean(), y.mean()
    se = np.sqrt(p * (1 - p) / len(x) + q * (1 - q) / len(y))
    z = stats.norm.ppf((1 + level) / 2)
    return p - q - z * se, p - q + z * se
""",
        ("len(y)", "len(x)", "one length for both"),
        ("(1 + level) / 2", "level", "one-sided z"),
        ("(1 + level) / 2", "(1 - level) / 2", "ends swapped"),
        ("np.sqrt", "", "no square root"),
        ("x.mean(), y.mean()", "y.mean(), x.mean()", "sizes swapped", "y minus x"),
        ("stats.norm.ppf((1 + level) / 2)", "1.96", "always 95%"),
        ("q * (1 - q)", "q * (1 - p)"),
        ("norm.ppf", "norm.cdf", "cdf for ppf"),
    ],
    "uniform_interval": [
        """
def uniform_interval(x, level):
    r = (1 - level) ** (-1 / len(x))
    return x.max(), r * x.max()
""",
        ("(1 - level)", "level", "level for delta"),
        ("(-1 /", "(1 /", "ratio upside down"),
        ("(-1 / len(x))", "-1 / len(x)", "missing brackets in a negative power"),
        ("x.max(), r * x.max()", "r * x.max(), x.max()", "wrong order"),
        ("(1 - level)", "((1 - level) / 2)", "two tails"),
    ],
}
