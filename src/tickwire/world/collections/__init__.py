"""Lists, dicts and sets in fields. They act as Python's do, no edit is missed, and an edit costs what it is.

A field holds the very object that it was given, so `bag = hero.bag = []` leaves both names with one list. While the
game holds such a plain object it is *lent*, and only a comparison can tell what was done to it. Once the count of its
references shows that nobody else has it, the field *claims* it: a *watched* twin takes its place, unnoticed. A watched
collection checks what is put in it, at that line, and says that it has changed.

`heapq` and other C code go around a list's methods. So a `Tracker`, of which each mutable field has one, also keeps
*snapshots*: shallow copies of all the collections in the field. An *audit* compares them by identity. It runs in every
tick for what is lent, after each read of the field, and for all other fields in turn.

A small field is checked and converted whole when it changes. A large one has an `Index`, which finds the items that
changed and patches a `Rope`, a wire form that shares the rest with its earlier versions. A client patches its copy too.
"""
