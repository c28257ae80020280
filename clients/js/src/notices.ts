import type { Client, Game, Player } from "./api";

const LOOK = `position: fixed; top: 50%; left: 50%; z-index: 1000; transform: translate(-50%, -50%); max-width: 80vw;
  padding: 1em 1.5em; border-radius: 10px; color: #fff; background: #111e; font: 18px system-ui; text-align: center`;

export function attachNotices<G extends Game>(client: Client<G, Player | null>, given?: HTMLElement): void {
  const box = given ?? (document.body ?? document.documentElement).appendChild(document.createElement("div"));
  if (!given) box.style.cssText = LOOK;
  box.role = "status";

  function show(text: string, ...rest: HTMLElement[]): void {
    const words = Object.assign(document.createElement("p"), { textContent: text });
    box.replaceChildren(...(text ? [words, ...rest] : []));
    box.hidden = !text;
  }

  function showState(): void {
    if (!client.reason) {
      show(client.player || client.spectating ? "" : "Joining…");
      return;
    }
    const { text, cause } = client.reason;
    const isOutdated = cause === "version";
    const button = Object.assign(document.createElement("button"), {
      type: "button",
      textContent: isOutdated ? "Reload" : "Join again",
      onclick: () => (isOutdated ? location.reload() : client.rejoin()),
    });
    button.style.font = "inherit";
    show(`${text.charAt(0).toUpperCase()}${text.slice(1)}${/[.!?…]$/.test(text) ? "" : "."}`, button);
  }

  for (const event of ["joined", "spectating", "moved", "disconnected", "rejoining"] as const) {
    client.on(event, showState);
  }
  client.on("resumed", (restored) => (restored ? show("Joining…") : showState()));
  client.on("reconnecting", () => show("Reconnecting…"));
  client.on("queued", ({ note }) => show(note || "Waiting for other players…"));
  showState();
}
