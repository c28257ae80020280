import type { Step } from "../api";
import type { Entity } from "../replication/entity";
import type { Version } from "../replication/history";
import { By, Exact, type FieldPart } from "../replication/layout";
import type { Replica } from "../replication/replica";
import type { Fields, StructKind } from "../schema/containers";
import type { Schema } from "../schema/description";
import type { RealKind } from "../schema/numbers";
import type { Session } from "../session/session";
import { Float, pack, unpack } from "../wire/msgpack";
import { interpolate } from "./blending";
import { Controller } from "./controller";
import { Delay, FAR_OFF_S, Lead, Timeline } from "./timelines";
import { Track } from "./track";

/** A client further behind than this skips ticks, where it would otherwise run them. */
const CATCH_UP_S = 0.4;
const LOST_S = 0.5;
const MAX_LEAD_S = 2;
const MAX_REPLAY_S = 2;
const EXTRAPOLATION_S = 0.1;
const PRESS_PATIENCE_S = 1;
/** With independent ticking: an older stamp means that the server has stepped the pawn without input. */
const STALE_STAMP_S = 1;
const REPEATS = { fixed: 3, independent: 8 };

export interface Choices {
  predicting: boolean;
  interpolating: boolean;
  /** By class. */
  readonly steps: Map<string, Step<unknown, Fields>>;
}

/** Keeps the time, sends inputs, runs the page's step function ahead of the server, and smooths what is drawn. */
export class Prediction {
  readonly tickS: number;
  readonly ahead: Timeline;
  readonly behind: Timeline;
  /** The last tick that has an input. */
  tick = 0;
  corrections = 0;
  /** Whether the page's step function is running. */
  stepping = false;
  readonly #ticking: keyof typeof REPEATS;
  readonly #depth: number;
  readonly #controller: Controller;
  readonly #lead: Lead;
  readonly #delay: Delay;
  /** By tick: the lead when its input was made. */
  readonly #leads = new Map<number, number>();
  #track: Track | null = null;
  #compared: Version | null = null;
  #teleports = 0;
  #toldCorrections = 0;
  #newestTick = -1;
  #updatedAt: number;

  constructor(
    schema: Schema,
    readonly session: Session,
    readonly replica: Replica,
    readonly choices: Choices,
  ) {
    const { population } = replica;
    this.tickS = 1 / schema.tick_rate;
    this.#ticking = schema.services.prediction.ticking;
    this.#depth = Math.ceil(MAX_REPLAY_S / this.tickS);
    this.#controller = new Controller(population.catalog.inputs, this.#depth + 1, population.find.bind(population));
    this.ahead = new Timeline(this.tickS, FAR_OFF_S);
    this.behind = new Timeline(this.tickS, LOST_S);
    this.#lead = new Lead(this.tickS);
    this.#delay = new Delay(this.tickS);
    this.#updatedAt = session.now;
  }

