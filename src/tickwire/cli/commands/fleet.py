"""`tickwire fleet`."""

from dataclasses import dataclass
from json import dumps
from typing import Annotated

import msgspec
from cyclopts import App, Parameter

from tickwire import ConfigError, NewMatch, QuickMatch, logs
from tickwire.cli.loading import load_config
from tickwire.hosting import Fleet, LocalProcesses, Match, Nomad, Scheduler, tables

Flag = Annotated[bool, Parameter(negative="")]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Options:
    nomad: Annotated[str | None, Parameter(env_var="TICKWIRE_NOMAD")] = None
    """Nomad's address, such as http://127.0.0.1:4646. Without it, the processes are local."""
    config: Annotated[str | None, Parameter(env_var="TICKWIRE_CONFIG")] = None
    """A TOML file for each new process, as for tickwire serve. TICKWIRE_ variables apply too."""
    name: str | None = None
    """The fleet's name. By default it comes from the game's."""
    matches: int | None = None
    """Each process holds up to this many matches, and not a single one."""
    max_processes: int | None = None
    """The most that may run at once. Default 32."""
    max_matches: int | None = None
    """The same, where each process is one match."""
    state: str = ".tickwire"
    """Local processes: the folder for their records and logs."""
    image: str | None = None
    """Nomad: run this container image."""
    python: str | None = None
    """Nomad: the interpreter on the nodes. By default this one's path."""
    folder: str | None = None
    """Nomad: the game's folder on the nodes. By default the current one."""
    public_host: str | None = None
    """Nomad: what holds a node's address for players, such as meta.public_ip."""
    cpu_mhz: int = 500
    """Nomad: what to set aside for each process."""
    memory_mb: int = 256
    """Nomad: what to set aside for each process."""
    json: Flag = False
    """Print JSON."""

    def fleet(self, game: str) -> Fleet:
        config = load_config(self.config, {"matches": self.matches})
        return Fleet(
            game,
            self._scheduler(),
            name=self.name,
            config=config,
            max_matches=self.max_matches,
            max_processes=self.max_processes,
        )

    def _scheduler(self) -> Scheduler:
        if self.nomad:
            return Nomad(
                self.nomad,
                image=self.image,
                python=self.python,
                folder=self.folder,
                public_host=self.public_host,
                cpu_mhz=self.cpu_mhz,
                memory_mb=self.memory_mb,
            )
        if self.image or self.python or self.folder or self.public_host:
            raise ConfigError("--image, --python, --folder and --public-host are for Nomad; give --nomad too")
        return LocalProcesses(self.state)


_DEFAULTS = Options()


def up(game: str, *, count: int = 1, timeout_s: float = 60.0, options: Options = _DEFAULTS) -> None:
    """Start processes until there are enough. One that stays empty exits after its idle_s, by default a minute.

    Args:
        game: The game, as module:Class.
        count: How many should be ready.
        timeout_s: How long to wait for them.
    """
    _show(options.fleet(game).up(count, timeout_s), options)


def allocate(
    game: str,
    *,
    size: int = 1,
    team: str | None = None,
    token: str = "",
    new: Flag = False,
    private: Flag = False,
    settings: str | None = None,
    map: str | None = None,
    code: str | None = None,
    timeout_s: float = 60.0,
    options: Options = _DEFAULTS,
) -> None:
    """Find or start a match with room for a party, and print its URL and the party's tickets.

    Args:
        game: The game, as module:Class.
        size: How many seats.
        team: One of the teams of the game's Beacon.
        token: For the game's on_reserve.
        new: With --matches: start a match, even if another has room.
        private: With --matches: start one that only its code and its tickets lead to.
        settings: With --matches: what the match must have, such as mode=duel,rounds=3.
        map: With --matches: the map that it must have.
        code: With --matches: reserve in this match.
        timeout_s: How long to wait for a new process.
    """
    wish = _wish(new, private, settings, map)
    if wish is not None and code is not None:
        raise ConfigError("--code names a match that exists; leave out --new, --private, --settings and --map")
    with options.fleet(game) as fleet:
        allocation = fleet.allocate(size, team, token, timeout_s, match=wish, code=code)
    seats = allocation.reservation
    if options.json:
        place = {"match": allocation.match, "url": allocation.url, "urls": allocation.urls}
        print(dumps(place | msgspec.structs.asdict(seats)))
        return
    lines = [
        f"match    {allocation.match}" + (f", team {seats.team}" if seats.team else ""),
        *([f"code     {allocation.code}"] if allocation.code else []),
        *(f"url      {url}" for url in allocation.urls),
        f"tickets  {','.join(seats.tickets)}",
        f"They lapse in {seats.lapses_in_s:g} s.",
    ]
    print(*(logs.escape(line) for line in lines), sep="\n")


def _wish(new: bool, private: bool, settings: str | None, map: str | None) -> NewMatch | QuickMatch | None:
    try:
        table = {} if settings is None else tables.table(settings)
    except ConfigError as error:
        raise ConfigError(f"--settings {error}") from None
    if new or private:
        return NewMatch(private=private, settings=table, map=map)
    return QuickMatch(settings=table, map=map) if table or map is not None else None


def find(game: str, code: str, *, options: Options = _DEFAULTS) -> None:
    """Print the URLs of the process that a match's code belongs to.

    Args:
        game: The game, as module:Class.
        code: The code, as a player typed it.
    """
    urls = options.fleet(game).find(code)
    print(dumps({"url": urls[0], "urls": urls}) if options.json else "\n".join(map(logs.escape, urls)))


def status(game: str, *, options: Options = _DEFAULTS) -> None:
    """List the processes.

    Args:
        game: The game, as module:Class.
    """
    _show(options.fleet(game).status(), options)


def down(game: str, *, options: Options = _DEFAULTS) -> None:
    """Drain and remove every process.

    Args:
        game: The game, as module:Class.
    """
    stopped = options.fleet(game).down()
    noun = "match" if load_config(options.config, {"matches": options.matches}).matches is None else "process"
    print(dumps({"stopped": stopped}) if options.json else f"stopped {stopped} {noun}{'' if stopped == 1 else 'es'}")


def _show(matches: list[Match], options: Options) -> None:
    if options.json:
        print(dumps(msgspec.to_builtins(matches, str_keys=True)))
        return
    for match in matches:
        cells = [match.name, f"{match.state:<11}"]
        if (status := match.status) is not None:
            cells += [] if status.matches is None else [f"{status.matches}/{status.max_matches} matches"]
            cells.append(f"{status.players}/{status.max_players} +{status.reserved} reserved")
            cells += ["overloaded"] * status.overloaded
        print(logs.escape("  ".join([*cells, match.url or "", match.note]).rstrip()))
    if not matches:
        print("no matches")


def register(app: App) -> None:
    fleet = App(name="fleet", help="Run many servers, as Nomad jobs or as local processes.")
    for command in (up, allocate, find, status, down):
        fleet.command(command)
    app.command(fleet)
