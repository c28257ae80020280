import type { LinkEvents } from "../api";

const OPENING_MS = 5000;
const MAX_UNSENT_BYTES = 2 ** 20;

export function openWebSocket(url: string, events: LinkEvents): void {
  const socket = new WebSocket(url);
  const timer = setTimeout(() => socket.close(), OPENING_MS);
  socket.binaryType = "arraybuffer";
  socket.onmessage = ({ data }) => events.received(new Uint8Array(data));
  socket.onclose = ({ code }) => {
    clearTimeout(timer);
    events.lost(`the WebSocket to ${url} closed with code ${code}`);
  };
  socket.onopen = () => {
    clearTimeout(timer);
    events.opened({
      transport: "websocket",
      reliable: true,
      send(datagram) {
        if (socket.readyState === socket.OPEN && socket.bufferedAmount < MAX_UNSENT_BYTES) socket.send(datagram);
      },
      close: () => socket.close(),
    });
  };
}
