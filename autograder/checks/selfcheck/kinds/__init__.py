"""The kinds of answer, one to a module. `function.Kind` says what a new one may override."""

from .choice import MultipleChoice
from .expression import Expression
from .function import Kind
from .plot import Plot
from .randomness import Random
from .usage import Usage
from .variable import Variable

KINDS = (Kind, MultipleChoice, Expression, Plot, Random, Usage, Variable)

__all__ = ["KINDS", "Expression", "Kind", "MultipleChoice", "Plot", "Random", "Usage", "Variable"]
