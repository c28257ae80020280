/**
 * The client shows two moments at once. It runs the actors that it predicts *ahead* of the server, so that each input
 * arrives just before its tick, and draws all others *behind*, so that their next update is there in time. The parts
 * have the names and the rules of `tickwire.prediction` in Python.
 *
 * - A `Track` has the predicted fields of one actor for each recent tick. Up to its *base* they are the server's word.
 * - When the server's word differs, every track goes back and the `Stepper` runs them together, in the server's order.
 * - The server sends only what changes. So once a tick is *settled*, silence is an answer too.
 * - The `Picture` begins and ends each actor's life, and runs the `drawn` handlers, on that actor's timeline.
 */

import type { Entity } from "../replication/entity";
import type { Link } from "../replication/history";
import type { Hooks } from "../replication/hooks";
import { Exact, type FieldPart } from "../replication/layout";
import type { Replica } from "../replication/replica";
import type { Fields } from "../schema/containers";
import type { Schema } from "../schema/description";
import type { RealKind } from "../schema/numbers";
import type { Session } from "../session/session";
import { Float, pack, unpack } from "../wire/msgpack";
import type { Choices } from "./choices";
import { Controller, type View } from "./controller";
import { Forecaster } from "./forecaster";
import { StepLags } from "./lags";
import { Leftovers } from "./leftovers";
import { Picture } from "./picture";
import { Predictor } from "./predictor";
import { isTarget } from "./recall";
import { Silence } from "./silence";
import { FADE_S, Smoothing } from "./smoothing";
import { Stage } from "./stage";
import { Stalls } from "./stalls";
import { Stepper } from "./stepper";
import { Delay, FAR_OFF_S, Lead, Timeline } from "./timelines";
import { Tracks } from "./tracks";

/** A client further behind than this skips ticks, where it would otherwise run them. */
const CATCH_UP_S = 0.4;
const LOST_S = 0.5;
const MAX_LEAD_S = 2;
const MAX_REPLAY_S = 2;
const PRESS_PATIENCE_S = 1;
/** With independent ticking: how far a pawn may fall behind before the server steps it without input. */
const MAX_STALL_S = 0.5;
/** After a pause, the server repeats the last input that waited for so long, while the first new one is late. */
const BRIDGE_S = 0.25;
/** A page may call `predict` just after it has joined. */
const CODE_PATIENCE_S = 1;
const REPEATS = { fixed: 3, independent: 8 };

/** Keeps the time, sends inputs, and drives the predictor and the picture. */
export class Prediction {
  readonly tickS: number;
  readonly ahead: Timeline;
  readonly behind: Timeline;
  readonly picture: Picture;
  readonly predictor: Predictor;
  readonly stage: Stage;
  readonly #ticking: keyof typeof REPEATS;
  readonly #controller: Controller;
  readonly #tracks: Tracks;
  readonly #silence: Silence;
  readonly #leftovers: Leftovers;
  readonly #lead: Lead;
  readonly #delay: Delay;
  /** By tick: the lead when its input was made. */
  readonly #leads = new Map<number, number>();
  /** The choices that the tracks were made under. */
  #chosen = "";
  #toldCorrections = 0;
  #askedTick = 0;
  #stallsToldIn = 0;
  #updatedAt: number;

  constructor(
    schema: Schema,
    readonly session: Session,
    readonly replica: Replica,
    readonly choices: Choices,
  ) {
    const { population } = replica;
    const tickS = 1 / schema.tick_rate;
    const depth = Math.ceil(MAX_REPLAY_S / tickS);
    this.tickS = tickS;
    const { ticking, max_stall_s = MAX_STALL_S, repeat_s = BRIDGE_S } = schema.services.prediction;
    this.#ticking = ticking;
    const stallTicks = ticking === "independent" ? Math.max(Math.ceil(max_stall_s / tickS), 1) : 0;
    this.#controller = new Controller(population.catalog.inputs, depth + 1, population.around.find);
    this.picture = new Picture(new Smoothing(choices, tickS), session.handlers);
    this.#tracks = new Tracks(choices, this.picture, depth);
    const stepper = new Stepper(replica, this.#tracks, this.#controller, tickS, stallTicks > 0);
    const [patienceTicks, bridgeTicks] = [Math.ceil(PRESS_PATIENCE_S / tickS), Math.floor(repeat_s / tickS)];
    this.predictor = new Predictor(replica, this.#tracks, stepper, stallTicks, patienceTicks, bridgeTicks);
    this.stage = new Stage(this.predictor, new Forecaster(stepper), new StepLags(tickS), new Stalls(FADE_S / tickS));
    this.#silence = new Silence(tickS, stallTicks);
    this.#leftovers = new Leftovers(this.picture, tickS);
    this.ahead = new Timeline(tickS, FAR_OFF_S);
    this.behind = new Timeline(tickS, LOST_S);
    this.#lead = new Lead(tickS);
    this.#delay = new Delay(tickS);
    this.#updatedAt = session.now;
    population.losses.restart();
    population.hooks = this.#hooks();
  }

  #hooks(): Hooks {
    const { picture, predictor } = this;
    return {
      claim: predictor.spawns.claim.bind(predictor.spawns),
      updated: this.#onUpdate.bind(this),
      arrive: picture.arrive.bind(picture),
      expectEnd: picture.expectEnd.bind(picture),
      depart: (entity, tick, isNews, ended) => {
        if (isNews) this.#tracks.conclude(entity);
        this.#tracks.forget(entity);
        predictor.removals.forget(entity);
        picture.depart(entity, tick, isNews, ended);
      },
      isShownAhead: (entity) => picture.shownAhead.has(entity),
      whenDrawn: picture.whenDrawn.bind(picture),
    };
  }

  get #clockTick(): number {
    return (this.session.clock?.timeS(this.session.now) ?? 0) / this.tickS;
  }

