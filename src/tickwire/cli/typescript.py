"""Writes a game's schema as TypeScript declarations for the browser client."""

from __future__ import annotations

import itertools
import json
import re
from collections.abc import Iterable
from typing import Any

Description = dict[str, Any]

_MAX_SAFE_INTEGER = 2**53 - 1
_PLAIN = {
    "bool": "boolean",
    "float": "number",
    "str": "string",
    "bytes": "Uint8Array",
    "vec2": "tw.Vec2",
    "vec3": "tw.Vec3",
    "quat": "tw.Quat",
}
_GLOBALS = ("tw", "Array", "Map", "Promise", "ReadonlyArray", "ReadonlyMap", "ReadonlySet", "Set", "Uint8Array")
"""What the declarations themselves use. A class with one of these names gets a number after it."""
_KEYWORDS = re.compile(
    "arguments|case|catch|const|debugger|default|delete|do|enum|eval|export|extends|false|function|implements|"
    "instanceof|interface|let|new|null|package|private|protected|public|static|super|switch|this|throw|true|typeof|"
    "var|void"
)
"""Fine in Python, and as a property in TypeScript, but not as a parameter."""


def declarations(game: str, schema: Description, client_module: str = "./tickwire.js", version: str = "") -> str:
    return _Writer(schema["services"]["replication"]).module(game, client_module, version)


def _block(lines: Iterable[str], depth: int = 0) -> str:
    body = "".join(f"{'  ' * (depth + 1)}{line};\n" for line in lines)
    return f"{{\n{body}{'  ' * depth}}}" if body else "{}"


