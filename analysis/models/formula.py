"""Read a formula. The library only parses it: nothing in a formula is ever evaluated."""

import re
from dataclasses import dataclass
from itertools import combinations

from teaching.errors import InputError

MAX_CHARACTERS = 500
MAX_NAMES = 24
MAX_CROSSINGS = 7
EXAMPLE = "success ~ scanner * learner + dog"

_NAME = r"`[^`]+`|[^\W\d][\w.]*"
_CALL = re.compile(rf"(factor|C|log)\(({_NAME})\)")
_RANDOM_INTERCEPT = re.compile(r"\+\s*\(\s*1\s*\|\s*participant\s*\)")
_POWER = re.compile(r"\([^()*^:/%]*\)\s*(?:\*\*|\^)\s*[23](?!\d)")


@dataclass(frozen=True)
class Variable:
    column: str
    function: str = ""
    """`factor` takes a number's values as levels, and `log` its logarithm."""

    def __str__(self) -> str:
        return f"{self.function}({self.column})" if self.function else self.column


Crossing = tuple[Variable, ...]
"""A term of a model: one variable, or an interaction of several."""


@dataclass(frozen=True)
class Formula:
    text: str
    outcome: Variable
    terms: tuple[Crossing, ...]

    @classmethod
    def one_way(cls, outcome: str, predictor: Variable) -> "Formula":
        return cls(f"{outcome} ~ {predictor}", Variable(outcome), ((predictor,),))

    @property
    def predictors(self) -> list[Variable]:
        return list(dict.fromkeys(variable for term in self.terms for variable in term))

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(each.column for each in (self.outcome, *self.predictors)))

    def term(self, name: str) -> Crossing:
        """The term that someone typed, with an interaction's parts in the order that they chose."""
        parts = [part.strip(" `") for part in re.split("[:*×]", name)]
        for term in self.terms:
            named = {key: each for each in term for key in (str(each), each.column)}
            if len(parts) == len(term) and {named.get(part) for part in parts} == set(term):
                return tuple(named[part] for part in parts)
        known = ", ".join(map(term_name, self.terms))
        raise InputError(f"“{self.text}” has no term “{name}”. Its terms are {known}.")


def term_name(term: Crossing) -> str:
    return ":".join(map(str, term))


def parse_formula(text: str) -> Formula:
    """Read R's notation for fixed effects.

    >>> [term_name(term) for term in parse_formula("steps ~ a * b + factor(dog)").terms]
    ['a', 'b', 'factor(dog)', 'a:b']
    """
    text = " ".join(text.split())
    try:
        left, right = _sides(_RANDOM_INTERCEPT.sub("", text))
        if len(left) != 1 or len(left[0]) != 1 or left[0][0].function == "factor":
            raise InputError("it needs one outcome before the ~.")
        formula = Formula(text, left[0][0], tuple(right))
        _require_sense(formula)
    except InputError as error:
        raise InputError(f"The formula “{text[:MAX_CHARACTERS]}” cannot be used: {error}") from None
    return formula


def _sides(text: str) -> tuple[list[Crossing], list[Crossing]]:
    # It loads pandas and much of scipy, which a report with only the paper's models can spare.
    import formulaic

    _require_small(text)
    try:
        parsed = formulaic.Formula(text)
    except Exception as error:  # Its errors, and Python's own for what looks like code.
        raise InputError(
            f"{str(error).splitlines()[0].rstrip('.')}. Write it as {EXAMPLE}."
        ) from None
    left, right = ([[each.expr for each in term.factors] for term in side] for side in parsed)
    if ["1"] not in right:
        raise InputError("a model always has an intercept, so leave out the 0 or -1.")
    quoted = set(re.findall("`([^`]+)`", text))
    return (
        [tuple(_variable(name, quoted) for name in term) for term in left],
        [tuple(_variable(name, quoted) for name in term) for term in right if term != ["1"]],
    )


def _require_small(text: str) -> None:
    """Refuse what the parser would take long to expand, or read as something else."""
    bare = re.sub("`[^`]*`", "x", text)
    if len(text) > MAX_CHARACTERS or len(re.findall(_NAME, bare)) > MAX_NAMES:
        raise InputError(f"the limit is {MAX_CHARACTERS} characters and {MAX_NAMES} names.")
    if bare.count("~") != 1:
        raise InputError(f"it needs one ~, with the outcome before it, as in {EXAMPLE}.")
    if "|" in bare:
        raise InputError(
            "leave out the random effects. Every model allows for participants, and for effects "
            "that differ between them."
        )
    powers = len(re.findall(r"\*\*|\^", bare))
    if powers > 1 or powers != len(_POWER.findall(bare)):
        raise InputError("the only power allowed is one like (a + b + c)^2 or ^3.")
    if bare.count("*") > MAX_CROSSINGS:
        raise InputError(f"the limit is {MAX_CROSSINGS} uses of *.")


def _variable(expression: str, quoted: set[str]) -> Variable:
    if expression in quoted or re.fullmatch(_NAME, expression):
        return Variable(expression)
    if call := _CALL.fullmatch(expression):
        return Variable(call[2].strip("`"), "log" if call[1] == "log" else "factor")
    raise InputError(
        f"{expression} is not a column. A formula runs no code; its only functions are "
        "factor(column) and log(column). Put an unusual name in `backticks`."
    )


def _require_sense(formula: Formula) -> None:
    if not formula.terms:
        raise InputError("it needs something after the ~ to test.")
    if formula.outcome.column in (each.column for each in formula.predictors):
        raise InputError(f"{formula.outcome.column} is on both sides.")
    if "participant" in formula.columns:
        raise InputError("leave out participant, which every model allows for already.")
    present = set(map(frozenset, formula.terms))
    for term in formula.terms:
        for part in combinations(term, len(term) - 1):
            if part and frozenset(part) not in present:
                raise InputError(
                    f"{term_name(term)} cannot be tested without {term_name(part)}. "
                    f"Write {' * '.join(map(str, term))}."
                )