  /** The fractional tick at which others are drawn. */
  get viewTick(): number {
    return this.choices.interpolating ? this.behind.tick : this.#silence.newest;
  }

  get #view(): View {
    const hasTargets = [...this.#tracks.all.values()].some((track) => isTarget(track, this.session.playerId));
    return hasTargets ? [this.viewTick, this.predictor.tick - 1 + this.picture.smoothing.share] : [this.viewTick];
  }

  get drawn(): Set<Entity> {
    return this.#leftovers.without(this.picture.drawn);
  }

  get #pawn(): Entity | undefined {
    return [...this.replica.publisher.mine].find((entity) => entity.isDriven);
  }

  get controls(): Fields | null {
    return this.#controller.held;
  }

  setControls(controls: Fields | null): void {
    this.#controller.set(controls, this.#pawn?.layout.controls ?? null, this.#view, this.session.limits.nesting);
  }

  #countLosses(): void {
    const { dialer, now } = this.session;
    if (dialer.connection) this.replica.population.losses.count(dialer.connection.skipped, now);
  }

  onState(tick: number): void {
    if (tick <= this.#silence.newest) return;
    this.#countLosses();
    this.replica.population.losses.arrived(tick);
    this.#silence.arrived(this.session.now, tick);
    // What piled up while this client stood still says nothing about the link.
    if (this.session.now - this.#updatedAt < CATCH_UP_S) this.#delay.arrived(this.#clockTick, tick);
  }

  onTiming(data: Uint8Array): void {
    const [tick, arrived] = unpack(data) as number[];
    const lead = this.#leads.get(tick);
    if (lead !== undefined) this.#lead.report(arrived - tick + lead);
  }

  /** Nothing of the old map is drawn, predicted or pressed in the new one. */
  onMap(): void {
    // A change that is made between two ticks is dated with the later one.
    if (this.replica.population.entities.size) this.picture.cutTick = this.#clockTick + 1;
    this.#leftovers.onMap(this.replica.population.entities.values(), this.#clockTick);
    this.predictor.returns.restore();
    this.predictor.spawns.endAll(this.predictor.tick);
    this.predictor.removals.settle(Infinity);
    this.#controller.cut();
  }

  #onUpdate(entity: Entity, former: Link): void {
    const { link } = entity;
    if (link.interval !== former.interval) this.picture.leaveTimeline(entity, link.interval - former.interval);
    if (entity.held && (link.ownerId !== former.ownerId || link.possessed !== former.possessed))
      this.#tracks.rearrange();
    if (entity.held || entity.layout.exact >= 0) this.#tracks.consider(entity, this.predictor.tick);
    if (entity.isDriven) {
      this.#controller.confirmedTick = Math.max(this.#controller.confirmedTick, entity.exact(Exact.INPUT));
    }
    if (link.teleports === former.teleports) return;
    if (entity.held) this.predictor.teleported.add(entity);
    else this.picture.smoothing.snap(entity);
  }

  simulate(): void {
    const { predictor, picture, session } = this;
    const { smoothing } = picture;
    this.#countLosses();
    // The timelines move slowly, so they must not begin from a guess at the round trip.
    if (!predictor.tick && !session.dialer.connection?.recovery.isMeasured) return;
    predictor.returns.restore();
    this.#keepTime();
    const due = Math.floor(this.ahead.tick);
    if (!predictor.tick || (due - 1 - predictor.tick) * this.tickS > CATCH_UP_S) {
      predictor.skipTo(Math.max(due - 1, predictor.tick));
    }
    this.#followChoices();
    const link = predictor.tick < due && session.connected && session.dialer.connection;
    const used = this.#pawn ? this.#controller.confirmedTick : Infinity;
    predictor.correct(link ? this.#silence.settled(session.now, this.behind.tick, link, this.replica, used) : null);
    const apart = this.ahead.tick - this.behind.tick;
    smoothing.enterTimelines(predictor.tick, apart, (entity) =>
      this.stage.forecaster.run(entity, predictor.tick, apart),
    );
    this.#tracks.stopped.clear();
    smoothing.fade(session.now - this.#updatedAt);
    this.#updatedAt = session.now;
    smoothing.viewTick = this.behind.tick;
    smoothing.share = this.ahead.tick - due;
    this.stage.stalls.note(this.#silence.newest, this.viewTick);
    while (predictor.tick < due) this.#advance(predictor.tick + 1);
    for (const tick of [...this.#leads.keys()].slice(0, -this.#tracks.depth)) this.#leads.delete(tick);
    predictor.returns.hide();
    this.replica.publisher.flushHeld();
    this.#leftovers.release(this.choices.interpolating ? this.viewTick : Infinity, this.#silence.newest);
    picture.advance(predictor.pauses.isOn);
  }

  #advance(tick: number): void {
    const { pauses } = this.predictor;
    const { paused } = this.replica.beat;
    const pawn = pauses.isOn ? undefined : this.#pawn;
    // In the few ticks from the end of a pause to this client's, a press waits.
    if (paused || !pauses.isOn) this.#controller.sample(tick, pawn?.layout.controls ?? null, this.#view);
    if (paused && (tick - pauses.heardAt) * this.tickS < PRESS_PATIENCE_S) this.#controller.repeat();
    // The state that a tick leaves is drawn a tick later.
    this.stage.lags.note(tick, this.ahead.tick - 1 - this.viewTick);
    this.#leads.set(tick, this.ahead.offset);
    this.predictor.advance();
    // While inputs go out, updates come back, and those settle what is in doubt.
    if (pawn && (this.predictor.isInDoubt || this.#tracks.all.get(pawn)?.hasChanged))
      this.#controller.activeTick = tick;
  }

  #keepTime(): void {
    const link = this.session.connected ? this.session.dialer.connection?.recovery : null;
    const lead =
      link && this.#ticking === "fixed" ? this.#lead.target(link.leastRttS, link.jitterS) : this.ahead.offset;
    this.ahead.advance(this.#clockTick, Math.min(lead, MAX_LEAD_S / this.tickS));
    const delay = link ? this.#delay.target(this.#clockTick, link.leastRttS, link.jitterS) : -this.behind.offset;
    this.behind.advance(this.#clockTick, -delay);
  }

  #followChoices(): void {
    const { predicting, codebook } = this.choices;
    const { tick } = this.predictor;
    const chosen = `${predicting} ${codebook.revision}`;
    if (chosen !== this.#chosen) {
      this.#chosen = chosen;
      if (!predicting) this.predictor.settle(tick);
      for (const entity of this.replica.population.entities.values()) this.#tracks.consider(entity, tick);
      this.#tracks.rearrange();
    }
    for (const [{ layout }, since] of this.#tracks.missing) {
      if ((tick - since) * this.tickS > CODE_PATIENCE_S) codebook.warnOfMissing(layout);
    }
  }

  send(): void {
    const { post } = this.replica;
    const { corrections } = this.predictor;
    if (!this.session.connected) return;
    const inputs = this.session.channel("prediction.inputs");
    const patience = Math.ceil(PRESS_PATIENCE_S / this.tickS);
    const data = this.#controller.encode(REPEATS[this.#ticking], patience, this.#ticking === "fixed");
    const hasOwnStep = [...this.#tracks.all].some(([{ isMine }, { code }]) => isMine && code.step);
    const stalls = this.#stallsToTell(!!data || post.sent, hasOwnStep);
    if (stalls) inputs.send(pack(stalls));
    if (data) inputs.send(data);
    if (this.#askedTick !== this.predictor.tick && this.predictor.hasQuestion) {
      this.#askedTick = this.predictor.tick;
      inputs.send(pack([false, this.#askedTick]));
    }
    const lag = this.stage.lags.poll(hasOwnStep);
    if (lag) inputs.send(pack([true, ...lag]));
    // So that the server can rewind to what the player saw when they made a call.
    if (post.sent) inputs.send(pack(this.#view.map((tick) => new Float(tick))));
    post.sent = false;
    if (corrections > this.#toldCorrections) inputs.send(pack([null, corrections]));
    this.#toldCorrections = corrections;
  }

  /** A world at rest is one long stall, which is worth no datagram of its own. */
  #stallsToTell(hasActed: boolean, hasOwnStep: boolean): unknown[] | undefined {
    const { stalls } = this.stage;
    const since = this.viewTick - this.choices.maxRewindS / this.tickS;
    const isStepping = hasOwnStep && this.#stallsToldIn !== this.predictor.tick && stalls.beganSince(since);
    if (!hasActed && !isStepping) return undefined;
    this.#stallsToldIn = this.predictor.tick;
    return stalls.message(since);
  }

  /** Undefined if the live value is all there is. */
  smoothed(entity: Entity, field: FieldPart): unknown {
    const value = this.#leftovers.value(entity, field) ?? this.picture.value(entity, field);
    return value && (field.kind as RealKind).join(value);
  }
}
