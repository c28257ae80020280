import { Bulk } from "./bulk/bulk";
import { UsageError } from "./errors";
import type { Choices } from "./prediction/choices";
import { Prediction } from "./prediction/prediction";
import type { UnreliableChannel } from "./protocol/unreliable";
import { Catalog } from "./replication/layout";
import { Population } from "./replication/population";
import { Letter, Post } from "./replication/post";
import { Replica, undated } from "./replication/replica";
import { Reporter } from "./reports";
import type { Schema } from "./schema/description";
import type { Session } from "./session/session";

/** The parts of the client that can exist only once the server has sent its schema. */
export class Services {
  readonly catalog: Catalog;
  readonly population: Population;
  readonly post: Post;
  readonly replica: Replica;
  readonly prediction: Prediction;
  readonly bulk?: Bulk;
  /** Whether this is a spectator, and the match has arrived. */
  isWatching = false;
  readonly #session: Session;
  readonly #reporter?: Reporter;
  /** The greeting that ends a spectator's first view of the match is among the messages to apply. */
  #isGreeted = false;

  constructor(game: string, schema: Schema, session: Session, choices: Choices) {
    this.#session = session;
    this.catalog = new Catalog(game, schema);
    this.post = new Post(this.catalog, session);
    this.population = new Population(this.catalog, {
      playerId: () => session.playerId,
      find: (id, isPlayer) => this.population.find(id, isPlayer),
      call: ({ id }, call, values) => {
        // The server runs the same line, and its call is the one that counts.
        if (this.prediction.predictor.stepper.call) return undefined;
        if (id > 0) return this.post.call(id, call, values);
        throw new UsageError(`${call.parameters.name} needs the server's actor, and this one is only predicted so far`);
      },
      smoothed: (entity, field) => this.prediction.smoothed(entity, field),
      read: (entity, field) => this.prediction.stage.read(entity, field),
      write: (entity, field, value) => this.prediction.stage.write(entity, field, value),
      teleport: (entity) => this.prediction.stage.teleport(entity),
    });
    this.replica = new Replica(this.population, this.post, session.handlers);
    this.prediction = new Prediction(schema, session, this.replica, choices);
    this.bulk = schema.services.bulk && new Bulk(session, schema.services.bulk.chunk_bytes);
    const reports = session.findChannel("inspector.reports");
    this.#reporter = reports && new Reporter(session, reports);
    this.prediction.predictor.onError = this.#reporter?.note.bind(this.#reporter);
    session.routes.set("stream", (data) => {
      this.replica.receiveStream(data);
      this.#isGreeted ||= session.wish.spectate && undated(data, 0, 0)[1][0] === Letter.JOINED;
    });
    session.routes.set("events", (data) => this.replica.receiveEvent(data, this.prediction.predictor.tick));
    session.routes.set("prediction.timing", (data) => this.prediction.onTiming(data));
    session.onMap = () => this.prediction.onMap();
    (session.channel("state") as UnreliableChannel).accept = (update) => {
      const stored = this.population.readUpdate(update);
      this.prediction.onState(this.population.tick);
      return stored;
    };
  }

  /** Fail whatever waits for the server, and run what waits for the picture. */
  end(why: string): void {
    this.post.end(why);
    this.bulk?.outbox.failAll(why);
    this.prediction.picture.run(Infinity);
  }

  /** Tell the page that every actor and player has gone. */
  clear(): void {
    this.isWatching = false;
    this.prediction.predictor.spawns.settle(Infinity);
    this.replica.clear();
    this.prediction.picture.run(Infinity);
  }

  /** Between the session's receiving and its sending, so that nothing is acknowledged before it is applied. */
  update(): void {
    this.replica.apply(this.prediction.predictor.tick);
    if (this.#isGreeted) {
      this.#isGreeted = false;
      this.isWatching = true;
      this.#session.handlers.emit("spectating");
    }
    this.prediction.simulate();
    this.prediction.send();
    this.#reporter?.send();
    this.bulk?.update();
  }
}
