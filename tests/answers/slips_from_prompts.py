"""Answers to all seven weeks, written from the released notebooks alone.

They are simulated and model-labelled, in the form that tests/fairness.py describes.
"""

# Each answer keeps the lines in which it was written, long ones too.
# ruff: noqa: E501

SLIPS = {
    "bernoulli_mle": [
        """
def bernoulli_mle(x):
    return np.count_nonzero(x) / x.size
""",
        ("/ x.size", "// x.size", "integer division"),
        ("np.count_nonzero(x)", "np.sum(x == 0)", "estimates the probability of a 0"),
        ("return np.count_nonzero(x) / x.size", "print(np.mean(x))"),
    ],
    "bernoulli_log_likelihood": [
        """
def bernoulli_log_likelihood(x, theta):
    k = x.sum()
    return special.xlogy(k, theta) + special.xlogy(len(x) - k, 1 - theta)
""",
        (
            "special.xlogy(k, theta) + special.xlogy(len(x) - k, 1 - theta)",
            "np.log(np.prod(np.where(x == 1, theta, 1 - theta)))",
            "log of the product",
        ),
        ("len(x) - k", "n - k", "global for an argument"),
        (
            "k = x.sum()",
            "theta = np.clip(theta, 1e-12, 1 - 1e-12)\n    k = x.sum()",
            "impossible data are not -inf",
        ),
        ("1 - theta)", "1 - theta) + np.log(special.comb(len(x), k))", "binomial coefficient"),
    ],
    "survey_mle": [
        """
def survey_mle(x, q):
    return min(1, max(0, (x.mean() - q) / (1 - 2 * q)))
""",
        ("1 - 2 * q", "1 - q", "only the innocent lie"),
        (
            "min(1, max(0, (x.mean() - q) / (1 - 2 * q)))",
            "max(0, (x.mean() - q) / (1 - 2 * q))",
            "checks only the lower end",
        ),
        ("(x.mean() - q) /", "x.mean() - q /", "missing brackets above"),
    ],
    "poisson_slope": [
        """
n, k, theta = sp.symbols("n k theta", positive=True)
poisson_slope = sp.diff(k * sp.log(theta) - n * theta, theta)
""",
        ("n * theta", "theta", "one factor exp(-theta)"),
        ("- n", "+ n", "sign of the exponent"),
    ],
    "poisson_estimate": [
        """
n, k = sp.symbols("n k", positive=True)
poisson_estimate = k / n
""",
        ("k / n", "n / k", "upside down"),
    ],
    "poisson_log_likelihood": [
        """
def poisson_log_likelihood(x, theta):
    return np.sum(special.xlogy(x, theta) - theta - special.gammaln(x + 1))
""",
        ("x + 1", "x", "gammaln off by one"),
        ("- theta -", "- len(x) * theta -", "a term counts n times"),
        ("special.xlogy(x, theta)", "x * np.log(theta)", "0 log 0 in each count"),
        ("- special.gammaln", "+ special.gammaln", "adds the factorials"),
        ("special.gammaln(x + 1)", "np.log(special.factorial(x))", "factorial overflows"),
    ],
    "rate_mle": [
        """
def rate_mle(x, t):
    return sum(x) / sum(t)
""",
        ("sum(x) / sum(t)", "np.mean(x / t)", "averages the intervals' rates"),
        ("sum(t)", "np.mean(t)", "total over the mean duration"),
        ("sum(t)", "t", "durations not added up"),
    ],
    "expected_frequencies": [
        """
def expected_frequencies(x, theta):
    from scipy.stats import poisson
    return len(x) * poisson.pmf(range(max(x) + 1), theta)
""",
        ("max(x) + 1", "max(x)", "stops one short"),
        ("len(x) *", "sum(x) *", "scales by the total"),
        (
            "    return len(x) * poisson.pmf(range(max(x) + 1), theta)",
            "    return len(x) * poisson.pmf(range(max(x) + 1), x.mean())",
            "refits the rate",
        ),
    ],
    "plot_likelihoods": [
        """
def plot_likelihoods(few, many, thetas):
    for data, label in [(few, "few"), (many, "many")]:
        ell = lambda r: data.sum() * np.log(r) - len(data) * r
        plt.plot(thetas, ell(thetas) - ell(data.mean()), label=label)
    plt.xlabel("rate")
    plt.ylabel("relative log-likelihood")
    plt.legend()
""",
        ("- ell(data.mean())", "", "no factorials, peak not taken off"),
        ("ell(data.mean())", "ell(many.mean())", "constant shift"),
        ("plt.legend()", "plt.legend"),
        ("plt.plot(thetas, ", "plt.plot(", "positions for x"),
    ],
    "plausible_rates": [
        """
g = np.linspace(0.3, 1.2, 2000)
ll = 196 * np.log(g) - 280 * g
ok = g[ll > ll.max() - 2]
plausible_rates = (ok.min(), ok.max())
""",
        ("ok.min(), ok.max()", "ok.max(), ok.min()", "wrong order"),
        ("- 2]", "- 1]", "within 1"),
    ],
    "likelihood_meaning": [
        'likelihood_meaning = "C"',
        ('"C"', '"a"', "a probability for theta"),
    ],
    "variance_mle": [
        """
def variance_mle(x):
    d = x - x.mean()
    return d @ d / len(x)
""",
        ("d @ d / len(x)", "np.std(x)", "standard deviation"),
        (
            "return d @ d / len(x)",
            "import pandas as pd\n    return pd.Series(x).var()",
            "divides by n - 1",
        ),
        ("d @ d", "d.sum() ** 2", "does not square each distance"),
    ],
    "gaussian_log_likelihood": [
        """
def gaussian_log_likelihood(x, mu, variance):
    return -len(x) / 2 * np.log(2 * np.pi * variance) - np.sum((x - mu) ** 2) / (2 * variance)
""",
        ("/ (2 * variance)", "/ 2 * variance", "missing brackets"),
        ("-len(x) / 2", "-1 / 2", "normalises once"),
        ("(2 * variance)", "variance", "no 2 in the exponent"),
        ("-len(x) / 2", "-n / 2", "global for an argument"),
        ("np.log(", "np.log10(", "base-10 logarithm in the factor"),
    ],
    "linear_combination": [
        """
def linear_combination(a, b, means, variances):
    return a @ means + b, a**2 @ variances
""",
        ("a @ means + b", "np.sum(a * means + b)", "shifts every term"),
        ("a**2 @ variances", "a**2 @ variances**2", "squares the variances"),
        ("a**2 @", "a @", "does not square the factors"),
    ],
    "common_mean_mle": [
        """
def common_mean_mle(x, variances):
    w = 1 / variances
    return np.average(x, weights=w), 1 / w.sum()
""",
        ("1 / variances", "1 / variances**2", "squares the variances"),
        ("1 / w.sum()", "w.sum()", "variance upside down"),
        ("1 / w.sum()", "1 / w.mean()", "does not square the weights"),
    ],
    "bias_and_mse": [
        """
def bias_and_mse(samples, true_variance, divisor):
    e = samples.var(axis=1) * samples.shape[1] / divisor
    return e.mean() - true_variance, np.mean((e - true_variance) ** 2)
""",
        ("axis=1", "axis=0", "variances of the columns"),
        ("e.mean() - true_variance,", "abs(e.mean() - true_variance),", "absolute bias"),
        ("shape[1]", "shape[0]", "trips for n"),
    ],
    "exponential_ell": [
        """
n, t, theta = sp.symbols("n t theta", positive=True)
exponential_ell = sp.log(theta**n * sp.exp(-theta * t))
""",
        ("-theta * t", "-theta * t * n", "t taken for the mean"),
        ("theta**n", "theta", "one factor theta"),
    ],
    "exponential_estimate": [
        """
n, t = sp.symbols("n t", positive=True)
exponential_estimate = 1 / (t / n)
""",
        ("1 / (t / n)", "t / n", "the mean wait"),
    ],
    "disaster_rate": [
        """
def disaster_rate(dates, start, end):
    kept = dates[(dates >= start) & (dates < end)]
    return (len(kept) - 1) / (kept[-1] - kept[0])
""",
        ("(len(kept) - 1)", "len(kept)", "counts dates, not waits"),
        ("dates < end", "dates <= end", "keeps the end"),
        ("(kept[-1] - kept[0])", "(end - start)", "waits over the whole period"),
    ],
    "long_waits": [
        """
d = np.genfromtxt("data/coal_disasters.csv", skip_header=1)
w = np.diff(d)
long_waits = (sum(w > 2), 190 * np.exp(-2 / w.mean()))
""",
        ("190 * np", "np", "a probability"),
        ("-2 / w.mean()", "-2 * w.mean()", "mean wait for the rate"),
    ],
    "twice_or_two": [
        'twice_or_two = "(b)"',
        ("(b)", "c", "compares with one bag"),
    ],
    "unbiased_meaning": [
        'unbiased_meaning = "d."',
        ("d.", "a", "mean taken for median"),
    ],
    "sample_sizes": [
        """
def sample_sizes(epsilon, delta, low, high):
    r = high - low
    return int(np.ceil(r**2 / (4 * delta * epsilon**2))), int(np.ceil(r**2 * np.log(2 / delta) / (2 * epsilon**2)))
""",
        ("2 / delta", "1 / delta", "one tail"),
        ("high - low", "high", "scale starts at zero"),
        ("4 * delta", "12 * delta", "variance of a uniform"),
        ("r**2 * np.log", "r * np.log", "Hoeffding length not squared"),
    ],
    "margin_for_all": [
        """
def margin_for_all(n, entries, delta):
    return np.sqrt(np.log(2 * entries / delta) / (2 * n))
""",
        ("/ (2 * n)", "/ 2 * n", "missing brackets"),
        ("2 * entries", "entries", "one tail"),
        ("np.log(", "np.log10(", "base-10 logarithm"),
    ],
    "geometric_score": [
        """
x, theta = sp.symbols("x theta", positive=True)
geometric_score = 1 / theta - (x - 1) / (1 - theta)
""",
        ("- (x", "+ (x", "chain rule sign"),
        ("(x - 1)", "x", "x failures"),
    ],
    "geometric_information": [
        """
theta = sp.symbols("theta", positive=True)
geometric_information = 1 / theta**2 + (1 / theta - 1) / (1 - theta) ** 2
""",
        ("+ (1", "- (1", "second chain rule sign"),
        ("(1 / theta - 1)", "(1 / theta)", "mean of x for x - 1"),
    ],
    "curvature_error": [
        """
def curvature_error(ell, estimate, h):
    c = (ell(estimate + h) - 2 * ell(estimate) + ell(estimate - h)) / h**2
    return 1 / np.sqrt(-c)
""",
        ("-c", "c", "minus sign lost"),
        ("1 / np.sqrt(-c)", "-1 / c", "returns the variance"),
        ("h**2", "h", "step not squared"),
    ],
    "wald_coverage": [
        """
def wald_coverage(theta, n, level):
    k = np.arange(n + 1)
    p = k / n
    half = stats.norm.ppf((1 + level) / 2) * np.sqrt(p * (1 - p) / n)
    return stats.binom.pmf(k, n, theta)[abs(p - theta) <= half].sum()
""",
        ("n + 1", "n", "stops before k = n"),
        ("<=", "<", "ends left out"),
        ("(1 + level) / 2", "level", "one-sided z"),
    ],
    "difference_interval": [
        """
def difference_interval(x, y, level):
    d = x.mean() - y.mean()
    se = np.sqrt(x.var() / len(x) + y.var() / len(y))
    z = stats.norm.ppf((1 + level) / 2)
    return d - z * se, d + z * se
""",
        ("len(y)", "len(x)", "one length for both"),
        ("stats.norm.ppf((1 + level) / 2)", "1.96", "always 95%"),
        ("(1 + level)", "(1 - level)", "ends swapped"),
        ("x.mean() - y.mean()", "y.mean() - x.mean()", "y minus x"),
    ],
    "uniform_interval": [
        """
def uniform_interval(x, level):
    return max(x), max(x) / (1 - level) ** (1 / len(x))
""",
        ("(1 - level)", "level", "level for delta"),
        ("max(x) /", "max(x) *", "ratio upside down"),
        ("(1 / len(x))", "1 / len(x)", "missing brackets in a negative power"),
    ],
    "plot_margins": [
        """
def plot_margins(x, sizes):
    p = np.array([x[:m].mean() for m in sizes])
    plt.loglog(sizes, np.sqrt(5 / sizes), label="Chebyshev")
    plt.loglog(sizes, np.sqrt(np.log(40) / 2 / sizes), label="Hoeffding")
    plt.loglog(sizes, 1.96 * np.sqrt(p * (1 - p) / sizes), label="Wald")
    plt.xlabel("n")
    plt.ylabel("epsilon")
    plt.legend()
""",
        ("x[:m]", "x", "estimate from all the data"),
        ("np.log(40)", "np.log(20)", "one tail"),
        ("1.96 * ", "", "constant factor"),
    ],
    "workers_needed": [
        """
p = 96 / 534
workers_needed = int(np.ceil(1.96**2 * p * (1 - p) / 0.01**2))
""",
        ("1.96**2", "1.96", "z not squared"),
        ("96 / 534", "0.5", "largest variance"),
    ],
    "interval_meaning": [
        'interval_meaning = " a "',
        ('" a "', '"c"', "theta is random"),
    ],
    "next_success": [
        """
def next_success(k, n, a, b):
    A, B = a + k, b + n - k
    mode = 0 if A <= 1 else 1 if B <= 1 else (A - 1) / (A + B - 2)
    return mode, A / (A + B)
""",
        ("0 if A <= 1 else 1 if B <= 1 else ", "", "ignores the ends"),
        ("b + n - k", "b + n", "adds n to b"),
        ("A + B - 2", "A + B - 1", "mode has - 1 for - 2"),
    ],
    "credible_interval": [
        """
def credible_interval(k, n, a, b, level):
    return stats.beta.ppf([(1 - level) / 2, (1 + level) / 2], a + k, b + n - k)
""",
        ("(1 - level) / 2, (1 + level) / 2", "1 - level, level", "whole risk in each tail"),
        ("b + n - k", "b + n", "adds n to b"),
        (".ppf", ".cdf", "cdf for ppf"),
    ],
    "grid_posterior": [
        """
def grid_posterior(k, n, thetas, prior):
    lp = np.log(prior) + k * np.log(thetas) + (n - k) * np.log(1 - thetas)
    p = np.exp(lp - lp.max())
    return p / p.sum()
""",
        ("- lp.max()", "", "underflows"),
        ("np.log(prior)", "prior", "prior not logged"),
        ("/ p.sum()", "", "largest is one"),
    ],
    "probability_fair": [
        """
def probability_fair(k, n, a, b, prior_fair):
    fair = prior_fair * 0.5**n
    bent = (1 - prior_fair) * special.beta(a + k, b + n - k) / special.beta(a, b)
    return fair / (fair + bent)
""",
        ("/ special.beta(a, b)", "", "prior not normalised"),
        ("0.5**n", "stats.binom.pmf(k, n, 0.5)", "coefficient for the fair coin only"),
        ("(fair + bent)", "bent", "returns the odds"),
    ],
    "average_interval": [
        """
def average_interval(x, m, tau2, sigma2, r, level):
    v = 1 / (1 / tau2 + len(x) / sigma2)
    c = v * (m / tau2 + x.sum() / sigma2)
    return stats.norm.interval(level, c, np.sqrt(v + sigma2 / r))
""",
        ("np.sqrt(v + sigma2 / r)", "v + sigma2 / r", "variance as the scale"),
        ("v + sigma2 / r", "(v + sigma2) / r", "averages the doubt away"),
        ("x.sum()", "x.mean()", "average for the sum"),
    ],
    "gamma_moments": [
        """
a, b, n, k = sp.symbols("a b n k", positive=True)
A, B = a + k, b + n
gamma_moments = [A / B, A / B**2]
""",
        ("a + k,", "a + k - 1,", "exponent for the shape"),
        ("a + k, b + n", "a + n, b + k", "swaps n and k"),
    ],
    "chance_of_none": [
        """
a, b = sp.symbols("a b", positive=True)
chance_of_none = b**a / (b + 1) ** a
""",
        ("b**a / (b + 1) ** a", "sp.exp(-a / b)", "plugs in the mean"),
    ],
    "track_mean": [
        """
def track_mean(x, m, tau2, sigma2, q):
    ms, vs = [], []
    for obs in x:
        tau2 += q
        g = tau2 / (tau2 + sigma2)
        m += g * (obs - m)
        tau2 *= 1 - g
        ms.append(m)
        vs.append(tau2)
    return ms, vs
""",
        ("+= q", "+= q**2", "squares q"),
        ("ms, vs = [], []", "ms, vs = [m], [tau2]", "keeps the prior"),
        ("vs.append(tau2)", "vs.append(tau2**0.5)", "returns standard deviations"),
        ("return ms, vs", "return m, tau2", "last belief only"),
    ],
    "plot_belief": [
        """
def plot_belief(times, x, means, variances):
    s = 2 * np.sqrt(variances)
    plt.scatter(times, x, label="data")
    plt.plot(times, means, label="mean")
    plt.fill_between(times, means - s, means + s, alpha=0.3)
    plt.xlabel("year")
    plt.ylabel("inflation")
    plt.legend()
""",
        ("np.sqrt(variances)", "variances", "variances for standard deviations"),
        ("2 * np", "np", "one standard deviation"),
        ("2 * np", "1.96 * np"),
        ('plt.ylabel("inflation")', "pass"),
    ],
    "falling_prices": [
        """
d = np.genfromtxt("data/us_prices.csv", delimiter=",", names=True)
fell, old = d["inflation_percent"] < 0, d["year"] < 2000
falling_prices = (fell[old].sum() + 1) / (old.sum() + 2), fell[~old].mean()
""",
        ("(fell[old].sum() + 1) / (old.sum() + 2)", "fell[old].mean()", "the MLE"),
        ("< 2000", "<= 2000", "the year 2000 is known"),
    ],
    "what_data_remove": [
        "what_data_remove = 'b'",
        ("'b'", "'a'", "noise can be learned away"),
    ],
    "mse_gradient": [
        """
def mse_gradient(X, y, w):
    return 2 * X.T @ (X @ w - y) / len(y)
""",
        ("len(y)", "len(w)", "divides by d"),
        ("len(y)", "n", "global for an argument"),
        (
            "2 * X.T @ (X @ w - y) / len(y)",
            "X.T @ (y - X @ w) / len(y)",
            "loses the sign and the 2",
        ),
    ],
    "numerical_gradient": [
        """
def numerical_gradient(f, w, h):
    return np.array([(f(w + e) - f(w - e)) / (2 * h) for e in h * np.eye(len(w))])
""",
        ("/ (2 * h)", "/ 2 * h", "multiplies by h"),
        ("f(w - e)) / (2 * h)", "f(w)) / h", "forward difference"),
        ("f(w + e) - f(w - e)", "f(w + h) - f(w - h)", "same nudge for every entry"),
    ],
    "fit_with_intercept": [
        """
def fit_with_intercept(features, y):
    X = np.c_[np.ones(len(y)), features]
    w = np.linalg.pinv(X) @ y
    return w, np.mean((y - X @ w) ** 2)
""",
        ("np.ones(len(y)), features", "features, np.ones(len(y))", "intercept last"),
        ("np.mean((y - X @ w) ** 2)", "np.var(y - X @ w, ddof=1)", "divides by n - 1"),
        ("np.mean((y - X @ w) ** 2)", "np.std(y - X @ w)", "standard deviation"),
    ],
    "weighted_gradient": [
        """
n, d = sp.symbols("n d", integer=True, positive=True)
X, C = sp.MatrixSymbol("X", n, d), sp.MatrixSymbol("C", n, n)
y, w = sp.MatrixSymbol("y", n, 1), sp.MatrixSymbol("w", d, 1)
weighted_gradient = -2 * X.T @ C @ (y - X @ w)
""",
        ("-2", "2", "loses the sign"),
        ("@ C", "@ C.T @ C", "squares the importances"),
    ],
    "weighted_fit": [
        """
def weighted_fit(X, y, variances):
    s = np.sqrt(variances)
    return np.linalg.lstsq(X / s[:, None], y / s, rcond=None)[0]
""",
        ("np.sqrt(variances)", "variances", "divides the rows by the variances"),
        ("y / s", "y", "rescales only X"),
        ("None)[0]", "None)", "returns too much"),
    ],
    "two_best_fits": [
        """
def two_best_fits(X, y):
    w = np.linalg.pinv(X) @ y
    return w, w + 2 * linalg.null_space(X)[:, 0]
""",
        ("2 * linalg", "0.5 * linalg", "too close"),
        ("[:, 0]", "[0]"),
    ],
    "trend": [
        """
def trend(t, y):
    c = t - t.mean()
    return c @ (y - y.mean()) / (c @ c)
""",
        ("c @ (y - y.mean()) / (c @ c)", "np.cov(t, y)[0, 1] / np.var(t)", "mixed divisors"),
        ("c @ (y - y.mean()) / (c @ c)", "np.polyfit(c, y, 1)[1]", "returns the centred intercept"),
        (
            "c @ (y - y.mean()) / (c @ c)",
            "np.polyfit(c / c.std(), y, 1)[0]",
            "slope of rescaled times",
        ),
    ],
    "area_elasticity": [
        """
def area_elasticity(area, year_built, price):
    X = np.c_[np.ones(len(area)), np.log(area), year_built]
    w, rss = np.linalg.lstsq(X, np.log(price), rcond=None)[:2]
    return w[1], np.sqrt(rss[0] / (len(area) - 3) * np.linalg.inv(X.T @ X)[1, 1])
""",
        ("- 3", "- 1", "divides by n - 1"),
        ("np.sqrt(", "(", "returns the variance"),
        ("np.log(area)", "area", "no log of the area"),
    ],
    "plot_residuals": [
        """
def plot_residuals(X, y):
    f = X @ np.linalg.lstsq(X, y, rcond=None)[0]
    plt.scatter(f, y - f, s=4)
    plt.axhline(0)
    plt.xlabel("Predicted")
    plt.ylabel("Error")
""",
        ("y - f,", "f - y,", "sign of the residuals"),
        ("scatter(f,", "scatter(y,", "against the targets"),
        ("f, y - f", "y - f, f", "axes exchanged"),
    ],
    "best_bargain": [
        """
d = np.genfromtxt("data/ames.csv", delimiter=",", names=True)
A = np.c_[np.ones(len(d)), np.log(d["area_sqft"]), d["year_built"]]
p = d["price_usd"]
f = A @ np.linalg.lstsq(A, np.log(p), rcond=None)[0]
i = np.argmin(np.log(p) - f)
best_bargain = p[i], np.exp(f[i])
""",
        ("np.exp(f[i])", "f[i]", "log of the fitted price"),
        ("argmin", "argmax", "most positive residual"),
    ],
    "always_true": [
        'always_true = "c"',
        ('"c"', '"b"', "residuals taken for the noise"),
    ],
    "polynomial_design": [
        """
def polynomial_design(x, degree):
    return np.vander(x.astype(float), degree + 1, increasing=True)
""",
        (", increasing=True", "", "descending powers"),
        ("degree + 1", "degree", "stops one short"),
        (".astype(float)", "", "integer overflow"),
    ],
    "broken_line_design": [
        """
def broken_line_design(x, knots):
    return np.column_stack([np.ones_like(x), x] + [np.maximum(x - c, 0) for c in knots])
""",
        ("np.maximum(x - c, 0)", "x * (x > c)", "bends and jumps"),
        ("x - c, 0", "c - x, 0", "bends to the left"),
        ("np.column_stack", "np.array", "transposed"),
    ],
    "constant_error": [
        """
a, b, x0, xbar = sp.symbols("a b x0 xbar", real=True)
n, sigma = sp.symbols("n sigma", positive=True)
constant_error = (b * (x0 - xbar)) ** 2 + sigma**2 / n + sigma**2
""",
        ("/ n + sigma**2", "/ n", "no noise"),
        ("(b * (x0 - xbar)) ** 2", "b * (x0 - xbar) ** 2", "slope not squared"),
    ],
    "group_folds": [
        """
def group_folds(groups, K):
    u = np.unique(groups)
    return [np.where(np.isin(groups, u[i::K]))[0] for i in range(K)]
""",
        ("np.isin(groups, u[i::K])", "groups % K == i", "label modulo K"),
        ("np.where(np.isin(groups, u[i::K]))[0]", "np.isin(groups, u[i::K])", "returns masks"),
        ("np.where(np.isin(groups, u[i::K]))[0]", "u[i::K]", "returns labels"),
    ],
    "screened_error": [
        """
def screened_error(X, y, folds, keep):
    errors = []
    for f in folds:
        A, b = np.delete(X, f, 0), np.delete(y, f)
        c = np.argsort(abs(A.T @ b))[-keep:]
        w = np.linalg.lstsq(A[:, c], b, rcond=None)[0]
        errors.append(np.mean((y[f] - X[f][:, c] @ w) ** 2))
    return np.mean(errors)
""",
        ("A.T @ b", "X.T @ y", "screens before splitting"),
        ("abs(", "(", "signed scores"),
        ("[-keep:]", "[:keep]", "keeps the lowest scores"),
        ("return np.mean(errors)", "    return np.mean(errors)", "only the first fold"),
    ],
    "choose_and_test": [
        """
def choose_and_test(x, y, folds, degrees, x_test, y_test):
    err = lambda d, a, b, u, v: np.mean((np.polyval(np.polyfit(a, b, d), u) - v) ** 2)
    cv = [np.mean([err(d, np.delete(x, f), np.delete(y, f), x[f], y[f]) for f in folds]) for d in degrees]
    best = degrees[np.argmin(cv)]
    return best, err(best, x, y, x_test, y_test)
""",
        ("degrees[np.argmin(cv)]", "np.argmin(cv)", "position for degree"),
        ("err(best, x, y, x_test, y_test)", "min(cv)", "reports the winning score"),
        ("np.mean((np.polyval", "np.sum((np.polyval", "sums the test errors"),
    ],
    "forecast_error": [
        """
def forecast_error(series, lags, start):
    e = []
    for t in range(start, len(series)):
        A = np.array([[1, *series[i - lags : i]] for i in range(lags, t)])
        w = np.linalg.lstsq(A, series[lags:t], rcond=None)[0]
        e.append(series[t] - w[0] - w[1:] @ series[t - lags : t])
    return np.mean(np.square(e))
""",
        ("len(series))", "len(series) - 1)", "skips the last value"),
        ("@ series[t - lags : t]", "@ series[t - lags : t][::-1]", "lags reversed"),
        ("np.square", "np.abs", "absolute errors"),
    ],
    "plot_error_curves": [
        """
def plot_error_curves(x, y, x_new, y_new, degrees):
    fits = [np.poly1d(np.polyfit(x, y, d)) for d in degrees]
    plt.plot(degrees, [np.mean((f(x) - y) ** 2) for f in fits], "o-", label="train")
    plt.plot(degrees, [np.mean((f(x_new) - y_new) ** 2) for f in fits], "s-", label="validation")
    plt.yscale("log")
    plt.xlabel("M")
    plt.ylabel("MSE")
    plt.legend()
""",
        ('plt.yscale("log")', "pass"),
        ("plt.yscale", "plt.xscale"),
        ("np.mean((f(x_new)", "np.sum((f(x_new)", "constant factor"),
    ],
    "cost_of_degree_eight": [
        """
c = np.random.default_rng(6).permutation(np.loadtxt("data/auto.csv", delimiter=",", skiprows=1))
v, u = c[:, 0], 2 * (c[:, 1] - c[:, 1].min()) / np.ptp(c[:, 1]) - 1
e = lambda m, d: np.mean((np.polyval(np.polyfit(u[:m], v[:m], d), u[200:]) - v[200:]) ** 2)
cost_of_degree_eight = [e(m, 8) / e(m, 2) for m in (15, 200)]
""",
        ("e(m, 8) / e(m, 2)", "e(m, 2) / e(m, 8)", "upside down"),
        ("15, 200", "200, 15", "wrong order"),
    ],
    "what_to_try": [
        'what_to_try = "D"',
        ('"D"', '"a"', "more data cure bias"),
    ],
    "ridge_with_intercept": [
        """
def ridge_with_intercept(X, y, lam):
    A = np.c_[np.ones(len(y)), X]
    P = lam * np.eye(A.shape[1])
    P[0, 0] = 0
    return np.linalg.solve(A.T @ A + P, A.T @ y)
""",
        ("P[0, 0] = 0", "pass", "penalises the intercept"),
        ("lam *", "len(y) * lam *", "penalty times n"),
        ("P[0, 0] = 0", "P[-1, -1] = 0", "spares the last weight"),
        (
            "np.eye(A.shape[1])",
            "np.ones((A.shape[1],) * 2)",
            "penalty on every entry but the first",
        ),
    ],
    "anchored_weight": [
        """
sxy, m = sp.symbols("sxy m", real=True)
sxx, sigma2, tau2 = sp.symbols("sxx sigma2 tau2", positive=True)
anchored_weight = (sxy / sigma2 + m / tau2) / (sxx / sigma2 + 1 / tau2)
""",
        ("+ m", "- m", "sign of the prior mean"),
        ("+ m / tau2", "", "prior centred on 0"),
    ],
    "best_penalty": [
        """
w = sp.symbols("w", real=True)
sxx, sigma2 = sp.symbols("sxx sigma2", positive=True)
best_penalty = sigma2 / w**2
""",
        ("sigma2 /", "sigma2**2 /", "variance squared"),
        ("w**2", "(w**2 * sxx)", "variance of the estimate"),
    ],
    "predictive_variance": [
        """
def predictive_variance(X, X_new, sigma2, tau2):
    S = np.linalg.inv(X.T @ X / sigma2 + np.eye(X.shape[1]) / tau2)
    return np.diag(X_new @ S @ X_new.T) + sigma2
""",
        (") + sigma2", ")", "no noise"),
        ("np.diag(", "(", "whole matrix"),
        (
            "X.T @ X / sigma2 + np.eye(X.shape[1]) / tau2",
            "X.T @ X + np.eye(X.shape[1]) * sigma2 / tau2",
            "covariance lacks sigma2",
        ),
    ],
    "update_belief": [
        """
def update_belief(m, S, x, y, sigma2):
    P = np.linalg.inv(S)
    T = np.linalg.inv(P + np.outer(x, x) / sigma2)
    return T @ (P @ m + x * y / sigma2), T
""",
        ("np.outer(x, x)", "x @ x.T", "inner product"),
        ("P @ m", "m", "old mean not weighted"),
        ("x * y / sigma2", "x * y", "target not over sigma2"),
    ],
    "chance_higher": [
        """
def chance_higher(m, S, a, b, sigma2):
    d = a - b
    return special.ndtr(d @ m / np.sqrt(d @ S @ d + 2 * sigma2))
""",
        ("2 * sigma2", "sigma2", "one noise"),
        ("np.sqrt(", "(", "divides by the variance"),
        ("d @ S @ d", "a @ S @ a + b @ S @ b", "independent prices"),
    ],
    "degree_probabilities": [
        """
def degree_probabilities(x, y, degrees, sigma2, tau2):
    from scipy.stats import multivariate_normal as mvn
    Ps = [np.vander(x, d + 1) for d in degrees]
    L = np.array([mvn.logpdf(y, cov=tau2 * P @ P.T + sigma2 * np.eye(len(x))) for P in Ps])
    return special.softmax(L)
""",
        ("special.softmax(L)", "np.exp(L) / np.exp(L).sum()", "underflow"),
        ("special.softmax(L)", "L / L.sum()", "normalises the logs"),
        ("d + 1", "d", "one column short"),
    ],
    "penalty_errors": [
        """
def penalty_errors(X, y, folds, penalties):
    def one(f, lam):
        A, b = np.delete(X, f, 0), np.delete(y, f)
        mu, s = A.mean(0), A.std(0)
        Z = (A - mu) / s
        w = np.linalg.solve(Z.T @ Z + lam * np.eye(len(s)), Z.T @ b)
        return np.mean((y[f] - b.mean() - (X[f] - mu) / s @ w) ** 2)
    return [np.mean([one(f, lam) for f in folds]) for lam in penalties]
""",
        ("A.mean(0), A.std(0)", "A.mean(0), X.std(0)", "standardises before splitting"),
        ("A.std(0)", "A.std(0, ddof=1)", "divides by n - 1"),
        ("- b.mean()", "", "no intercept"),
    ],
    "plot_ridge_path": [
        """
def plot_ridge_path(Z, y, penalties, names):
    W = np.array([np.linalg.solve(Z.T @ Z + p * np.eye(Z.shape[1]), Z.T @ y) for p in penalties])
    plt.semilogx(penalties, W)
    plt.xlabel("λ")
    plt.ylabel("coefficient")
    plt.legend(names)
""",
        ("semilogx(penalties", "plot(np.log10(penalties)", "logs for a log axis"),
        ("semilogx", "plot"),
        ("p * np.eye(Z.shape[1])", "p", "penalty on every entry"),
    ],
    "turning_penalty": [
        """
t = np.loadtxt("data/ames_sample.csv", delimiter=",", skiprows=1)
Z, y = (t[:, 1:] - t[:, 1:].mean(0)) / t[:, 1:].std(0), t[:, 0] - t[:, 0].mean()
from scipy.optimize import brentq
root = brentq(lambda p: np.linalg.solve(Z.T @ Z + p * np.eye(10), Z.T @ y)[4], 1, 1e5)
turning_penalty = root
""",
        ("= root", "= np.log10(root)", "logarithm of the penalty"),
    ],
    "choosing_the_penalty": [
        'choosing_the_penalty = "a"',
        ('"a"', '"c"', "small weights are the goal"),
    ],
}