class _Writer:
    def __init__(self, catalog: Description) -> None:
        self._actors: dict[str, Description] = catalog["actors"]
        self._messages: dict[str, Description] = catalog["messages"]
        self._names: dict[tuple[str, str], str] = {}
        """By Python name and what it stands for, since two modules may each have a class of one name."""
        self._declared: dict[str, str] = {}
        self._links: list[str] = []
        """The names of the recursive structs that are being written."""

    def _name(self, wanted: str, meaning: str) -> str:
        if (wanted, meaning) not in self._names:
            taken = {*_GLOBALS, *self._names.values()}
            candidates = itertools.chain([wanted], (f"{wanted}{number}" for number in itertools.count(2)))
            self._names[wanted, meaning] = next(name for name in candidates if name not in taken)
        return self._names[wanted, meaning]

    def module(self, game: str, client_module: str, version: str) -> str:
        game = self._name(game, "game")
        actors = [self._actor(self._name(name, "actor"), name, actor) for name, actor in self._actors.items()]
        lineages = [(name, *actor["bases"]) for name, actor in self._actors.items()]
        families = {name: self._family(name) for lineage in lineages for name in lineage}
        controls = {name: actor["controls"] for name, actor in self._actors.items() if actor["controls"]}
        tables = {
            "actors": [f"{name}: {self._union(name)}" for name in families],
            "calls": [f"{name}: {_block(self._heard(family), 2)}" for name, family in families.items()],
            "controls": [f"{name}: {self._type(struct)}" for name, struct in controls.items()],
            "messages": [f"{name}: {self._type(struct)}" for name, struct in self._messages.items()],
        }
        stated = [f"version: {json.dumps(version)}"] if version else []
        members = _block([*stated, *(f"{title}: {_block(lines, 1)}" for title, lines in tables.items())])
        options = f"{{ {stated[0]} }}" if stated else ""
        parts = [
            f"// Written by `tickwire types`. Use it as connect<{game}>({options}).",
            f"import type * as tw from {json.dumps(client_module)};",
            *self._declared.values(),
            *actors,
            f"export interface {game} extends tw.Game {members}",
        ]
        return "\n\n".join(parts) + "\n"

    def _family(self, name: str) -> dict[str, Description]:
        return {other: actor for other, actor in self._actors.items() if name in (other, *actor["bases"])}

    def _union(self, name: str) -> str:
        members = self._actors if name == "Actor" else self._family(name)
        return " | ".join(self._name(member, "actor") for member in members) or "never"

    def _actor(self, title: str, name: str, actor: Description) -> str:
        lines = [f'readonly $type: "{name}"']
        for field, kind in actor["fields"].items():
            if not field.startswith("_"):
                writable = kind.get("predicted", False)  # By the page's predicted code.
                lines.append(f"{'' if writable else 'readonly '}{field}: {self._type(kind, writable)}")
        for method, call in actor["calls"].items():
            if call["route"] in ("server", "request"):
                result = self._type(call["result"]) if "result" in call else "void"
                returns = f"Promise<{result}>" if call["route"] == "request" else "void"
                lines.append(f"{_method(method)}({self._parameters(call, sending=True)}): {returns}")
        return f"export interface {title} extends tw.Actor {_block(lines)}"

    def _heard(self, family: dict[str, Description]) -> list[str]:
        """The calls to clients that every class in a family has."""
        first, *others = (actor["calls"] for actor in family.values())
        return [
            f"{method}: [{self._parameters(call, sending=False)}]"
            for method, call in first.items()
            if call["route"] in ("owner", "multicast") and all(method in calls for calls in others)
        ]

    def _parameters(self, call: Description, sending: bool) -> str:
        written, optional = [], False
        for name, kind in call["arguments"].items():
            optional |= sending and "default" in kind
            written.append(f"{name}{'_' if _KEYWORDS.fullmatch(name) else ''}{'?' * optional}: {self._type(kind)}")
        return ", ".join(written)

    def _type(self, kind: Description, writable: bool = False) -> str:
        access = "" if writable else "Readonly"
        match kind["type"]:
            case "int":
                is_wide = any(abs(kind.get(bound, 0)) > _MAX_SAFE_INTEGER for bound in ("min", "max"))
                return "bigint" if is_wide else "number"
            case "enum":
                name = self._name(kind["name"], repr(kind["members"]))
                self._declared[name] = f"export type {name} = {' | '.join(map(json.dumps, kind['members']))};"
                return f"{access}Array<{name}>" if kind.get("flags") else name
            case "reference":
                return f"{'tw.Player' if kind['target'] == 'Player' else self._union(kind['target'])} | null"
            case "list" | "tuple":
                return f"{access}Array<{self._type(kind['item'], writable)}>"
            case "set" | "frozenset":
                return f"{access}Set<{self._key(kind['item'])}>"
            case "dict":
                return f"{access}Map<{self._key(kind['key'])}, {self._type(kind['value'], writable)}>"
            case "fixed":
                return f"readonly [{', '.join(self._type(item) for item in kind['items'])}]"
            case "optional":
                return f"{self._type(kind['item'], writable)} | null"
            case "choice":
                return " | ".join(f'({self._type(item)} & {{ $type: "{item["name"]}" }})' for item in kind["items"])
            case "literal":
                return " | ".join(map(json.dumps, kind["values"]))
            case "link":
                return self._links[kind["to"]]
            case "struct" if "linked" in kind:
                return self._recursive([kind, *kind["linked"]])
            case "struct":
                body = self._body(kind)
                name = self._name(kind["name"], body)
                self._declared[name] = f"export interface {name} {body}"
                return name
        return _PLAIN[kind["type"]]

    def _body(self, struct: Description) -> str:
        return _block(f"readonly {name}: {self._type(field)}" for name, field in struct["fields"].items())

    def _recursive(self, structs: list[Description]) -> str:
        """Their bodies need their names, so they are told apart by all that they reach."""
        self._links = [self._name(struct["name"], _reach(struct, structs)) for struct in structs]
        for name, struct in zip(self._links, structs, strict=True):
            self._declared[name] = f"export interface {name} {self._body(struct)}"
        return self._links[0]

    def _key(self, kind: Description) -> str:
        """A reference that does not resolve is left out of a set, and of a dict's keys."""
        return self._type(kind).removesuffix(" | null" if kind["type"] == "reference" else "")


def _reach(struct: Description, structs: list[Description]) -> str:
    """The same text for a recursive struct, whichever struct its description started from."""
    found = [struct]

    def renumbered(part: Any) -> Any:
        if isinstance(part, list):
            return [renumbered(item) for item in part]
        if not isinstance(part, dict):
            return part
        if part.get("type") != "link":
            return {key: renumbered(value) for key, value in part.items()}
        if structs[part["to"]] not in found:
            found.append(structs[part["to"]])
        return found.index(structs[part["to"]])

    return repr([(each["name"], renumbered(each["fields"])) for each in found])  # It grows as it is read.


def _method(name: str) -> str:
    return json.dumps(name) if name == "new" else name  # Unquoted, it would declare a constructor.
