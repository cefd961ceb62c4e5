// Values that any component can follow, and the few that outlive the page and are shared between its tabs.
import { useLayoutEffect, useState } from "../vendor/preact.js";
import { home } from "./http.js";

export function store(value) {
  const followers = new Set();
  return {
    get: () => value,
    set(next) {
      value = next;
      for (const follower of followers) follower(value);
    },
    follow(follower) {
      followers.add(follower);
      return () => followers.delete(follower);
    },
  };
}

export function useStore(source) {
  const [, redraw] = useState();
  useLayoutEffect(() => source.follow(() => redraw({})), [source]);
  return source.get();
}

/** A store that is kept in the browser, where the browser allows it. Followers also hear other tabs set it. */
export function kept(name, initial) {
  // Two servers under one host must not get each other's tokens.
  const key = `arena.v1.${home.pathname.slice(1)}${name}`;
  function read() {
    try {
      return JSON.parse(localStorage.getItem(key)) ?? initial;
    } catch {
      return initial; // Storage is blocked or the value is damaged: start afresh.
    }
  }
  const source = store(read());
  // What is there now, not what the event carries: of two tabs that wrote at once, both must end with the later.
  addEventListener("storage", (event) => event.key === key && source.set(read()));
  return {
    ...source,
    set(next) {
      try {
        localStorage.setItem(key, JSON.stringify(next));
      } catch {} // It then lasts as long as the page.
      source.set(next);
    },
  };
}

export const speed = kept("speed", "normal");
export const chosenMap = kept("map", "classic");
export const withBots = kept("bots", false);
export const hasPlayed = kept("played", false);

const PERSONAL = { team: "", guided: null, draft: null, edits: { past: [], undone: [] } };
const personal = Object.fromEntries(Object.entries(PERSONAL).map(([name, initial]) => [name, kept(name, initial)]));
export const { team: chosenTeam, guided: guidedMatch, draft, edits } = personal;
const owner = kept("owner", null);
const shelves = kept("shelves", {});

/** Put away what belongs to the last account, unless that is `gone`, and bring out this one's. */
export function handOver(id, gone) {
  const last = owner.get();
  if (last === id) return;
  owner.set(id);
  if (last === null) return;
  const { [id]: theirs, ...others } = shelves.get();
  const left = Object.fromEntries(Object.entries(personal).map(([name, one]) => [name, one.get()]));
  shelves.set(gone ? others : { ...others, [last]: { ...left, edits: undefined } });
  for (const [name, one] of Object.entries(personal)) one.set(theirs?.[name] ?? PERSONAL[name]);
}

const TEMPO = { slow: 1.6, normal: 1, fast: 0.45, instant: 0 };
export const SPEEDS = Object.keys(TEMPO);
/** What every pause between actions is multiplied by. */
export const tempo = () => TEMPO[speed.get()] ?? 1;

/** `epoch` rises whenever the server may know more than the page, as after a lost connection. Loads then repeat. */
export const link = store({ epoch: 0, trouble: null });
export const askAgain = () => link.set({ ...link.get(), epoch: link.get().epoch + 1 });
