"""Correct answers by numerical methods, at the accuracy that their defaults give.

Each question's answers are one function, with each of its solvers in turn in place of SOLVE.
"""

IMPORTS = "import numpy as np\nfrom scipy import integrate, optimize, special, stats\n"


def _scalar(low, high, start):
    """Ways to minimise `loss`, a function of one number, between two bounds."""
    near = f"[({low}, {high})]"
    return [
        f"optimize.minimize_scalar(loss, bounds=({low}, {high}), method='bounded').x",
        f"optimize.fminbound(loss, {low}, {high})",
        f"optimize.minimize(lambda v: loss(v[0]), [{start}], bounds={near}).x[0]",
        *(
            f"optimize.minimize(lambda v: loss(v[0]), [{start}], bounds={near}, method={m!r}).x"
            for m in ("Nelder-Mead", "Powell", "TNC")
        ),
    ]


PROBABILITY = [*_scalar(1e-9, 1 - 1e-9, 0.5), "min(np.linspace(0.001, 0.999, 999), key=loss)"]
RATE = _scalar(1e-6, 100, 1)
# Ways to minimise `loss`, the sum of the squares of `misses`, from `start`.
LEAST_SQUARES = [
    "optimize.minimize(loss, start).x",
    *(
        f"optimize.minimize(loss, start, method={m!r}).x"
        for m in ("L-BFGS-B", "CG", "SLSQP", "Powell")
    ),
    "optimize.least_squares(misses, start).x",
    "optimize.leastsq(misses, start)[0]",
]
LOSS = "loss = lambda w: np.sum(misses(w) ** 2)"

