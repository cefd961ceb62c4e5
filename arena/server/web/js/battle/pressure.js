// The ruleset's pressure: what burns and how far damage has risen, now and in the turns to come.
import { html, useMemo } from "../../vendor/preact.js";
import { classes, Icon } from "../ui.js";
import { count, percent } from "../words.js";
import { ALL_CELLS, centre, Glyph, SIDE } from "./ground.js";
import { Region } from "./marks.js";

export const RULE_ICONS = { frenzy: "swords", blaze: "down_in_flames" };
// A unit waits about this long between its turns, so it must know this far ahead.
const ROUND = 6;

const ringOf = ([x, y]) => Math.min(x, y, SIDE - 1 - x, SIDE - 1 - y);
export const burns = ({ rings }, cell) => ringOf(cell) < rings;
export const burnsSoon = ({ rings, ring_in }, cell) => ring_in !== null && ring_in <= ROUND && ringOf(cell) === rings;

/** A sentence about a cell that burns or soon will. */
export function groundText(pressure, cell) {
  if (burns(pressure, cell))
    return `The ground at ${cell} burns: ${percent(pressure.burn)} of full health after every turn.`;
  return burnsSoon(pressure, cell) && `The ground at ${cell} catches fire in ${count(pressure.ring_in, "turn")}.`;
}

export function Blaze({ pressure, flipped }) {
  const alight = ALL_CELLS.filter((cell) => burns(pressure, cell));
  const next = ALL_CELLS.filter((cell) => burnsSoon(pressure, cell));
  const flame = (cell) => {
    const [x, y] = centre(cell, flipped);
    return html`<${Glyph} name=${RULE_ICONS.blaze} size=${22} x=${x + 17} y=${y + 17} kind="flame" />`;
  };
  const draw = () => html`<g>
    ${next.length > 0 && html`<${Region} kind="smoulder" cells=${next} flipped=${flipped} />`}
    ${alight.length > 0 && html`<${Region} kind="blaze" cells=${alight} flipped=${flipped} />`} ${alight.map(flame)}
  </g>`;
  return useMemo(draw, [alight.length, next.length, flipped]);
}

export function PressureBar({ scene: { view, catalogue } }) {
  const { damage, rings, burn, frenzy_in, ring_in } = view.pressure;
  const { rules } = catalogue.ruleset;
  const spreads = ring_in && `${rings ? "spreads" : "Fire"} in ${count(ring_in, "turn")}`;
  const notes = [
    [
      "frenzy",
      damage > 1,
      damage > 1 ? `Damage +${percent(damage - 1)}` : frenzy_in && `Damage rises in ${count(frenzy_in, "turn")}`,
    ],
    ["blaze", rings > 0, [rings > 0 && `Fire takes ${percent(burn)} a turn`, spreads].filter(Boolean).join(", ")],
  ].filter(([, , text]) => text);
  if (!notes.length) return null;
  return html`<p class="pressure">
    ${notes.map(
      ([rule, on, text]) =>
        html`<span class=${classes(rule, on && "on")} title=${rules[rule]}><${Icon} name=${RULE_ICONS[rule]} />${text}</span>`,
    )}
  </p>`;
}
