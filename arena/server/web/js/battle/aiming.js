// What the player is pointing at, and which of the server's options that means.
import { useState } from "../../vendor/preact.js";
import { isByTouch } from "../presses.js";
import { toast, useKeys } from "../ui.js";
import { sameCell } from "../words.js";

const usable = (ability) => ability.aims.filter((aim) => !aim.refusal && !aim.fizzles);
const byNearness = (ability) => usable(ability).sort((a, b) => a.path.length - b.path.length);

/** "ready", "far" if it takes a walk first, "idle" if nothing is in reach, or "blocked". */
export function readiness(ability) {
  if (ability.refusal) return "blocked";
  const [nearest] = byNearness(ability);
  return !nearest ? "idle" : nearest.path.length ? "far" : "ready";
}

export const READINESS = { ready: "ready", far: "after a walk", idle: "no target in reach", blocked: "unavailable" };

export const unitAt = (view, cell) => view.units.findIndex((unit) => unit.health > 0 && sameCell(unit.at, cell));

/** `options` is null unless the player may act. `onActions` gets the actions to play, in order. */
export function useAiming(view, options, onActions) {
  const [cursor, setCursor] = useState(null);
  const [choice, setChoice] = useState(null);
  const [peeked, peek] = useState(null);
  const [pinned, pin] = useState(null);

  // A choice lasts as long as the options that it was made among.
  const picked = choice && choice.options === options ? options.abilities[choice.slot] : null;
  const ability = options?.abilities[peeked] ?? picked;

  function planAt(cell, using) {
    if (!options || !cell) return null;
    if (using) return using.aims.find((aim) => sameCell(aim.at, cell)) ?? null;
    return options.walks.find((walk) => sameCell(walk.path.at(-1), cell)) ?? null;
  }
  const only = ability?.aims.length === 1 && !ability.aims[0].refusal ? ability.aims[0] : null;
  const plan = planAt(cursor, ability) ?? only;

  function carryOut(chosen) {
    if (chosen.refusal) return toast(chosen.refusal);
    peek(null);
    pin(null);
    const steps = chosen.path.map((to) => ({ type: "move", to }));
    onActions(chosen.action ? [...steps, chosen.action] : steps);
  }
  function point(cell) {
    if (!sameCell(cell, cursor)) setCursor(cell);
  }
  function inspect(index) {
    cancel();
    pin(index);
  }
  function choose(cell) {
    const chosen = planAt(cell, picked);
    if (chosen) return carryOut(chosen);
    setChoice(null);
    setCursor(cell);
    const index = unitAt(view, cell);
    pin(index < 0 ? null : index);
    if (index < 0 && !picked && options?.move_refusal) toast(options.move_refusal);
  }
  /** A finger cannot hover, so its first tap shows what the second will do. */
  const press = (cell) => (isByTouch() && !sameCell(cell, cursor) ? point(cell) : choose(cell));
  function pick(slot, byKey) {
    const next = options?.abilities[slot];
    if (!next) return;
    peek(null);
    if (!byKey) {
      setCursor(null);
      return setChoice(next === picked ? null : { options, slot });
    }
    // The same key again goes on to the next target.
    const aims = byNearness(next);
    const current = next === picked ? aims.findIndex((aim) => sameCell(aim.at, cursor)) : -1;
    setChoice({ options, slot });
    setCursor(aims[(current + 1) % aims.length]?.at ?? null);
    document.getElementById("board").focus({ preventScroll: true });
  }
  function cancel() {
    setChoice(null);
    setCursor(null);
    peek(null);
    pin(null);
  }
  const endTurn = () => options && onActions([{ type: "end_turn" }]);

  const slotKeys = (options?.abilities ?? []).map((_, slot) => [slot + 1, () => pick(slot, true)]);
  useKeys({ ...Object.fromEntries(slotKeys), e: endTurn, Escape: cancel });

  const pointed = view && cursor ? unitAt(view, cursor) : -1;
  return {
    ...{ options, ability, picked, plan, cursor, point, choose, press, pick, peek, cancel, carryOut, endTurn, inspect },
    subject: pointed >= 0 ? pointed : pinned,
  };
}
