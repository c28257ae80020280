import { clamp } from "../math";
import type { Entity } from "../replication/entity";
import { Exact } from "../replication/layout";
import type { Replica } from "../replication/replica";
import type { Fields, StructKind } from "../schema/containers";
import { same } from "../schema/kind";
import { released } from "./controller";
import { Pauses } from "./pauses";
import { LATE_TICKS, Removals } from "./removals";
import { Returns } from "./returns";
import type { Settled } from "./silence";
import { Spawns } from "./spawns";
import type { Stepper } from "./stepper";
import type { Track } from "./track";
import type { Tracks } from "./tracks";

/** By track: the tick at which it has to start again from the server's word. */
type Errors = Map<Track, number>;

/** Runs predicted code ahead of the server, and runs it again from where the server disagrees. */
export class Predictor {
  /** The last one that has been predicted. */
  tick = 0;
  /** Only a disagreement about the player's own pawn counts. */
  corrections = 0;
  /** Whether something that was predicted waits to be confirmed, which the server may do by silence. */
  isInDoubt = false;
  /** Those that the server has just said so of. */
  readonly teleported = new Set<Entity>();
  readonly spawns: Spawns;
  readonly removals: Removals;
  readonly returns: Returns;
  readonly pauses: Pauses;
  /** Told of each track that is about to start again from the server's word. */
  onError?: (track: Track, tick: number) => void;
  #hasEndedAtRest = false;

  constructor(
    readonly replica: Replica,
    readonly tracks: Tracks,
    readonly stepper: Stepper,
    readonly stallTicks: number,
    patienceTicks: number,
    bridgeTicks: number,
  ) {
    this.spawns = new Spawns(replica.population, tracks, stepper);
    this.returns = new Returns(replica.population.entities, tracks);
    this.removals = new Removals(tracks.picture, this.returns);
    this.pauses = new Pauses(stepper.controller, this.spawns, this.removals, stallTicks, patienceTicks, bridgeTicks);
    tracks.onStart = (entity) => this.removals.cancel(entity);
    tracks.onEndedEarly = (track) => this.removals.adopt(track);
  }

  /** Whether a spawn or a despawn has been predicted, of which the server may have nothing to say. */
  get hasQuestion(): boolean {
    return !this.pauses.isOn && (this.spawns.waiting.size > 0 || this.removals.ticks.size > 0 || this.#hasEndedAtRest);
  }

  skipTo(tick: number): void {
    this.tick = tick;
    for (const track of this.tracks.all.values()) {
      // One that has ended may still be drawn.
      if (track.entity.alive || tick !== track.last + 1) track.begin(tick);
      else track.record(tick);
    }
  }

  advance(): void {
    if (this.pauses.isOn) this.skipTo(this.tick + 1);
    else this.stepper.run(++this.tick);
    this.#announce();
  }

  /** For predicted code. Its children go with it. */
  despawn(entity: Entity, tick: number): void {
    const { entities } = this.replica.population;
    const track = this.tracks.all.get(entity);
    if (!entity.alive || !(track || entities.get(entity.id) === entity)) return;
    if (track) {
      track.commit();
      track.recordEnd(tick);
    } else {
      this.removals.add(entity, tick, this.stepper.call?.track);
    }
    for (const other of entities.values()) if (other.parentId === entity.id) this.despawn(other, tick);
    for (const other of this.spawns.waiting) if (other.entity.parentId === entity.id) this.despawn(other.entity, tick);
  }

  /** Take back the spawns and despawns up to this tick that the server has not confirmed. */
  settle(tick: number): void {
    this.spawns.settle(tick);
    this.removals.settle(tick);
  }

  #announce(): void {
    const { returns } = this;
    for (const [entity, { announced, base, endedAt }] of this.tracks.all) {
      // The server has not seen it outlive its end.
      if (announced === false && base < endedAt) returns.doubt(entity, this.tick);
    }
    returns.review(this.tick);
    for (const [entity, track] of this.tracks.all) if (!returns.doubted.has(entity)) this.tracks.announce(track);
    this.removals.announce();
  }

