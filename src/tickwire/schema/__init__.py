"""Field types, quantisation, typed messages and the schema fingerprint."""

from tickwire.schema.census import check_values
from tickwire.schema.codec import pack, unpack
from tickwire.schema.difference import first_difference
from tickwire.schema.fingerprint import fingerprint
from tickwire.schema.kind import Directory, Kind, Referable
from tickwire.schema.options import field
from tickwire.schema.records import ChoiceKind, Field, RecordKind
from tickwire.schema.sizes import check_field_size, check_message_size
from tickwire.schema.structs import Input, Message, Struct
from tickwire.schema.vectors import Angle, Degrees, Quat, Vec2, Vec3, VectorLike
from tickwire.schema.when import When

__all__ = [
    "Angle",
    "ChoiceKind",
    "Degrees",
    "Directory",
    "Field",
    "Input",
    "Kind",
    "Message",
    "Quat",
    "RecordKind",
    "Referable",
    "Struct",
    "Vec2",
    "Vec3",
    "VectorLike",
    "When",
    "check_field_size",
    "check_message_size",
    "check_values",
    "field",
    "fingerprint",
    "first_difference",
    "pack",
    "unpack",
]
