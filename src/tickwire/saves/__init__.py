"""Saves: the whole of a server's game as bytes, and back. `docs/save-format.md` is the standard.

Saving has two parts. `freeze` runs between ticks. It copies the columns, and takes a `Picture` of every object that
could change afterwards. What it returns encodes that picture while the game goes on, in short steps or on any thread.
An autosave has a third part in front: `freeze_in_steps` makes a `Draft` of the picture over several ticks.

- Nothing is left out silently. What cannot be saved raises, by its name.
- A save is data. Reading one imports nothing, and calls only methods of the game's own objects, by their timers.
- Classes, fields and enum members are matched by name. What no longer fits goes to `Game.on_migrate`, or is an error.
- An object that was in two places is one object again.
"""

from tickwire.saves.class_variables import note_class_variables
from tickwire.saves.format import Save, SaveError, is_save
from tickwire.saves.freezing import freeze, freeze_in_steps
from tickwire.saves.migration import Saved
from tickwire.saves.plain import to_dict
from tickwire.saves.restoring import Restoration

__all__ = [
    "Restoration",
    "Save",
    "SaveError",
    "Saved",
    "freeze",
    "freeze_in_steps",
    "is_save",
    "note_class_variables",
    "to_dict",
]
