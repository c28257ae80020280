"""Reading the description of a recursive struct."""

from typing import Any

Description = dict[str, Any]


def tied(description: Description) -> Description:
    """A struct that has `linked`, with each link replaced by the struct that it names. The result holds itself."""
    if "linked" not in description:
        return description
    originals = [description, *description["linked"]]
    structs: list[Description] = [{"type": "struct", "name": struct["name"]} for struct in originals]

    def tie(type: Description) -> Description:
        if type["type"] == "link":
            return structs[type["to"]]
        inner: Description = {key: tie(type[key]) for key in ("item", "key", "value") if key in type}
        return type | inner | ({"items": [tie(item) for item in type["items"]]} if "items" in type else {})

    for struct, original in zip(structs, originals, strict=True):
        struct["fields"] = {name: tie(field) for name, field in original["fields"].items()}
    return structs[0]
