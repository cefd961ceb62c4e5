// What is drawn on the board before anything happens: reach, paths, targets, forecasts and an AI's values.
import { html } from "../../vendor/preact.js";
import { abilityAt, sameCell, span, whole } from "../words.js";
import { inside } from "./effects.js";
import { odds } from "./forecast.js";
import { ALL_CELLS, CELL, centre, Glyph } from "./ground.js";
import { Disc, sideOf } from "./tokens.js";

const BRACKETS = "M-31-17v-14h14M17-31h14v14M31 17v14h-14M-17 31h-14v-14";
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 2 });

const place = (cell, flipped) => `translate(${centre(cell, flipped)})`;

/** Cells as one tinted shape, with a line round its outside. */
export function Region({ cells, kind, flipped }) {
  const corners = cells.map((cell) => centre(cell, flipped).map((value) => value - CELL / 2));
  const held = new Set(corners.map(String));
  const open = (x, y) => !held.has(`${x},${y}`);
  const edges = corners.flatMap(([x, y]) => [
    open(x, y - CELL) ? `M${x} ${y}h${CELL}` : "",
    open(x, y + CELL) ? `M${x} ${y + CELL}h${CELL}` : "",
    open(x - CELL, y) ? `M${x} ${y}v${CELL}` : "",
    open(x + CELL, y) ? `M${x + CELL} ${y}v${CELL}` : "",
  ]);
  return html`<g class="region ${kind}">
    <path class="tint" d=${corners.map(([x, y]) => `M${x} ${y}h${CELL}v${CELL}h${-CELL}z`).join("")} />
    <path class="outline" d=${edges.join("")} />
  </g>`;
}

export function Heat({ values, flipped }) {
  const most = Math.max(1e-9, ...values.flat().map(Math.abs));
  return html`<g class="heat">
    ${ALL_CELLS.map(([x, y]) => {
      const value = values[x]?.[y];
      if (!value) return null;
      return html`<g transform=${place([x, y], flipped)}>
        <rect class=${value > 0 ? "high" : "low"} x="-31" y="-31" width="62" height="62" rx="4" opacity=${0.08 + (0.55 * Math.abs(value)) / most} />
        <text y="5">${COMPACT.format(value)}</text>
      </g>`;
    })}
  </g>`;
}

function Trail({ cells, flipped, kind = "" }) {
  const points = cells.map((cell) => centre(cell, flipped));
  return html`<g class="route ${kind}">
    <polyline points=${points.join(" ")} />
    ${points.slice(1).map(([x, y]) => html`<circle cx=${x} cy=${y} r="5" />`)}
  </g>`;
}

export function Arrow({ from, to, flipped, kind = "" }) {
  if (!from || !to || sameCell(from, to)) return null;
  const [[x, y], [toX, toY]] = [centre(from, flipped), centre(to, flipped)];
  const length = Math.hypot(toX - x, toY - y) - 20;
  return html`<g class="arrow ${kind}" transform="translate(${x} ${y}) rotate(${(Math.atan2(toY - y, toX - x) * 180) / Math.PI})">
    <path class="shaft" d="M22 0H${length - 10}" /><path class="head" d="M${length} 0l-16-10v20z" />
  </g>`;
}

function Tag({ cell, flipped, text, icon, kind = "", below = false, tier = 0 }) {
  const [x, y] = centre(cell, flipped);
  const half = text.length * 3.9 + (icon ? 19 : 10);
  const down = y < CELL * (1 + tier) || (below && y < 9 * CELL);
  return html`<g class="tag-mark ${kind}" transform="translate(${inside(x, half)} ${y + (down ? 46 : -44) * (1 + 0.65 * tier)})">
    <rect x=${-half} y="-13" width=${2 * half} height="26" rx="7" />
    ${icon && html`<${Glyph} name=${icon} size=${16} x=${15 - half} />`}
    <text x=${icon ? 9 : 0} y="5.5">${text}</text>
  </g>`;
}

/** Under the walls and units. */
export function GroundMarks({ scene, aiming }) {
  const { ability, options, plan } = aiming;
  const flipped = scene.home === 1;
  if (!options) return null;
  const here = scene.view.units[scene.view.active].at;
  const walkable = ability ? [] : options.walks;
  const trail = plan?.path?.length > 0 && html`<${Trail} cells=${[here, ...plan.path]} flipped=${flipped} />`;
  return html`<g>
    ${
      walkable.length > 0 &&
      html`<${Region} kind="walk" cells=${[here, ...walkable.map((walk) => walk.path.at(-1))]} flipped=${flipped} />`
    }
    ${walkable.map(
      ({ path, opens }) =>
        html`<g class="foothold" data-walk=${String(path.at(-1))} transform=${place(path.at(-1), flipped)}>
          ${opens.length ? html`<${Glyph} name="swords" size=${18} />` : html`<circle r="3.5" />`}
        </g>`,
    )}
    ${
      ability &&
      html`<g class=${trail ? "faded" : ""}>
      <${Region} kind="hidden" cells=${ability.hidden} flipped=${flipped} />
      <${Region} kind="range" cells=${ability.range} flipped=${flipped} />
    </g>`
    }
    ${plan?.area?.length > 0 && html`<${Region} kind="area" cells=${plan.area} flipped=${flipped} />`}
    ${trail}
  </g>`;
}

