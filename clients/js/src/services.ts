import { Bulk } from "./bulk/bulk";
import { type Choices, Prediction } from "./prediction/prediction";
import type { UnreliableChannel } from "./protocol/unreliable";
import { Catalog } from "./replication/layout";
import { Population } from "./replication/population";
import { Post } from "./replication/post";
import { Replica } from "./replication/replica";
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

  constructor(game: string, schema: Schema, session: Session, choices: Choices) {
    this.catalog = new Catalog(game, schema);
    this.post = new Post(this.catalog, session);
    this.population = new Population(this.catalog, {
      playerId: () => session.playerId,
      find: (id, isPlayer) => this.population.find(id, isPlayer),
      // The server runs the same step, and its call is the one that counts.
      call: ({ id }, call, values) => (this.prediction.stepping ? undefined : this.post.call(id, call, values)),
      smoothed: (entity, field) => this.prediction.smoothed(entity, field),
    });
    this.replica = new Replica(this.population, this.post, session.handlers);
    this.prediction = new Prediction(schema, session, this.replica, choices);
    this.bulk = schema.services.bulk && new Bulk(session, schema.services.bulk.chunk_bytes);
    session.routes.set("stream", (data) => this.replica.receiveStream(data));
    session.routes.set("events", (data) => this.replica.receiveEvent(data, this.prediction.tick));
    session.routes.set("prediction.timing", (data) => this.prediction.onTiming(data));
    (session.channel("state") as UnreliableChannel).accept = (update) => {
      const stored = this.population.readUpdate(update);
      this.prediction.onState(this.population.tick);
      return stored;
    };
  }

  /** Fail whatever waits for the server. */
  end(why: string): void {
    this.post.end(why);
    this.bulk?.outbox.failAll(why);
  }

  /** Between the session's receiving and its sending, so that nothing is acknowledged before it is applied. */
  update(): void {
    this.replica.apply(this.prediction.tick);
    this.prediction.simulate();
    this.replica.publisher.flushHeld();
    this.prediction.send();
    this.bulk?.update();
  }
}