METHODS = {
    "bernoulli_mle": (
        """
def bernoulli_mle(x):
    loss = lambda p: -x.sum() * np.log(p) - (1 - x).sum() * np.log(1 - p)
    return SOLVE
""",
        PROBABILITY,
    ),
    "survey_mle": (
        """
def survey_mle(x, q):
    yes = lambda theta: theta * (1 - q) + (1 - theta) * q
    loss = lambda theta: -x.sum() * np.log(yes(theta)) - (1 - x).sum() * np.log(1 - yes(theta))
    return SOLVE
""",
        PROBABILITY,
    ),
    "rate_mle": (
        """
def rate_mle(x, t):
    loss = lambda theta: -np.sum(x * np.log(theta * t) - theta * t)
    return SOLVE
""",
        RATE,
    ),
    "variance_mle": (
        """
def variance_mle(x):
    loss = lambda v: len(x) * np.log(v) + np.sum((x - x.mean()) ** 2) / v
    return SOLVE
""",
        [*_scalar(1e-9, 1000, 1)[:2], "stats.norm.fit(x)[1] ** 2"],
    ),
    "common_mean_mle": (
        f"""
def common_mean_mle(x, variances):
    misses, start = lambda mu: (x - mu) / np.sqrt(variances), [0.0]
    {LOSS}
    return SOLVE, 1 / np.sum(1 / variances)
""",
        [*LEAST_SQUARES, "optimize.minimize_scalar(loss).x", "optimize.fmin(loss, x[0], disp=0)"],
    ),
    "disaster_rate": (
        """
def disaster_rate(dates, start, end):
    waits = np.diff(dates[(dates >= start) & (dates < end)])
    loss = lambda theta: theta * waits.sum() - len(waits) * np.log(theta)
    return SOLVE
""",
        [*RATE, "1 / stats.expon.fit(waits, floc=0)[1]"],
    ),
    "margin_for_all": (
        """
def margin_for_all(n, entries, delta):
    excess = lambda epsilon: 2 * entries * np.exp(-2 * n * epsilon**2) - delta
    return SOLVE
""",
        ["optimize.brentq(excess, 0, 10)", "optimize.bisect(excess, 0, 10, xtol=1e-5)"],
    ),
    "uniform_interval": (
        """
def uniform_interval(x, level):
    excess = lambda r: 1 - r ** -len(x) - level
    return x.max(), x.max() * SOLVE
""",
        ["optimize.brentq(excess, 1, 1000)", "optimize.fsolve(excess, 1.0)[0]"],
    ),
    "next_success": (
        """
def next_success(k, n, a, b):
    loss = lambda p: -(a + k - 1) * np.log(p) - (b + n - k - 1) * np.log(1 - p)
    return SOLVE, stats.beta(a + k, b + n - k).mean()
""",
        PROBABILITY,
    ),
    "credible_interval": (
        """
def credible_interval(k, n, a, b, level):
    grid = np.linspace(0.0005, 0.9995, 1000)
    weights = grid ** (a + k - 1) * (1 - grid) ** (b + n - k - 1)
    cdf = lambda p: special.betainc(a + k, b + n - k, p)
    return [SOLVE for tail in ((1 - level) / 2, (1 + level) / 2)]
""",
        [
            "grid[np.searchsorted(np.cumsum(weights) / weights.sum(), tail)]",
            "optimize.brentq(lambda p: cdf(p) - tail, 0, 1, xtol=1e-4)",
        ],
    ),
    "probability_fair": (
        """
def probability_fair(k, n, a, b, prior_fair):
    density = lambda p: p ** (k + a - 1) * (1 - p) ** (n - k + b - 1) / special.beta(a, b)
    fair = prior_fair * 0.5**n
    return fair / (fair + (1 - prior_fair) * SOLVE)
""",
        [
            "integrate.quad(density, 0, 1)[0]",
            "density((np.arange(10_000) + 0.5) / 10_000).mean()",
        ],
    ),
    "fit_with_intercept": (
        f"""
def fit_with_intercept(features, y):
    misses, start = lambda w: y - w[0] - features @ w[1:], np.zeros(features.shape[1] + 1)
    {LOSS}
    w = SOLVE
    return w, loss(w) / len(y)
""",
        [
            *LEAST_SQUARES,
            "optimize.minimize(lambda w: loss(w) / len(y), start).x",
            "optimize.minimize(lambda w: loss(w) / len(y), start, method='L-BFGS-B').x",
            "optimize.minimize(lambda v: len(y) * v[0] + loss(v[1:]) / np.exp(v[0]), [5, *start])"
            ".x[1:]",
        ],
    ),
    "weighted_fit": (
        f"""
def weighted_fit(X, y, variances):
    misses, start = lambda w: (y - X @ w) / np.sqrt(variances), np.ones(X.shape[1])
    {LOSS}
    return SOLVE
""",
        [
            *LEAST_SQUARES,
            "optimize.curve_fit(lambda X, *w: X @ w, X, y, start, sigma=np.sqrt(variances))[0]",
        ],
    ),
    "two_best_fits": (
        f"""
def two_best_fits(X, y):
    misses, start = lambda w: y - X @ w, np.zeros(X.shape[1])
    {LOSS}
    w = SOLVE
    return w, w + np.linalg.svd(X)[2][-1]
""",
        LEAST_SQUARES[:4],
    ),
    "trend": (
        f"""
def trend(t, y):
    t = t - t.mean()
    misses, start = lambda w: y - w[0] - w[1] * t, np.zeros(2)
    {LOSS}
    return SOLVE[1]
""",
        [*LEAST_SQUARES, "optimize.curve_fit(lambda t, a, b: a + b * t, t, y)[0]"],
    ),
    "area_elasticity": (
        f"""
def area_elasticity(area, year_built, price):
    X = np.column_stack([np.ones(len(area)), np.log(area), year_built])
    misses, start = lambda w: np.log(price) - X @ w, np.zeros(3)
    {LOSS}
    error = lambda w: np.sqrt(loss(w) / (len(X) - 3) * np.linalg.inv(X.T @ X)[1, 1])
    w = SOLVE
    return w[1], error(w)
""",
        [
            "optimize.minimize(loss, start).x",
            "optimize.least_squares(misses, start).x",
            "optimize.curve_fit(lambda X, *w: X @ w, X, np.log(price), start + 1)[0]",
        ],
    ),
    "ridge_with_intercept": (
        f"""
def ridge_with_intercept(X, y, lam):
    misses = lambda w: np.append(y - w[0] - X @ w[1:], np.sqrt(lam) * w[1:])
    start = np.zeros(X.shape[1] + 1)
    {LOSS}
    return SOLVE
""",
        [*LEAST_SQUARES, "optimize.minimize(loss, start, method='Nelder-Mead').x"],
    ),
    "update_belief": (
        f"""
def update_belief(m, S, x, y, sigma2):
    root = np.linalg.cholesky(np.linalg.inv(S)).T
    misses, start = lambda w: np.append(root @ (w - m), (y - x @ w) / np.sqrt(sigma2)), m
    {LOSS}
    return SOLVE, S - np.outer(S @ x, S @ x) / (sigma2 + x @ S @ x)
""",
        LEAST_SQUARES[:2],
    ),
}

CORRECT = {
    name: [IMPORTS + code.replace("SOLVE", solver) for solver in solvers]
    for name, (code, solvers) in METHODS.items()
}
