import tickwire as tw


class Hero(tw.Actor):
    health: int = 3


class Ghost(tw.Actor):
    pass


class Base(tw.Game):
    pass


class Dungeon(Base, actors=[Hero], version="1.1", max_players=4):
    pass


class DungeonRules(Dungeon):
    """What only the server has."""


class DungeonMenu(Dungeon):
    """What only a client has."""


class Sequel(Dungeon, actors=[Ghost], version="2.0"):
    pass


class Modded(Dungeon, actors=[Ghost]):
    pass


class Chess(Base, actors=[Ghost]):
    pass
