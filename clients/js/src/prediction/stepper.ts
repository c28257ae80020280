import type { Entity } from "../replication/entity";
import type { Replica } from "../replication/replica";
import type { Fields, StructKind } from "../schema/containers";
import { Phase, PredictedCall } from "./call";
import type { Controller } from "./controller";
import type { Track } from "./track";
import type { Tracks } from "./tracks";

/** Runs ticks of predicted code in the server's order: pawns by player, then steps by class, oldest first. */
export class Stepper {
  /** The page's function that is running. */
  call: PredictedCall | null = null;
  replaying = false;
  /** The number of the class whose turn it is. */
  #turn = -1;
  /** Those whose predicted fields the running function has had in its hands. */
  readonly #touched = new Set<Track>();

  /** With `stepsWithInput`, a pawn's `step` follows its `simulate` at once. */
  constructor(
    readonly replica: Replica,
    readonly tracks: Tracks,
    readonly controller: Controller,
    readonly tickS: number,
    readonly stepsWithInput: boolean,
  ) {}

  touch(entity: Entity): void {
    const track = this.tracks.all.get(entity);
    if (track) this.#touched.add(track);
  }

  /** As on the server, it steps in this tick unless its class has had its turn or is having it. */
  giveBirth(track: Track, tick: number): void {
    track.commit();
    track.begin(tick - 1);
    track.firstStep = tick + Number(track.entity.layout.number <= this.#turn);
    Object.assign(track, { born: tick, isNewborn: true, teleportedAt: -1 });
  }

  goBack(since: number): void {
    for (const track of this.tracks.all.values()) {
      if (track.start === Infinity) continue;
      track.start = Math.max(since, track.first);
      // The call that spawned it will not do so again.
      if (track.born > since) track.base = Math.max(track.base, track.born);
      if (track.teleportedAt > Math.max(track.start, track.base)) track.teleportedAt = -1;
      // One that arrived later has no earlier state, and stands where it was first seen.
      track.load(track.born ? since : track.start);
    }
  }

  run(tick: number): void {
    const { tracks } = this;
    const takesPart = (track: Track) => track.start < tick && track.firstStep <= tick && track.entity.alive;
    this.#turn = -1;
    for (const track of tracks.order.pawns) {
      if (takesPart(track)) this.#simulate(track, tick);
      if (takesPart(track) && this.stepsWithInput && track.code.step) this.#step(track, tick);
    }
    for (const layout of this.replica.population.catalog.layouts) {
      this.#turn = layout.number;
      for (const track of tracks.order.stepping.get(layout) ?? []) {
        if (takesPart(track) && !(this.stepsWithInput && track.entity.isPawn)) this.#step(track, tick);
      }
    }
    for (const track of tracks.all.values()) {
      if (track.start > tick) continue;
      if (tick <= track.base) {
        track.load(tick); // It ran only for what it does to others.
      } else {
        track.recordBirth(tick);
        track.record(tick);
      }
    }
  }

  #simulate(track: Track, tick: number): void {
    const { entity, code, forwarded } = track;
    const kind = entity.layout.controls as StructKind;
    // Another player's pawn may run before its news is heard.
    const controls = entity.isMine ? this.controller.at(tick, kind) : (forwarded ?? kind.zero());
    this.#enter(track, tick, Phase.SIMULATE, () =>
      code.simulate?.(entity.actor, controls as Fields, this.tickS, this.replaying),
    );
  }

  #step(track: Track, tick: number): void {
    track.recordBirth(tick);
    this.#enter(track, tick, Phase.STEP, () => track.code.step?.(track.entity.actor, this.tickS, this.replaying));
  }

  /** If the function fails, what it wrote is undone. So is a value that does not fit. */
  #enter(track: Track, tick: number, phase: number, run: () => void): void {
    this.call = new PredictedCall(track, tick, this.replica.worldTickAt(tick), phase);
    this.#touched.add(track);
    try {
      run();
      this.call = null;
      for (const touched of this.#touched) touched.commit();
    } catch (error) {
      this.call = null;
      for (const touched of this.#touched) touched.undo();
      if (!this.replaying) this.replica.handlers.report(error);
    }
    this.#touched.clear();
  }
}