CORRECT = {
    "bernoulli_mle": [
        """
def bernoulli_mle(x):
    import pandas as pd
    return pd.Series(x).value_counts(normalize=True).get(1, 0.0)
""",
    ],
    "bernoulli_log_likelihood": [
        """
def bernoulli_log_likelihood(x, theta):
    return np.log(np.where(x == 1, theta, 1 - theta)).sum()
""",
    ],
    "survey_mle": [
        """
def survey_mle(x, q):
    grid = np.linspace(0, 1, 5001)
    p = q + grid * (1 - 2 * q)
    return grid[np.argmax(special.xlogy(x.sum(), p) + special.xlogy((1 - x).sum(), 1 - p))]
""",
    ],
    "poisson_estimate": [
        """
n, k = sp.symbols("n k", positive=True)
r = sp.Symbol("r")
poisson_estimate = sp.solve(k / r - n, r)[0]
""",
        """
n, k = sp.symbols("n k", positive=True)
poisson_estimate = [k / n]
""",
    ],
    "poisson_log_likelihood": [
        """
def poisson_log_likelihood(x, theta):
    import math
    if theta == 0:
        return -math.inf if any(x) else 0
    return sum(c * math.log(theta) - theta - math.log(math.factorial(c)) for c in x.tolist())
""",
    ],
    "rate_mle": [
        """
def rate_mle(x, t):
    return np.average(x / t, weights=t)
""",
    ],
    "expected_frequencies": [
        """
def expected_frequencies(x, theta):
    out = [len(x) * np.exp(-theta)]
    for j in range(1, x.max() + 1):
        out.append(out[-1] * theta / j)
    return out
""",
    ],
    "plot_likelihoods": [
        r"""
def plot_likelihoods(few, many, thetas):
    import pandas as pd
    f = lambda d: d.sum() * np.log(thetas / d.mean()) - len(d) * (thetas - d.mean())
    ax = pd.DataFrame({"a": f(few), "b": f(many)}, index=thetas).plot(xlabel=r"$\theta$", ylabel=r"$\ell(\theta)-\ell(\hat\theta)$")
    ax.axhline(-2)
    plt.show()
""",
    ],
    "plausible_rates": [
        "plausible_rates = [0.6, 0.8]",
    ],
    "likelihood_meaning": [
        'likelihood_meaning = "c)"',
    ],
    "variance_mle": [
        """
def variance_mle(x):
    import statistics
    return statistics.pvariance(x.tolist())
""",
    ],
    "gaussian_log_likelihood": [
        """
def gaussian_log_likelihood(x, mu, variance):
    total = 0
    for v in x:
        total -= np.log(np.sqrt(2 * np.pi * variance)) + 0.5 * (v - mu) ** 2 / variance
    return total
""",
    ],
    "linear_combination": [
        """
def linear_combination(a, b, means, variances):
    return np.array([np.dot(a, means) + b, a @ np.diag(variances) @ a])
""",
    ],
    "bias_and_mse": [
        """
def bias_and_mse(samples, true_variance, divisor):
    e = np.array([sum((r - r.mean()) ** 2) / divisor for r in samples])
    b = e.mean() - true_variance
    return b, b**2 + e.var()
""",
    ],
    "disaster_rate": [
        """
def disaster_rate(dates, start, end):
    import pandas as pd
    s = pd.Series(dates)
    return 1 / s[s.between(start, end, inclusive="left")].diff().mean()
""",
    ],
    "sample_sizes": [
        """
def sample_sizes(epsilon, delta, low, high):
    import math
    e = epsilon / (high - low)
    return math.ceil(0.25 / e / e / delta), math.ceil(-math.log(delta / 2) / 2 / e**2)
""",
    ],
    "margin_for_all": [
        """
def margin_for_all(n, entries, delta):
    from scipy.optimize import brentq
    return brentq(lambda e: 2 * entries * np.exp(-2 * n * e * e) - delta, 0, 50)
""",
    ],
    "wald_coverage": [
        """
def wald_coverage(theta, n, level):
    z = stats.norm.interval(level)[1]
    ks = [k for k in range(n + 1) if k / n - z * (k * (n - k) / n**3) ** 0.5 <= theta <= k / n + z * (k * (n - k) / n**3) ** 0.5]
    return sum(stats.binom.pmf(ks, n, theta))
""",
    ],
    "difference_interval": [
        """
def difference_interval(x, y, level):
    return stats.norm.interval(level, x.mean() - y.mean(), np.hypot(stats.sem(x, ddof=0), stats.sem(y, ddof=0)))
""",
    ],
    "plot_margins": [
        """
def plot_margins(x, sizes):
    p = np.cumsum(x)[sizes - 1] / sizes
    fig, ax = plt.subplots()
    ax.plot(sizes, np.c_[1.96 * np.sqrt(p - p * p), np.full(len(p), 5**0.5), np.full(len(p), (np.log(40) / 2) ** 0.5)] / np.sqrt(sizes)[:, None], "o-")
    ax.set(xscale="log", yscale="log", xlabel="workers", ylabel="half-width")
    fig.legend(["W", "C", "H"])
    return fig
""",
    ],
    "credible_interval": [
        """
def credible_interval(k, n, a, b, level):
    g = (np.arange(200000) + 0.5) / 200000
    c = special.betainc(a + k, b + n - k, g)
    return tuple(np.interp([(1 - level) / 2, (1 + level) / 2], c, g))
""",
    ],
    "grid_posterior": [
        """
def grid_posterior(k, n, thetas, prior):
    return special.softmax(stats.binom.logpmf(k, n, thetas) + np.log(prior))
""",
    ],
    "probability_fair": [
        """
def probability_fair(k, n, a, b, prior_fair):
    return 1 / (1 + (1 - prior_fair) / prior_fair * stats.betabinom.pmf(k, n, a, b) / stats.binom.pmf(k, n, 0.5))
""",
    ],
    "chance_of_none": [
        """
a, b = sp.symbols("a b", positive=True)
r = sp.Symbol("r", positive=True)
chance_of_none = sp.integrate(b**a / sp.gamma(a) * r ** (a - 1) * sp.exp(-(b + 1) * r), (r, 0, sp.oo))
""",
    ],
    "plot_belief": [
        """
def plot_belief(times, x, means, variances):
    s = 2 * variances**0.5
    _, ax = plt.subplots()
    ax.fill(np.r_[times, times[::-1]], np.r_[means + s, (means - s)[::-1]], label="band")
    ax.plot(times, x, "k.", label="data"), ax.plot(times, means, "-", label="mean")
    ax.set(xlabel="t", ylabel="x")
    ax.legend()
    plt.show()
    plt.close()
""",
    ],
    "falling_prices": [
        """
d = np.genfromtxt("data/us_prices.csv", delimiter=",", names=True)
fell, old = d["inflation_percent"] <= 0, d["year"] < 2000
falling_prices = (fell[old].sum() + 1) / (old.sum() + 2), fell[~old].mean()
""",
    ],
    "mse_gradient": [
        """
def mse_gradient(X, y, w):
    return [-2 * np.mean((y - X.dot(w)) * col) for col in X.T]
""",
    ],
    "fit_with_intercept": [
        """
def fit_with_intercept(features, y):
    from sklearn.linear_model import LinearRegression
    m = LinearRegression().fit(features, y)
    return [m.intercept_, *m.coef_], np.var(y - m.predict(features))
""",
    ],
    "weighted_gradient": [
        """
n, d = sp.symbols("n d", integer=True, positive=True)
X, C = sp.MatrixSymbol("X", n, d), sp.MatrixSymbol("C", n, n)
y, w = sp.MatrixSymbol("y", n, 1), sp.MatrixSymbol("w", d, 1)
weighted_gradient = 2 * ((X * w - y).T * C * X).T
""",
    ],
    "weighted_fit": [
        """
def weighted_fit(X, y, variances):
    from scipy.optimize import least_squares
    return least_squares(lambda w: (y - X @ w) / variances**0.5, np.zeros(X.shape[1])).x
""",
    ],
    "two_best_fits": [
        """
def two_best_fits(X, y):
    w = linalg.lstsq(X, y, cond=1e-10)[0]
    v = np.linalg.svd(X)[2][-1]
    return w - v, w + v
""",
    ],
    "trend": [
        """
def trend(t, y):
    from scipy.stats import linregress
    return linregress(t, y).slope
""",
    ],
    "plot_residuals": [
        r"""
def plot_residuals(X, y):
    f = X @ np.linalg.pinv(X) @ y
    for a, b in zip(f, y - f):
        plt.plot(a, b, "b.")
    plt.xlabel(r"$\hat y$")
    plt.ylabel(r"$y - \hat y$")
""",
    ],
    "polynomial_design": [
        """
def polynomial_design(x, degree):
    from sklearn.preprocessing import PolynomialFeatures
    return PolynomialFeatures(degree).fit_transform(x.reshape(-1, 1) * 1.0)
""",
    ],
    "broken_line_design": [
        """
def broken_line_design(x, knots):
    return [[1, v] + [v - c if v > c else 0 for c in knots] for v in x]
""",
    ],
    "group_folds": [
        """
def group_folds(groups, K):
    import pandas as pd
    c = pd.factorize(groups)[0] % K
    return [[i for i in range(len(c)) if c[i] == f] for f in range(K)]
""",
        """
def group_folds(groups, K):
    return [np.where(np.isin(groups, part)) for part in np.array_split(np.unique(groups), K)]
""",
    ],
    "ridge_with_intercept": [
        """
def ridge_with_intercept(X, y, lam):
    from sklearn.linear_model import Ridge
    m = Ridge(alpha=lam).fit(X, y)
    return np.append(m.intercept_, m.coef_)
""",
    ],
    "update_belief": [
        """
def update_belief(m, S, x, y, sigma2):
    g = S @ x / (sigma2 + x @ S @ x)
    return m + g * (y - x @ m), S - np.outer(g, x) @ S
""",
    ],
}
