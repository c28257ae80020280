// The card game of game.py as Colyseus rooms: node server.mjs Cards|Polling. It prints its URL.
import { Room, Server } from "@colyseus/core";
import { StateView, schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";

const HAND_SIZE = 5;
const TURN_MS = 600_000;
const TICK_MS = 100;
const isPolling = process.argv[2] === "Polling";

const Card = schema({ suit: t.uint8(), rank: t.uint8() }, "Card");
const Seat = schema({ hand: t.array(Card).view(), played: t.uint32() }, "Seat");
const Table = schema({ seats: t.map(Seat), turn: t.string(), top: Card }, "Table");

class Cards extends Room {
  maxClients = 2;
  patchRate = TICK_MS;
  state = new Table();

  onCreate() {
    this.onMessage("play", (client, { suit, rank }) => {
      const seat = this.state.seats.get(client.sessionId);
      const at = seat.hand.findIndex((card) => card.suit === suit && card.rank === rank);
      if (this.state.turn !== client.sessionId || at < 0) throw new Error("you cannot play that now");
      seat.hand.splice(at, 1);
      this.draw(client);
      this.stock.unshift({ suit, rank });
      this.state.top = new Card({ suit, rank });
      seat.played += 1;
      this.passTurn();
      return true;
    });
    if (isPolling) this.setTimestep(() => this.dealIfFull(), TICK_MS);
  }

  onJoin(client) {
    this.state.seats.set(client.sessionId, new Seat({ played: 0 }));
    client.view = new StateView();
    client.view.add(this.state.seats.get(client.sessionId));
    if (!isPolling) this.dealIfFull();
  }

  dealIfFull() {
    if (this.state.turn || this.state.seats.size < 2) return;
    this.stock = Array.from({ length: 52 }, (_, n) => ({ suit: n % 4, rank: 1 + (n >> 2), order: Math.random() }));
    this.stock.sort((a, b) => a.order - b.order);
    for (const client of this.clients) for (let n = 0; n < HAND_SIZE; n++) this.draw(client);
    this.passTurn();
  }

  draw(client) {
    const { suit, rank } = this.stock.pop();
    const card = new Card({ suit, rank });
    this.state.seats.get(client.sessionId).hand.push(card);
    client.view.add(card);
  }

  passTurn() {
    this.state.turn = [...this.state.seats.keys()].find((id) => id !== this.state.turn);
    this.timer?.clear();
    this.timer = this.clock.setTimeout(() => this.passTurn(), TURN_MS);
  }
}

const transport = new WebSocketTransport();
const server = new Server({ transport, greet: false });
server.define("cards", Cards);
await server.listen(0, "127.0.0.1");
console.log(`ws://127.0.0.1:${transport.server.address().port}`);
