"""Writes the API reference beside this file, from the source's signatures and docstrings. Run it after changing one."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import griffe

HERE = Path(__file__).parent
SOURCE = HERE.parents[1] / "src"
PACKAGES = [
    "tickwire",
    *(
        f"tickwire.{name}"
        for name in ("testing", "physics", "authority", "lockstep", "motion", "bulk", "voice", "relay")
    ),
    *(f"tickwire.{name}" for name in ("replay", "beacon", "hosting", "inspector", "page", "session")),
    "tickwire.transport.web",
]
UNEXPORTED = {
    "tickwire": [
        "world.actor.ActorOptions",
        "world.Net",
        "runner.Runner",
        "prediction.PredictionClient",
        "prediction.PredictionServer",
    ],
    "tickwire.motion": ["motion.classic"],
}
"""What users meet through a package, although they do not import it from there."""
SEAMS = {"Service", "Half", "ServerHalf", "ClientHalf", "PredictionHooks"}
"""What overrides a member of these is called by tickwire, not by its users."""
HANDED_OUT = {"ClientSession", "Columns", "LocalPlayer", "Net", "Peer", "Player", "ServerSession", "Timer", "World"}
HANDED_OUT |= {"Endpoint", "Match", "Queue", "Waiter"}
"""Users never make these, so their constructors are left out."""
NOTICE = "Built from the docstrings by [build.py](build.py). Edit those, not this page."


def pages() -> dict[str, str]:
    """The text of each page, by file name."""
    root = griffe.load("tickwire", search_paths=[SOURCE], allow_inspection=False)
    index = ["# API reference", "", NOTICE, "", "| Package | Job |", "|---|---|"]
    built = {}
    for path in PACKAGES:
        package = root.modules_collection[path]
        members = {str(name): package[str(name)] for name in package.exports}
        members |= {inner.rpartition(".")[2]: root[inner] for inner in UNEXPORTED.get(path, ())}
        members = {name: member.final_target if member.is_alias else member for name, member in members.items()}
        name = f"{package.name}.md"
        index.append(f"| [`{path}`]({name}) | {prose(package).splitlines()[0]} |")
        built[name] = "\n\n".join(package_page(package, dict(sorted(members.items())))) + "\n"
    return built | {"README.md": "\n".join(index) + "\n"}


def package_page(package: Any, members: dict[str, Any]) -> Iterator[str]:
    yield from (f"# `{package.path}`", prose(package), NOTICE)
    yield " · ".join(f"[{name}](#{name.lower()})" for name in members)
    for name, member in members.items():
        yield f"## {name}"
        if member.is_class:
            bases = ", ".join(map(str, member.bases))
            yield f"`class {name}({bases})`" if bases else f"`class {name}`"
        elif not member.is_module:
            yield heading(member)
        if text := prose(member):
            yield text
        if (member.is_class or member.is_module) and (items := list(contents(member, members))):
            yield "\n".join(items)


def contents(owner: Any, page: dict[str, Any]) -> Iterator[str]:
    """A list item for the constructor and each public member, but for those that an entry for a base class covers."""
    own = {name: member for name, member in owner.members.items() if not member.is_alias}
    members = dict(own)
    for base in owner.mro() if owner.is_class else ():
        if base.name in SEAMS and owner.name not in SEAMS:
            members = {name: member for name, member in members.items() if name not in base.members}
        elif base not in page.values():
            members = {name: member for name, member in base.members.items() if not member.is_alias} | members
    # A dataclass's constructor is made up by griffe, has no line of its own, and would only repeat the fields.
    if (constructor := own.get("__init__")) and constructor.lineno and not is_handed_out(owner):
        yield f"- `{owner.name}{parameters(constructor)}`"
    for name, member in members.items():
        if not name.startswith("_"):
            text = prose(member)
            yield f"- {heading(member)}" + (": " + re.sub(r"\n(?=.)", "\n  ", text) if text else "")


def is_handed_out(cls: Any) -> bool:
    return cls.name in HANDED_OUT or any(base.name == "Half" for base in cls.mro())


def heading(member: Any) -> str:
    if member.is_function:
        prefix = "".join(f"{label} " for label in ("async", "classmethod") if label in member.labels)
        return " or ".join(
            f"`{prefix}{member.name}{parameters(form)}{f' -> {form.returns}' if form.returns else ''}`"
            for form in member.overloads or [member]
        )
    if member.is_class:
        return f"`class {member.name}`"
    annotation = f": {member.annotation}" if member.annotation else ""
    return f"`{member.name}{annotation}{f' = {member.value}' if has_default(member) else ''}`"


def has_default(attribute: Any) -> bool:
    """Whether it is given a value outside the constructor. Griffe's labels for this differ between its versions."""
    constructor = attribute.parent.members.get("__init__")
    is_assigned = constructor and constructor.lineno and constructor.lineno <= attribute.lineno <= constructor.endlineno
    return attribute.value is not None and not is_assigned


def parameters(function: Any) -> str:
    kinds, parts = griffe.ParameterKind, []
    listed = list(function.parameters)
    for parameter in (
        listed[1:] if listed and function.parent.is_class and listed[0].name in ("self", "cls") else listed
    ):
        stars = {kinds.var_positional: "*", kinds.var_keyword: "**"}.get(parameter.kind, "")
        if parameter.kind is kinds.keyword_only and not any(part.startswith("*") for part in parts):
            parts.append("*")
        annotation = f": {parameter.annotation}" if parameter.annotation else ""
        default = f" = {parameter.default}" if parameter.default is not None and not stars else ""
        parts.append(f"{stars}{parameter.name}{annotation}{default}")
    return f"({', '.join(parts)})"


def prose(member: Any) -> str:
    """The docstring as Markdown: an `Args:` section becomes a list."""
    text, _, arguments = (member.docstring.value if member.docstring else "").partition("Args:\n")
    return text + re.sub(r"(?m)^ {4}(\w+): ", r"- `\1`: ", arguments)


if __name__ == "__main__":
    for file_name, page_text in pages().items():
        (HERE / file_name).write_text(page_text, encoding="utf-8", newline="\n")
