// The guide of the first battle. It names a next step for as long as the battle lasts.
import { html, useLayoutEffect, useRef } from "../../vendor/preact.js";
import { isByTouch } from "../presses.js";
import { guidedMatch } from "../store.js";
import { Icon } from "../ui.js";
import { abilityAt, teamOf, unitName } from "../words.js";
import { readiness } from "./aiming.js";
import { burns, burnsSoon } from "./pressure.js";

const canStrike = (ability, team) =>
  ability.aims.some((aim) => aim.forecasts?.some(({ unit, damage }) => teamOf(unit) !== team && damage[1] > 0));

function advice({ scene: { view, home, catalogue }, aiming: { options, picked }, log }) {
  const did = (type) => log.filter((event) => event.type === type && teamOf(event.unit) === home).length;
  const name = unitName(view, view.active);
  if (teamOf(view.active) !== home)
    return ["Their turn", "Units act one at a time. The row above the board shows who comes next."];
  if (!options) return null;
  const { pressure } = view;
  const { frenzy, blaze } = catalogue.ruleset.rules;
  const isHot = (cell) => burns(pressure, cell) || burnsSoon(pressure, cell);
  if (isHot(view.units[view.active].at) && !picked && options.walks.some(({ path }) => !isHot(path.at(-1))))
    return ["Mind the fire", `${blaze} Walk ${name} towards the middle.`];
  const slot = options.abilities.findIndex((ability) => canStrike(ability, home));
  if (picked && canStrike(picked, home)) {
    return [
      "Choose a target",
      isByTouch()
        ? "Tap a unit in brackets to see the chance and the damage, and tap it again to strike."
        : "Point at a unit in brackets to see the chance and the damage, then pick it. If it is too far, you walk there first.",
    ];
  }
  if (slot >= 0) {
    const { name: ability } = abilityAt(catalogue, options.abilities[slot]);
    const aim = `Gang up on one enemy at a time, and fell all three by turn ${view.turn_limit}, or it is a draw.`;
    const lead = did("cast") < 3 ? "An enemy is within reach." : did("cast") < 6 || !frenzy ? aim : frenzy;
    return ["Attack", `${lead} Pick ${ability}, the ability ringed in green.`, slot];
  }
  const foes = view.units.filter((unit, index) => teamOf(index) !== home && unit.health && unit.at);
  const gap = ([x, y]) => Math.min(...foes.map(({ at }) => Math.max(Math.abs(at[0] - x), Math.abs(at[1] - y))));
  if (options.walks.some(({ path }) => gap(path.at(-1)) < gap(view.units[view.active].at) && !isHot(path.at(-1)))) {
    const how = isByTouch()
      ? "Tap a lit cell towards the red team, and tap it again to walk"
      : "Pick a lit cell towards the red team";
    return ["Close in", `${name}, in the golden ring, is yours to move. ${how}. Each step costs energy.`];
  }
  const left = options.abilities.some((ability) => readiness(ability) === "ready");
  const lead = left ? "No enemy is in reach" : "There is nothing more to do";
  return [
    "End the turn",
    `${lead}. Press End turn; energy refills by itself. The clock above the board ends a turn too.`,
    "end",
  ];
}

const WELCOME = "You lead the three round blue units, and win by defeating the three pointed red ones.";

export function Coach(props) {
  const { log, scene } = props;
  const begun = log.some(
    ({ type, unit }) => ["move", "cast", "end_turn"].includes(type) && teamOf(unit) === scene.home,
  );
  // While an action is on its way there is nothing new to say.
  const last = useRef(["", ""]);
  last.current = advice(props) ?? last.current;
  const [title, text, pointer] = last.current;
  useLayoutEffect(() => {
    const button =
      pointer === "end" ? document.querySelector(".end-turn") : document.querySelectorAll(".slot")[pointer];
    button?.setAttribute("data-coached", "");
    return () => button?.removeAttribute("data-coached");
  }, [title, text]);
  return html`<section class="panel coach" aria-label="Guide">
    <div aria-live="polite">
      <h2><${Icon} name="learn" />${begun ? title : "Welcome to the arena"}</h2>
      <p>${!begun && WELCOME} ${text}</p>
    </div>
    <button class="close quiet small" aria-label="Hide the guide" onClick=${() => guidedMatch.set(null)}>✕</button>
  </section>`;
}
