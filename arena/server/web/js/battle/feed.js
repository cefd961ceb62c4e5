// A live match as the screen shows it: updates wait in line, so that each action can be followed.
import { call } from "../net.js";
import { store, tempo } from "../store.js";
import { sleep } from "../ui.js";
import { sameCell, teamOf } from "../words.js";
import { durationOf } from "./effects.js";

const STEP = 140;
// Beyond this many waiting actions the show speeds up, so that it does not eat the player's clock.
const BACKLOG = 8;

export class Feed {
  /** `frame` is the update on show and `recent` the last few. */
  state = store({ frame: null, recent: [], log: [], outlook: null, paused: false, error: null });
  #waiting = [];
  #latest = null;
  #timer = null;
  #closed = false;
  // Not part of the state, since redrawing for it would hold up the answer to a click.
  #sending = false;
  #syncing = null;

  /** With `from`, a match between two AIs is shown from that seq on, and not from where it now stands. */
  constructor(match, from, paused) {
    this.match = match;
    this.from = from;
    this.#set({ paused });
  }

  #set(changes) {
    this.state.set({ ...this.state.get(), ...changes });
  }

  close() {
    this.#closed = true;
    clearTimeout(this.#timer);
  }

  /** Catch up, at the start and after each reconnect. */
  async sync() {
    const meanwhile = [];
    this.#syncing = meanwhile;
    try {
      const now = await call("match:watch", { match: this.match });
      const from = this.#latest ? this.#latest.seq + 1 : this.from;
      // Its watcher may have paused, and is in no hurry to be brought up to date.
      if (now.kind === "exhibition" && from <= now.seq) await this.#fetchFrom(from, now.seq);
      else this.#take(now);
      this.#set({ error: null });
      this.#look();
    } catch (error) {
      if (error.code !== "offline") this.#set({ error: Object.assign(error, { retry: () => this.sync() }) });
    }
    if (this.#syncing === meanwhile) this.#syncing = null;
    for (const update of meanwhile) this.#take(update);
  }

  async #fetchFrom(seq, last) {
    const { updates } = await call("match:updates", { match: this.match, seq });
    for (const update of updates) this.#take(update);
    if (!this.#closed && updates.at(-1).seq < last) await this.#fetchFrom(updates.at(-1).seq + 1, last);
  }

  receive(update) {
    if (update.match !== this.match) return;
    if (this.#syncing && update.team === null) this.#syncing.push(update);
    else this.#take(update);
  }

  #take(update) {
    if (this.#closed) return;
    const last = this.#latest;
    const endsAt = update.deadline && performance.now() + 1000 * (update.deadline - update.now);
    if (last && update.seq <= last.seq) {
      if (update.seq === last.seq) {
        last.endsAt = endsAt; // An outage gives the clock its time back.
        this.#set({});
      }
      return;
    }
    const frame = { ...update, endsAt };
    this.#latest = frame;
    const missedSome = last ? frame.seq > last.seq + 1 || frame.ok : frame.seq > 0;
    if (missedSome) this.#recall(frame.seq);
    this.#waiting = missedSome ? [frame] : [...this.#waiting, frame];
    // What follows the player's own choice shows at once.
    if (!this.#timer || missedSome || this.state.get().frame?.legal.length) this.#next();
  }

  pause(paused) {
    this.#set({ paused });
    if (!paused) this.#next();
  }

  step() {
    this.#next(true);
  }

  #next(forced = false) {
    clearTimeout(this.#timer);
    this.#timer = null;
    const { recent, log, paused, frame: shown } = this.state.get();
    if (!this.#waiting.length || (paused && shown && !forced)) return;
    const frame = this.#waiting.shift();
    const told = log.at(-1)?.seq >= frame.seq ? [] : frame.events.map((event) => ({ ...event, seq: frame.seq }));
    this.#set({ frame, recent: [...recent.slice(-2), frame], log: [...log, ...told] });
    if (!this.#sending && (frame.legal.length || frame.view.turn !== shown?.view.turn)) this.#look();
    const hurry = frame.team !== null && this.#waiting.length > BACKLOG ? 0.6 : 1;
    const hold = document.hidden ? 0 : durationOf(frame.events) * tempo() * hurry;
    if (hold) this.#timer = setTimeout(() => this.#next(), hold);
    else this.#next();
  }

  async #look() {
    const outlook = await call("match:outlook", { match: this.match }).catch(() => null);
    if (!outlook) return;
    // The server may be turns ahead of the screen, so the order is kept by turn.
    const coming = Object.fromEntries(outlook.order.map((unit, place) => [outlook.turn + place, unit]));
    const before = this.state.get().outlook;
    if (before?.seq !== outlook.seq) this.#set({ outlook: { ...outlook, turns: { ...before?.turns, ...coming } } });
  }

  async #recall(seq) {
    const past = await call("match:log", { match: this.match, seq }).catch(() => null);
    if (!past) return;
    const since = this.state.get().log.filter((event) => event.seq > past.seq);
    this.#set({ log: [...past.events.map((event) => ({ ...event, seq: past.seq })), ...since] });
  }

  /** The unit to act, then those to come, as far as is known. */
  get order() {
    const { frame, outlook } = this.state.get();
    const known = { ...outlook?.turns };
    for (const { view } of [...this.#waiting, frame]) known[view.turn] = view.active;
    const order = [];
    while (order.length < 10 && known[frame.view.turn + order.length] !== undefined) {
      order.push(known[frame.view.turn + order.length]);
    }
    return order.filter((unit, place) => !place || frame.view.units[unit].health > 0);
  }

  get myNextUnit() {
    const { view, team } = this.state.get().frame;
    const mine = (unit) => teamOf(unit) === team;
    return (
      this.order.find(mine) ??
      [...view.units.keys()].filter(mine).sort((a, b) => view.units[b].health - view.units[a].health)[0]
    );
  }

  /** Play actions one after another, stopping if a step meets something unseen or the turn ends.
   * They follow the `seq` of the frame that they were chosen in, so trying again can play none of them twice. */
  async play(actions, { seq, view: start }) {
    this.#sending = true;
    try {
      for (const action of actions) {
        ({ seq } = await call("match:act", { match: this.match, seq, action }));
        if (action === actions.at(-1)) break;
        await sleep(STEP * tempo());
        const { view } = this.#latest;
        if (view.turn !== start.turn || !sameCell(view.units[view.active].at, action.to)) break;
      }
    } finally {
      this.#sending = false;
      this.#look();
    }
  }
}