  /** Take in what the server has said, and with `settled` what it has not. */
  correct(settled: Settled | null): void {
    const { tracks, pauses } = this;
    if (pauses.follow(this.replica.beat, this.tick)) {
      // In a pause, predicted actors stand where the server has them.
      for (const [{ id, isConcluded }, track] of tracks.all) if (id > 0 && !isConcluded) tracks.news.add(track);
    }
    // What is drawn would go back, only to come forward again in a tick or two.
    if (pauses.isOn && !this.replica.beat.paused) return;
    const errors: Errors = new Map();
    for (const track of tracks.news) {
      if (!pauses.isOn || track.entity.alive || track.endedAt <= pauses.lastRun) this.#hear(track, errors);
    }
    if (settled && pauses.isOn) this.settle(Math.min(settled.spawns, pauses.lastRun));
    else if (settled) this.#hearSilence(settled, errors);
    tracks.news.clear();
    if (errors.size) {
      for (const [track, tick] of errors) this.onError?.(track, tick);
      for (const entity of tracks.picture.smoothing.hide(() => this.#replay(errors))) this.teleported.add(entity);
      this.spawns.dropUndone();
      this.#announce();
    }
    for (const entity of this.spawns.uprooted(this.teleported)) tracks.picture.smoothing.snap(entity);
    this.teleported.clear();
    if (pauses.isOn) return;
    this.spawns.heed(this.#isAnswered);
    this.removals.heed(this.#isAnswered);
  }

  /** The same code may run a little later on the server, unless it is the pawn's, whose state is confirmed. */
  readonly #isAnswered = (maker: Track | null | undefined, tick: number): boolean => {
    const answered = this.replica.completeTick - (maker ? this.spawns.lateness.of(maker) : 0);
    const isConfirmed = !!maker?.entity.isDriven && tick <= maker.base && maker.base <= answered;
    return isConfirmed || tick <= answered - LATE_TICKS - this.stallTicks;
  };

  #hear(track: Track, errors: Errors): void {
    const { entity } = track;
    this.spawns.lateness.ease(track, this.tick, this.pauses.isOn);
    const tick = this.#tickOf(track);
    const agrees = track.agrees(tick);
    let isSound = agrees && !entity.relinked;
    entity.relinked = false;
    if (entity.isDriven) {
      if (!agrees && track.first <= tick && track.first < track.last) this.corrections++;
    } else if (entity.isPawn) {
      const controls = this.#forwarded(entity);
      isSound &&= same(controls, track.forwarded); // They may have changed although the state has not yet.
      track.forwarded = controls;
    }
    if (isSound) track.base = Math.max(track.base, tick);
    else errors.set(track, tick);
  }

  /** Another player's controls as they were last told, for the ticks after that. */
  #forwarded({ layout, history }: Entity): Fields {
    const kind = layout.controls as StructKind;
    const wire = history.newest.objects[layout.forwarded] ?? kind.toWire(kind.zero());
    return released(kind, kind.fromWire(wire, this.replica.population.around.find));
  }

  /** The tick of this client's count that the server's newest version belongs to. */
  #tickOf(track: Track): number {
    const { entity } = track;
    if (this.pauses.isOn) return this.tick;
    const { tick: madeAt, heldUntil } = entity.history.newest;
    // It may have changed since it was made, with its next update not yet due.
    const tick = heldUntil < madeAt + entity.link.interval ? madeAt : heldUntil;
    const stamp = entity.exact(Exact.INPUT);
    if (!entity.layout.controls) return this.#withinReach(tick, stamp + this.spawns.lateness.of(track));
    // An older stamp means that the server has stepped the pawn without input.
    return this.#withinReach(this.stallTicks && entity.isPawn && stamp >= tick - 2 * this.stallTicks ? stamp : tick);
  }

  #withinReach(tick: number, behind = 0): number {
    // Nothing moved in a pause, so a state from before its end is that of its last tick.
    const since = Math.max(tick, this.replica.beat.networkTick - 1) - behind;
    return clamp(since, Math.max(this.tick - this.tracks.depth, 0), this.tick);
  }

  /** The pawn's inputs always get an answer. Of any other actor, the server says only what changes. */
  #hearSilence(settled: Settled, errors: Errors): void {
    this.settle(settled.spawns);
    this.isInDoubt = this.spawns.waiting.size > 0 || this.removals.ticks.size > 0;
    this.#hasEndedAtRest = false;
    for (const [entity, track] of this.tracks.all) {
      if (entity.isDriven || entity.id < 0 || this.tracks.news.has(track) || track.base >= settled.heard) continue;
      if (entity.isConcluded) continue;
      const { interval } = entity.link;
      const { tick: madeAt, heldUntil } = entity.history.newest;
      // One that is drawn moving gets a mark when it comes to rest. Without that, its updates are only late.
      const rests = !entity.layout.smooth.length || heldUntil >= madeAt + interval;
      const late = this.spawns.lateness.of(track);
      let tick = (rests ? settled.resting : settled.moving) - interval + 1 - late;
      if (rests && !entity.alive) {
        // A despawn would come on the stream, for which there is an answer.
        this.#hasEndedAtRest = this.isInDoubt = true;
        if (this.#isAnswered(null, track.endedAt + late)) tick = Math.max(tick, track.endedAt);
      }
      if (tick > track.base && tick === this.#withinReach(tick)) {
        if (track.agrees(tick)) track.base = tick;
        else errors.set(track, tick);
      }
      this.isInDoubt ||= rests && !track.agrees(Math.min(settled.heard, this.tick));
    }
  }

  /** Everything that is predicted goes back together, since one actor may act on another. */
  #replay(errors: Errors): void {
    const since = Math.min(...errors.values());
    for (const [track, tick] of errors) {
      // A state can overtake the despawn of what somebody else took first.
      if (!this.pauses.isOn && tick <= this.replica.completeTick) this.removals.doubt(track, tick);
      track.accept(tick);
    }
    this.spawns.undo(since);
    this.removals.undo(since, this.tick);
    this.stepper.goBack(since);
    this.stepper.replaying = true;
    for (let tick = since + 1; tick <= this.tick; tick++) this.stepper.run(tick);
    this.stepper.replaying = false;
    for (const track of errors.keys()) {
      if (this.teleported.has(track.entity)) track.teleportedAt = Math.max(track.teleportedAt, track.base);
    }
  }
}
