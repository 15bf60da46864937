"""Find where a study's texts differ between its conditions. They are parsed, and never run."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from jinja2 import Environment, TemplateSyntaxError, nodes

from analysis.dataset.model import StudySettings

Names = Mapping[str, str]
"""What a text can know of the condition: its name, and its level of each factor."""
GAP = "[…]"
PLACES = ("instructions", "quiz", "ratings", "survey", "debrief")


@dataclass(frozen=True)
class Difference:
    place: str
    passages: dict[str, str]
    """What each condition read there that some other did not. A part that varies is a gap."""


def text_differences(study: StudySettings, conditions: Mapping[str, Names]) -> list[Difference]:
    found = []
    for place in PLACES:
        trees = list(_parsed(_sources(study.document, place)))
        read = {
            name: [piece for tree in trees for piece in _pieces(tree.body, names)]
            for name, names in conditions.items()
        }
        shared = set.intersection(*map(set, read.values())) if read else set()
        passages = {
            name: " ".join(" ".join(text for at, text in own if (at, text) not in shared).split())
            for name, own in read.items()
        }
        if len(set(passages.values())) > 1:
            found.append(Difference(place, passages))
    return found


def _sources(document: dict[str, Any], place: str) -> list[str]:
    if place in document["texts"]:
        return [document["texts"][place]]
    return [
        f"{{% if {question.get('when') or 'true'} %}}{line}{{% endif %}}"
        for question in document.get(place, ())
        for line in (question["prompt"], *question.get("options", ()))
    ]


def _parsed(sources: Iterable[str]) -> Iterator[nodes.Template]:
    for source in sources:
        try:
            yield Environment().parse(source)
        except (TemplateSyntaxError, RecursionError):
            continue


def _pieces(body: Iterable[nodes.Node], names: Names) -> Iterator[tuple[int, str]]:
    """Each stretch of text that these names can lead to, with the identity of its place."""
    for node in body:
        match node:
            case nodes.If():
                for branch in (node, *node.elif_):
                    if (holds := _value(branch.test, names)) is not False:
                        yield from _pieces(branch.body, names)
                    if holds is True:
                        break
                else:
                    yield from _pieces(node.else_, names)
            case nodes.CondExpr():
                holds = _value(node.test, names)
                sides = [node.expr1] * (holds is not False) + [node.expr2] * (holds is not True)
                yield from _pieces(filter(None, sides), names)
            case nodes.TemplateData():
                yield id(node), node.data
            case nodes.Const():
                yield id(node), str(node.value)
            case nodes.Name():
                yield id(node), names.get(node.name, GAP)
            case _:
                yield from _pieces(node.iter_child_nodes(), names)


def _value(node: nodes.Node, names: Names) -> Any:
    """What a simple test of the names comes to, or None if it depends on anything else."""
    match node:
        case nodes.Const():
            return node.value
        case nodes.Name():
            return names.get(node.name)
        case nodes.List() | nodes.Tuple():
            return [_value(item, names) for item in node.items]
        case nodes.Not():
            return None if (inner := _value(node.node, names)) is None else not inner
        case nodes.And() | nodes.Or():
            sides = [_value(side, names) for side in (node.left, node.right)]
            decisive = isinstance(node, nodes.Or)
            return decisive if decisive in sides else None if None in sides else not decisive
        case nodes.Compare(ops=[nodes.Operand(op="eq" | "ne" | "in" | "notin" as op) as operand]):
            left, right = _value(node.expr, names), _value(operand.expr, names)
            if isinstance(left, str) and isinstance(right, str | list):
                return (left in right if "in" in op else left == right) == (op in ("eq", "in"))
    return None