function ForecastTag({ forecast, cell, flipped, below, guess }) {
  const [hurts, heals] = [forecast.damage[1] > 0, forecast.healing[1] > 0];
  const [effect] = Object.keys(forecast.gains);
  if (!cell || !(hurts || heals || effect)) return null;
  const size = hurts ? span(forecast.damage) : heals ? `+${span(forecast.healing)}` : "";
  const text = [size, (forecast.chance < 1 || !size) && odds(forecast.chance), guess && "a guess"]
    .filter(Boolean)
    .join(" · ");
  const icon = forecast.dies === "no" ? (effect ?? (hurts ? "swords" : "health")) : "skull";
  return html`<${Tag} ...${{ cell, flipped, text, icon, below }} kind=${hurts ? "hurts" : heals ? "heals" : ""} />`;
}

/** Over them. */
export function AirMarks({ scene, aiming }) {
  const { view, home } = scene;
  const { ability, plan, cursor } = aiming;
  const flipped = home === 1;
  const actor = view.units[view.active];
  const stand = plan?.path?.at(-1);
  const forecasts = plan?.forecasts ?? [];
  const cellOf = (index) => (index === view.active && stand) || view.units[index].at;
  const ghost = (index, cell) =>
    html`<g class="token ghost ${sideOf(index, home)} role-${view.units[index].role}" transform=${place(cell, flipped)}>
      <${Disc} role=${view.units[index].role} side=${sideOf(index, home)} />
    </g>`;
  // Of two labels side by side, the second goes below its unit.
  const crowded = (forecast, order) =>
    forecasts.slice(0, order).some(({ unit }) => cellOf(unit)?.[1] === cellOf(forecast.unit)?.[1]);
  return html`<g>
    ${stand && ghost(view.active, stand)}
    ${forecasts.filter(({ to }) => to).map(({ unit, to }) => ghost(unit, to))}
    ${ability?.aims
      .filter((aim) => !aim.refusal && !aim.action.to)
      .map(
        (aim) =>
          html`<g transform=${place(aim.at, flipped)}>
            <path class="reticle ${aim.path.length ? "far" : ""}" data-target=${aim.action.target} d=${BRACKETS} />
          </g>`,
      )}
    ${plan?.action && !plan.refusal && html`<${Arrow} from=${stand ?? actor.at} to=${plan.at} flipped=${flipped} />`}
    ${cursor && html`<rect class="cursor" transform=${place(cursor, flipped)} x="-31" y="-31" width="62" height="62" rx="6" />`}
    ${plan && !plan.action && html`<${Tag} cell=${stand} flipped=${flipped} icon="energy" text="−${whole(plan.energy)}" kind="cost" />`}
    ${!plan?.action && plan?.scorch > 0 && html`<${Tag} cell=${stand} flipped=${flipped} icon="health" text="−${whole(plan.scorch)} a turn" kind="hurts" tier=${1} />`}
    ${forecasts.map(
      (forecast, order) =>
        html`<${ForecastTag} forecast=${forecast} cell=${cellOf(forecast.unit)} flipped=${flipped} below=${crowded(forecast, order)} guess=${plan.guess} />`,
    )}
  </g>`;
}

/** A line of actions by the unit to act, as a path with an arrow to each target. */
export function LineMarks({ scene, actions }) {
  const { view, home } = scene;
  const flipped = home === 1;
  const cells = [view.units[view.active].at];
  if (!cells[0]) return null;
  const uses = actions.map((action) => {
    const from = cells.at(-1);
    if (action.to && (!action.ability || abilityAt(scene.catalogue, { id: action.ability }).jumps))
      cells.push(action.to);
    const to = action.to ?? (action.target === view.active ? from : view.units[action.target]?.at);
    return action.ability && to && { from, to, ability: action.ability };
  });
  const shown = uses.filter(Boolean);
  return html`<g>
    <${Trail} cells=${cells} flipped=${flipped} kind="idea" />
    ${shown.map(({ from, to }) => html`<${Arrow} from=${from} to=${to} flipped=${flipped} kind="idea" />`)}
    ${shown.map(({ to, ability }, order) => {
      const [x, y] = centre(to, flipped);
      const earlier = shown.slice(0, order).filter((use) => sameCell(use.to, to)).length;
      return html`<g class="idea-use" transform="translate(${x - 14 + earlier * 26} ${y - 34})">
        <circle r="14" /><${Glyph} name=${ability} size=${20} />
      </g>`;
    })}
  </g>`;
}
