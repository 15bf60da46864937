"""Fill in a text's Jinja, within limits of time and memory.

A text that only chooses and prints costs no more than its length, and is filled in here. Any other
could take for ever, so a process of its own does it: this file, run as a script.
"""

import json
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache

from jinja2 import StrictUndefined, Template, nodes
from jinja2.sandbox import SandboxedEnvironment

MAX_CHARACTERS = 400_000
CPU_SECONDS = 2
WAIT_SECONDS = 3 if sys.platform == "win32" else 60
"""Windows has no limit on CPU time. Elsewhere, a busy machine must not fail a good text."""
MAX_MEGABYTES = 250

PLAIN_NODES = (
    *(nodes.Output, nodes.If, nodes.CondExpr, nodes.Name, nodes.Literal, nodes.Pair, nodes.Concat),
    *(nodes.Compare, nodes.Operand, nodes.And, nodes.Or, nodes.UnaryExpr, nodes.Test),
    *(nodes.Add, nodes.Sub, nodes.Div, nodes.FloorDiv, nodes.Getitem, nodes.Getattr),
)
PLAIN_FILTERS = ("abs", "capitalize", "default", "int", "length", "lower", "title", "upper")

_JINJA = SandboxedEnvironment(
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    finalize=lambda fact: "" if fact is None else fact,
)


class TooCostlyError(Exception):
    pass


class FaultyTextError(Exception):
    pass


def fill(text: str, facts: Mapping[str, object]) -> str:
    compiled = _compile(text)
    if isinstance(compiled, Template):
        return _render(compiled, facts)
    used = {name: fact for name, fact in facts.items() if name in compiled}
    return _fill_apart(json.dumps([text, used], default=str))


def facts_in(text: str) -> set[str]:
    return {node.name for node in _JINJA.parse(text).find_all(nodes.Name)}


@lru_cache(maxsize=1024)
def _compile(text: str) -> Template | set[str]:
    """A plain text's template. Compiling any other may already be costly: it gives its names."""
    tree = _JINJA.parse(text)
    if all(map(_is_plain, tree.find_all(nodes.Node))):
        return _JINJA.from_string(tree)
    return facts_in(text)


def _is_plain(node: nodes.Node) -> bool:
    if isinstance(node, nodes.Filter):
        return node.name in PLAIN_FILTERS
    if isinstance(node, nodes.Mul | nodes.Mod):
        return all(map(_is_fact_or_small, (node.left, node.right)))
    return isinstance(node, PLAIN_NODES)


def _is_fact_or_small(node: nodes.Node) -> bool:
    if isinstance(node, nodes.Const):
        return isinstance(node.value, int | float) and node.value <= 1000
    return isinstance(node, nodes.Name)


def _render(template: Template, facts: Mapping[str, object]) -> str:
    parts, length = [], 0
    for part in template.generate(facts):
        length += len(part)
        if length > MAX_CHARACTERS:
            raise TooCostlyError(f"it comes to more than {MAX_CHARACTERS:,} characters")
        parts.append(part)
    return "".join(parts)


@lru_cache(maxsize=1024)
def _fill_apart(job: str) -> str:
    command = [sys.executable, "-P", __file__]
    try:
        done = subprocess.run(
            command, input=job.encode(), capture_output=True, timeout=WAIT_SECONDS, check=True
        )
    except subprocess.SubprocessError:
        raise TooCostlyError(f"it takes more than {CPU_SECONDS} seconds to fill in") from None
    match json.loads(done.stdout):
        case {"text": str(text)}:
            return text
        case {"too costly": why}:
            raise TooCostlyError(why)
        case fault:
            raise FaultyTextError(fault["fault"])


def _do_job() -> dict[str, str]:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
        # macOS refuses this one, and the limit on time has to do.
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEGABYTES << 20,) * 2)
    text, facts = json.load(sys.stdin)
    try:
        return {"text": _render(_JINJA.from_string(text), facts)}
    except MemoryError:
        return {"too costly": f"it needs more than {MAX_MEGABYTES} MB to fill in"}
    except TooCostlyError as error:
        return {"too costly": str(error)}
    except Exception as error:
        return {"fault": str(error)}


if __name__ == "__main__":
    json.dump(_do_job(), sys.stdout)
