"""The arena's window as one client sees it, and that player's keys."""

from __future__ import annotations

import itertools

import tickwire as tw
from tickwire.demos.arena.game import Controls, Ship
from tickwire.demos.arena.scene import FIELD, Scene, point_of
from tickwire.demos.kit import window
from tickwire.demos.kit.window import ACCENT, BAD, DIM, GOOD, TEXT, Colour, colour_of, label, pygame
from tickwire.prediction import PredictionServer

NETWORKS = ("4g", "3g", "bad", "awful", "satellite", "perfect")
TOP_SCORES = 10
CARD: Colour = (17, 22, 39)
EDGE: Colour = (37, 44, 66)
SIDE = pygame.Rect(FIELD.right + 22, FIELD.top, 158, FIELD.height)


class View:
    """Everything but the scene is drawn around the field, so nothing hides a ship."""

    def __init__(self, client: tw.Client, server: PredictionServer | None, network: str) -> None:
        """`server` is None for a guest, who has no say in lag compensation."""
        self._client, prediction = client, client.service(tw.Prediction)
        self._switches: dict[int, tuple[str, object, str]] = {
            pygame.K_1: ("prediction", prediction, "predicting"),
            pygame.K_2: ("interpolation", prediction, "interpolating"),
        } | ({pygame.K_3: ("lag compensation", server, "rewinding")} if server else {})
        self._network, self._networks = network.rpartition("/")[2], itertools.cycle(NETWORKS)
        self._scene = Scene(client)

    def listen(self) -> None:
        self._scene.listen()

    def frame(self) -> None:
        self._scene.note_trails()

    def handle(self, events: list[pygame.event.Event]) -> None:
        for event in events:
            if event.type == pygame.KEYDOWN and event.key in self._switches:
                _, half, name = self._switches[event.key]
                setattr(half, name, not getattr(half, name))
            elif event.type == pygame.KEYDOWN and event.key == pygame.K_n:
                self._network = next(self._networks)
                self._client.network = tw.Network.named(self._network)
        if (ship := self._client.world.mine(Ship)) is not None:
            # A quick tap is over before the frame, and shows only as an event.
            clicks = {event.button for event in events if event.type == pygame.MOUSEBUTTONDOWN}
            tapped = any(event.type == pygame.KEYDOWN and event.key == pygame.K_SPACE for event in events)
            left, _, right = pygame.mouse.get_pressed()
            self._client.controls = Controls(
                move=window.steering(),
                aim=(tw.Vec2(pygame.mouse.get_pos()) - point_of(ship.position)).angle(),
                laser=left or pygame.BUTTON_LEFT in clicks,
                rocket=right or pygame.BUTTON_RIGHT in clicks or tapped or pygame.key.get_pressed()[pygame.K_SPACE],
            )

    def draw(self, surface: pygame.Surface, code: str | None = None) -> None:
        self._scene.draw(surface)
        self._draw_header(surface)
        self._draw_side(surface, code)
        self._draw_footer(surface)
        if notice := self._notice():
            words = label(notice, TEXT, 28)
            _card(surface, words.get_rect(center=FIELD.center).inflate(56, 40))
            surface.blit(words, words.get_rect(center=FIELD.center))

    def _notice(self) -> str:
        if (reason := self._client.reason) is not None:
            return f"{reason[:1].upper()}{reason[1:].rstrip('.')}. Esc closes the window."
        return (
            "Joining..." if self._client.player is None else "" if self._client.session.connected else "Reconnecting..."
        )

    def _draw_header(self, surface: pygame.Surface) -> None:
        title = surface.blit(label("tickwire", TEXT, 32), (FIELD.left, 24))
        surface.blit(label("arena", ACCENT, 32), (title.right + 8, 24))
        stats = self._client.stats
        predicted = stats.services["prediction"]
        figures = {
            "ROUND TRIP": f"{stats.rtt_ms:.0f} ms",
            "LOSS": f"{stats.loss:.0%}",
            "YOU, AHEAD": f"{predicted['lead_ms']:.0f} ms",
            "OTHERS, BEHIND": f"{predicted['delay_ms']:.0f} ms",
            "CORRECTIONS": str(predicted["corrections"]),
        }
        right = SIDE.right
        for heading, figure in reversed(({"PATH": stats.path} | figures if self._client.code else figures).items()):
            small = label(heading, DIM, 15)
            right -= max(small.width, 56)
            surface.blit(small, (right, 20))
            surface.blit(label(figure, TEXT, 22), (right, 35))
            right -= 30

    def _draw_side(self, surface: pygame.Surface, code: str | None) -> None:
        top = SIDE.top
        if code:
            card = _card(surface, pygame.Rect(SIDE.left, top, SIDE.width, 66), ACCENT)
            for words, y in (
                (label("FRIENDS JOIN WITH", DIM, 15), 19),
                (label(f"{code[:4]} {code[4:]}", ACCENT, 30), 43),
            ):
                surface.blit(words, words.get_rect(center=(card.centerx, top + y)))
            top = card.bottom + 14
        ranked = sorted(self._client.world.all(Ship), key=lambda ship: -ship.score)
        shown = [ship for rank, ship in enumerate(ranked) if rank < TOP_SCORES or ship.role is tw.Role.AUTONOMOUS]
        card = _card(surface, pygame.Rect(SIDE.left, top, SIDE.width, 44 + 25 * len(shown)))
        surface.blit(label("SCORES", DIM, 15), (card.left + 14, top + 14))
        for number, ship in enumerate(shown):
            row = pygame.Rect(card.left + 6, top + 35 + 25 * number, card.width - 12, 24)
            if ship.role is tw.Role.AUTONOMOUS:
                pygame.draw.rect(surface, EDGE, row, border_radius=5)
            colour = colour_of(ship.owner.id if ship.owner else 0)
            surface.blit(label(ship.name, colour), (row.left + 8, row.top + 5), (0, 0, row.width - 44, row.height))
            score = label(str(ship.score))
            surface.blit(score, (row.right - 8 - score.width, row.top + 5))
        hints = (("WASD", "fly"), ("click", "laser"), ("space", "rocket"))
        for number, (key, does) in enumerate(hints):
            _key(surface, SIDE.left, SIDE.bottom - 30 * (len(hints) - number) + 6, key, does, DIM, 56)

    def _draw_footer(self, surface: pygame.Surface) -> None:
        left, top = FIELD.left, FIELD.bottom + 24
        for number, (title, half, name) in enumerate(self._switches.values(), 1):
            is_on = getattr(half, name)
            left = _key(surface, left, top, str(number), f"{title} {'on' if is_on else 'off'}", GOOD if is_on else BAD)
        _key(surface, left, top, "N", f"network: {self._network[:16]}", TEXT)
        hint = label("The outline is where the server last had you.", DIM, 18)
        surface.blit(hint, hint.get_rect(midright=(SIDE.right, top + 13)))


def _card(surface: pygame.Surface, area: pygame.Rect, edge: Colour = EDGE, radius: int = 10) -> pygame.Rect:
    pygame.draw.rect(surface, CARD, area, border_radius=radius)
    pygame.draw.rect(surface, edge, area, 1, border_radius=radius)
    return area


def _key(surface: pygame.Surface, left: int, top: int, key: str, does: str, colour: Colour, width: int = 24) -> int:
    """Returns where the next one goes."""
    cap = _card(surface, pygame.Rect(left, top, width, 24), radius=5)
    name, words = label(key, TEXT, 17), label(does, colour)
    surface.blit(name, name.get_rect(center=(cap.centerx, cap.centery + 1)))
    return surface.blit(words, words.get_rect(midleft=(cap.right + 9, cap.centery + 1))).right + 26
