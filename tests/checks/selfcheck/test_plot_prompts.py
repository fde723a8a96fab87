"""The shipped figure questions, answered by one edit to the key (model-labelled)."""

import matplotlib
import pytest

from tests.checks.judged import said
from tests.courses import REPO
from tests.fairness import folder_of, verdict_on
from tests.shipped import key_answers

matplotlib.use("agg")

LABELS = "plt.gca().set(xlabel={!r}, ylabel={!r})"

# The share of the points, then text of the key and what replaces it. With no text, it is added.
EDITS = {
    "plot_likelihoods": [
        (1, "", "plt.legend(['few', 'many'])"),
        (1, "", LABELS.format(r"$\theta$", r"$\ell(\theta) - \ell(\hat\theta)$")),
        (1, "", "plt.show(); plt.clf()"),
        (0.8, "", "plt.legend(['many', 'few'])"),
        (0.8, "", LABELS.format("relative log-likelihood", "theta")),
        (0.8, "    plt.xlabel", "    plt.show()\n    plt.xlabel"),
    ],
    "plot_margins": [
        (
            1,
            "sizes, np.sqrt(1 / (4 * 0.05 * sizes))",
            "sizes[[0, -1]], (5 / sizes[[0, -1]]) ** 0.5",
        ),
        (1, "sizes, wald,", "sizes[::-1], wald[::-1],"),
        (0.8, "", "plt.legend(['Hoeffding bound', 'Chebyshev bound', 'Wald'])"),
        (0.8, "", LABELS.format(r"$\varepsilon$", "sample size")),
        (0.8, "", "plt.xscale('linear')"),
    ],
    "plot_belief": [
        (1, 'plt.plot(times, x, ".",', "plt.scatter(times, x,"),
        (1, "", "plt.figure(); plt.plot(times, variances)"),
        (0.5, 'times, x, ".",', "times, x,"),
        (0.5, "times, means, label", "times, means, 'o', label"),
        (0.8, "", "plt.legend(['posterior mean', 'data', 'band'])"),
        (0.8, "", LABELS.format("inflation (%)", "year")),
    ],
    "plot_residuals": [
        (1, "", LABELS.format(r"$\hat y$", "y - fitted value")),
        (0.5, '".", markersize=3, ', ""),
        (0.5, '".", markersize=3, ', "'o-', "),
        (0.8, "", LABELS.format("Residuals", "Predictions")),
        (0.8, "", LABELS.format("foo", "foo")),
    ],
    "plot_error_curves": [
        (1, "", "plt.legend(['in sample', 'held out'])"),
        (0.8, "", "plt.legend(['test error', 'train error'])"),
        (0.8, "semilogy(degrees,", "semilogy(np.add(degrees, 1),"),
        (0.8, "semilogy(degrees, errors,", "plot(degrees, np.log(errors),"),
    ],
    "plot_ridge_path": [
        (1, "", LABELS.format("regularisation weight", r"$w_j(\lambda)$")),
        (0.8, "legend(names,", "legend(names[::-1],"),
        (0.8, "legend(names,", "legend(range(len(names)),"),
        (0.8, "", LABELS.format("coefficient", r"$\lambda$")),
    ],
}


def key_of(question):
    answers = key_answers(REPO, folder_of(question).name).values()
    return next(code for code in answers if f"def {question}(" in code)


@pytest.mark.parametrize("question", EDITS)
def test_each_edit_to_the_key_earns_its_share(question):
    key, misjudged = key_of(question), {}
    for share, old, new in EDITS[question]:
        assert old in key
        verdict = verdict_on(question, key.replace(old, new) if old else f"{key}\n    {new}")
        if verdict.fraction != pytest.approx(share):
            misjudged[new] = verdict.fraction, said(verdict)
    assert not misjudged
