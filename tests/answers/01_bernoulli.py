"""Correct answers to assignment 1, each written differently from the key."""

CORRECT = {
    "bernoulli_mle": [
        """
def bernoulli_mle(x):
    tosses = list(x)
    return tosses.count(1) / len(tosses)
""",
        """
import pandas as pd
def bernoulli_mle(x):
    return pd.Series(x).value_counts(normalize=True).get(1, 0)
""",
        """
def bernoulli_mle(x):
    return np.matrix(x) * np.ones((len(x), 1)) / len(x)
""",
    ],
    "bernoulli_log_likelihood": [
        """
import math
def bernoulli_log_likelihood(x, theta):
    total = 0
    for toss in x:
        p = theta if toss == 1 else 1 - theta
        if p == 0:
            return -math.inf
        total += math.log(p)
    return total
""",
        """
from scipy.special import xlog1py, xlogy
def bernoulli_log_likelihood(x, theta):
    return np.sum(xlogy(x, theta) + xlog1py(1 - x, -theta))
""",
        """
def bernoulli_log_likelihood(x, theta):
    return np.log(theta**x * (1 - theta) ** (1 - x)).sum(keepdims=True)
""",
    ],
    "survey_mle": [
        """
def survey_mle(x, q):
    yes = sum(x) / len(x)
    if yes <= q:
        return 0
    if yes >= 1 - q:
        return 1
    return (q - yes) / (2 * q - 1)
""",
        """
from scipy import optimize
def survey_mle(x, q):
    def loss(theta):
        yes = theta * (1 - q) + (1 - theta) * q
        return -np.log(np.where(x == 1, yes, 1 - yes)).sum()
    return optimize.minimize_scalar(loss, bounds=(0, 1), method="bounded").x
""",
    ],
    "poisson_slope": [
        """
n, k, theta = sp.symbols("n k theta")
poisson_slope = (k - n * theta) / theta
""",
        """
n, k, theta = sp.symbols("n k theta", positive=True)
poisson_slope = sp.Derivative(sp.log(theta**k * sp.exp(-n * theta)), theta)
""",
    ],
    "poisson_estimate": [
        """
n, k, theta = sp.symbols("n k theta", positive=True)
poisson_estimate = sp.solve(sp.diff(k * sp.log(theta) - n * theta, theta), theta)
""",
        """
n, k = sp.symbols("n k")
poisson_estimate = sp.exp(sp.log(k) - sp.log(n))
""",
    ],
    "poisson_log_likelihood": [
        """
import math
def poisson_log_likelihood(x, theta):
    if theta == 0:
        return -math.inf if any(x) else 0
    return sum(m * math.log(theta) - theta - math.log(math.factorial(m)) for m in x.tolist())
""",
        """
def poisson_log_likelihood(x, theta):
    log_factorials = sum(np.log(np.arange(1, count + 1)).sum() for count in x)
    return special.xlogy(x.sum(), theta) - len(x) * theta - log_factorials
""",
    ],
    "rate_mle": [
        """
def rate_mle(x, t):
    return np.average(x / t, weights=t)
""",
        """
import pandas as pd
def rate_mle(x, t):
    totals = pd.DataFrame({"clicks": x, "minutes": t}).sum()
    return totals.clicks / totals.minutes
""",
        """
from scipy import optimize
def rate_mle(x, t):
    def loss(theta):
        return np.sum(theta * t - x * np.log(theta * t))
    return optimize.minimize_scalar(loss, bounds=(0, 100), method="bounded").x
""",
    ],
    "expected_frequencies": [
        """
import math
def expected_frequencies(x, theta):
    expected = [len(x) * math.exp(-theta)]
    for j in range(1, max(x) + 1):
        expected.append(expected[-1] * theta / j)
    return expected
""",
        """
from scipy import stats
def expected_frequencies(x, theta):
    return x.size * stats.poisson(theta).pmf(np.arange(x.max() + 1)[:, None])
""",
    ],
    "plot_likelihoods": [
        """
from scipy import stats
def plot_likelihoods(few, many, thetas):
    figure, axes = plt.subplots()
    for x in (many, few):
        ell = lambda theta: stats.poisson.logpmf(x, theta).sum()
        axes.plot(thetas, [ell(theta) - ell(x.mean()) for theta in thetas], "o-")
    axes.axhline(-2)
    axes.set(xlabel="theta", ylabel="drop")
    axes.legend(["many", "few"])
    plt.show()
""",
        """
def plot_likelihoods(few, many, thetas):
    drop = lambda x: x.sum() * np.log(thetas / x.mean()) - len(x) * (thetas - x.mean())
    plt.figure()
    plt.plot(thetas, drop(few), thetas, drop(many))
    plt.xlabel("rate"), plt.ylabel("relative log-likelihood"), plt.legend(["one", "all"])
    return plt.gcf()
""",
    ],
    "plausible_rates": [
        "plausible_rates = (0.6, 0.8)",
        "plausible_rates = np.array([0.605, 0.805])",
    ],
    "likelihood_meaning": ['likelihood_meaning = "c"', 'likelihood_meaning = "(C)"'],
}
