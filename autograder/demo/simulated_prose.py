"""Simulated written answers, put together from sentences that earn an item or miss it."""

import random

# By grade id, for each item of the marking scheme: ways to earn it, and ways to miss it.
PARTS = {
    "best_divisor": [
        (
            [
                "Dividing by $n - 1 = 4$ gives no bias.",
                "The table shows a bias of about zero at $c = 4$.",
                "Only $c = 4$ is unbiased, since $\\mathrm{E}[S] = 4\\sigma^2$.",
                "My friend is right that the divisor 4 removes the bias.",
            ],
            ["The unbiased divisor is $n = 5$.", "Every divisor has some bias.", ""],
        ),
        (
            [
                "But the MSE is least at $c = 6$, where it is 0.34, against 0.53 at 4.",
                "The smallest mean squared error is 0.34, for $c = 6$; the MLE has 0.37.",
                "Yet the errors are 0.50, 0.36 and 0.33 for 4, 5 and 6, so 6 is best.",
            ],
            [
                "The MSE is lowest for the MLE.",
                "A bigger divisor does better on MSE.",
                "The unbiased one must have the least error too.",
            ],
        ),
        (
            [
                "A larger $c$ shrinks all the estimates, so they vary less.",
                "The variance is $2(n-1)\\sigma^4 / c^2$, which falls as $c$ grows.",
                "As $c$ goes up, the variance goes down.",
            ],
            ["The divisor does not change the variance.", "The simulation is noisy.", ""],
        ),
        (
            [
                "The squared bias rises, and $\\mathrm{MSE} = \\mathrm{bias}^2 + \\mathrm{Var}$, "
                "so a little bias can pay.",
                "We pay with more squared bias, but the MSE adds the two, and the sum falls.",
                "Meanwhile the bias grows, and the error is the sum\n\n"
                "$$\\left(\\frac{n-1}{c} - 1\\right)^2 + \\frac{2(n-1)}{c^2}.$$",
            ],
            ["So it is a trade-off.", "So the friend is wrong.", "The bias falls as well.", ""],
        ),
    ],
    "judge_the_model": [
        (
            [
                "One exponential predicts 17 disasters, but I would say 9, from the later years.",
                "One fit has $\\hat\\theta = 1.7$, so 17 in ten years; since 1890 it is nearer 9.",
                "It tells her 17. I would tell her 9 or fewer, as mines have become safer.",
            ],
            ["She should expect 17 disasters.", "The model says 1.7, which seems too high.", ""],
        ),
        (
            [
                "The waits are not identically distributed.",
                "The model assumes a steady rate, and the rate fell.",
                "What fails is that one $\\theta$ holds for the whole century.",
            ],
            ["The sample is too small.", "The waits are not Gaussian.", "The model is too simple."],
        ),
        (
            [
                "Take three parameters: the year $\\tau$ and the rates $\\theta_1, \\theta_2$.",
                "Let the year of the change be a parameter, beside a rate before and one after.",
            ],
            ["The parameter is the year.", "We need two rates.", ""],
        ),
        (
            [
                "For each year, fit both rates, and keep the year with the largest log-likelihood.",
                "Try every year, to maximise $\\ell_1(\\hat\\theta_1) + \\ell_2(\\hat\\theta_2)$.",
                "Loop over the years, fit each side, add the log-likelihoods and take the best.",
            ],
            ["Set the derivative in the year to zero.", "Gradient descent would find it.", ""],
        ),
    ],
}
_GIVING_UP = "I ran out of time."


def written_answer(grade_id: str, skill: float, rng: random.Random) -> tuple[str, list[int]]:
    """An answer, and the numbers of the scheme's items that it was made to earn."""
    if rng.random() < (1 - skill) / 3:
        return _GIVING_UP, []
    sentences, earned = [], []
    for number, (right, wrong) in enumerate(PARTS[grade_id], start=1):
        is_right = rng.random() < skill
        sentences.append(rng.choice(right if is_right else wrong))
        if is_right:
            earned.append(number)
    paragraphs = (" ".join(filter(None, pair)) for pair in (sentences[:2], sentences[2:]))
    return "\n\n".join(filter(None, paragraphs)), earned
