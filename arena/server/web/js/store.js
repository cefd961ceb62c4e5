// Values that any component can follow, and the few that outlive the page.
import { useLayoutEffect, useState } from "../vendor/preact.js";
import { home } from "./http.js";

export function store(value) {
  const followers = new Set();
  return {
    get: () => value,
    set(next) {
      value = next;
      followers.forEach((follower) => follower(value));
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

/** A store that is kept in the browser, where the browser allows it. */
export function kept(name, initial) {
  // Two servers under one host must not get each other's tokens.
  const key = `arena.v1.${home.pathname.slice(1)}${name}`;
  let value = initial;
  try {
    value = JSON.parse(localStorage.getItem(key)) ?? initial;
  } catch {} // Storage is blocked or the value is damaged: start afresh.
  const source = store(value);
  source.follow((next) => {
    try {
      localStorage.setItem(key, JSON.stringify(next));
    } catch {} // It then lasts as long as the page.
  });
  return source;
}

export const speed = kept("speed", "normal");
export const chosenTeam = kept("team", "");
export const chosenMap = kept("map", "classic");
export const guidedMatch = kept("guided", null);
export const hasPlayed = kept("played", false);

const TEMPO = { slow: 1.6, normal: 1, fast: 0.45, instant: 0 };
export const SPEEDS = Object.keys(TEMPO);
/** What every pause between actions is multiplied by. */
export const tempo = () => TEMPO[speed.get()] ?? 1;