  get #clockTick(): number {
    return (this.session.clock?.timeS(this.session.now) ?? 0) / this.tickS;
  }

  get #viewTick(): number {
    return this.choices.interpolating ? this.behind.tick : this.#newestTick;
  }

  get #pawn(): Entity | undefined {
    return [...this.replica.publisher.mine].find((entity) => entity.isPawn && entity.layout.controls);
  }

  get controls(): Fields | null {
    return this.#controller.held;
  }

  setControls(controls: Fields | null): void {
    this.#controller.set(controls, this.#pawn?.layout.controls ?? null, this.#viewTick, this.session.limits.nesting);
  }

  onState(tick: number): void {
    if (tick <= this.#newestTick) return;
    this.#newestTick = tick;
    // What piled up while this client stood still says nothing about the link.
    if (this.session.now - this.#updatedAt < CATCH_UP_S) this.#delay.arrived(this.#clockTick, tick);
  }

  onTiming(data: Uint8Array): void {
    const [tick, arrived] = unpack(data) as number[];
    const lead = this.#leads.get(tick);
    if (lead !== undefined) this.#lead.report(arrived - tick + lead);
  }

  simulate(): void {
    this.#keepTime();
    const due = Math.floor(this.ahead.tick);
    if (!this.tick || (due - 1 - this.tick) * this.tickS > CATCH_UP_S) {
      this.tick = Math.max(due - 1, this.tick);
      this.#track?.restart(this.tick);
    }
    const pawn = this.replica.beat.paused ? undefined : this.#pawn;
    this.#follow(pawn);
    this.#track?.fade(this.session.now - this.#updatedAt);
    this.#updatedAt = this.session.now;
    this.stepping = true;
    if (pawn && (pawn.shown !== this.#compared || pawn.relinked)) this.#compare(pawn);
    while (this.tick < due) {
      this.#controller.sample(++this.tick, pawn?.layout.controls ?? null, this.#viewTick);
      this.#leads.set(this.tick, this.ahead.offset);
      if (this.#track?.advance(this.tick, false, this.session.handlers.report)) this.#controller.activeTick = this.tick;
    }
    this.stepping = false;
    for (const tick of [...this.#leads.keys()].slice(0, -this.#depth)) this.#leads.delete(tick);
  }

  #keepTime(): void {
    const link = this.session.connected ? this.session.dialer.connection?.recovery : null;
    const lead =
      link && this.#ticking === "fixed" ? this.#lead.target(link.leastRttS, link.jitterS) : this.ahead.offset;
    this.ahead.advance(this.#clockTick, Math.min(lead, MAX_LEAD_S / this.tickS));
    const delay = link ? this.#delay.target(this.#clockTick, link.leastRttS, link.jitterS) : -this.behind.offset;
    this.behind.advance(this.#clockTick, -delay);
  }

  /** Start, keep or stop predicting. That takes the exact part, which the server sends only to the controller. */
  #follow(pawn: Entity | undefined): void {
    const step = pawn?.layout.lineage.map((name) => this.choices.steps.get(name)).find(Boolean);
    const by = pawn?.shown?.words[pawn.layout.exact + Exact.PREDICTORS];
    const wanted = this.choices.predicting && step && pawn && (by === By.OWNER || by === By.EVERYONE);
    if (this.#track && !(wanted && this.#track.entity === pawn)) {
      this.#track.release();
      this.#track = null;
    }
    if (this.#track || !wanted) return;
    const kind = pawn.layout.controls as StructKind;
    this.#track = new Track(pawn, this.#depth, (tick, replaying) =>
      step(pawn.actor, this.#controller.at(tick, kind), this.tickS, replaying),
    );
    this.#compared = null;
  }

  #compare(pawn: Entity): void {
    const { words, heldUntil } = pawn.shown as Version;
    const stamp = Number(words[pawn.layout.exact + Exact.INPUT]);
    const teleported = pawn.link.teleports !== this.#teleports;
    const isFirst = this.#compared === null;
    this.#compared = pawn.shown;
    this.#teleports = pawn.link.teleports;
    this.#controller.confirmedTick = Math.max(this.#controller.confirmedTick, stamp);
    const byStamp = this.#ticking === "independent" && stamp >= heldUntil - STALE_STAMP_S / this.tickS;
    // Nothing moved in a pause, so no replay may reach back into one.
    const earliest = Math.max(this.tick - this.#depth, this.replica.beat.networkTick);
    const since = Math.min(Math.max(byStamp ? stamp : heldUntil, earliest), this.tick);
    const agreed = this.#track?.agrees(since);
    if (agreed === false) this.corrections++;
    const { relinked } = pawn;
    pawn.relinked = false;
    if (!agreed || relinked)
      this.#track?.replay(since, this.tick, this.#share, teleported || isFirst, this.session.handlers.report);
  }

  /** How far the present is from the last predicted tick to the next. */
  get #share(): number {
    return this.ahead.tick - this.tick;
  }

  send(): void {
    const { post } = this.replica;
    if (!this.session.connected) return;
    const inputs = this.session.channel("prediction.inputs");
    const patience = Math.ceil(PRESS_PATIENCE_S / this.tickS);
    const data = this.#controller.encode(REPEATS[this.#ticking], patience, this.#ticking === "fixed");
    if (data) inputs.send(data);
    // So that the server can rewind to what the player saw when they made a call.
    if (post.sent) inputs.send(pack([new Float(this.#viewTick)]));
    post.sent = false;
    if (this.corrections > this.#toldCorrections) inputs.send(pack([null, this.corrections]));
    this.#toldCorrections = this.corrections;
  }

  smoothed(entity: Entity, field: FieldPart): unknown {
    const kind = field.kind as RealKind;
    if (!entity.alive) return undefined;
    if (field.predicted && this.#track?.entity === entity) {
      return kind.join(this.#track.drawn(field, this.tick, this.#share));
    }
    if (!this.choices.interpolating) return undefined;
    return kind.join(interpolate(entity.history, field, this.behind.tick, EXTRAPOLATION_S / this.tickS));
  }
}
