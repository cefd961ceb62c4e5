// An action's events as things that fly, flash and float on the board. CSS does the moving.
import { html, useMemo } from "../../vendor/preact.js";
import { abilityAt, whole } from "../words.js";
import { CELL, centre, Glyph, SIDE } from "./ground.js";

const FLIGHT = 260;
const WORDS = {
  miss: "Miss",
  dodge: "Dodged",
  immune: "Immune",
  fizzle: "Fizzles",
  bump: "Blocked!",
  lucky: "Lucky!",
  refuse: "Resisted",
};
const RAYS = [...Array(8).keys()]
  .map((ray) => `M${[14, 30].map((r) => [r * Math.cos(ray * 0.785), r * Math.sin(ray * 0.785)]).join("L")}`)
  .join("");

/** How long an action deserves on screen, in milliseconds at normal speed. */
export function durationOf(events) {
  const has = (...types) => events.some((event) => types.includes(event.type));
  return (
    (has("cast") ? 1050 : has("damage", "scorch", "heal") ? 750 : has("turn") ? 350 : 230) + (has("death") ? 500 : 0)
  );
}

function floatText(event) {
  if (event.type === "damage")
    return `−${whole(event.amount)}${event.crit ? " crit!" : event.blocked ? " blocked" : ""}`;
  if (event.type === "scorch") return `−${whole(event.amount)} fire`;
  if (event.type === "heal" || (event.type === "restore" && event.pool === "health")) return `+${whole(event.amount)}`;
  return WORDS[event.type];
}

/** Keeps a label of this half width on the board. */
export const inside = (x, half) => Math.max(half - 14, Math.min(SIDE * CELL - half + 14, x));

function draw({ events, view }, home, catalogue) {
  const where = (index) => view.units[index].at && centre(view.units[index].at, home === 1);
  const cast = events.find((event) => event.type === "cast");
  const rows = {};
  return events.map((event) => {
    const spot = where(event.unit);
    if (!spot) return null;
    const [x, y] = spot;
    const at = (...children) => html`<g transform="translate(${x} ${y})">${children}</g>`;
    if (event === cast && cast.ability) {
      const { name, role } = abilityAt(catalogue, { id: cast.ability });
      const [toX, toY] = where(cast.target) ?? spot;
      const half = name.length * 4 + 24;
      const above = (toY >= y && y > CELL) || y > (SIDE - 1) * CELL;
      return html`<g class="role-${role}">
        ${
          toX === x && toY === y
            ? at(html`<circle class="wave" r="30" />`)
            : html`<path class="trail" d="M${x} ${y}L${toX} ${toY}" pathLength="1" />
              ${at(html`<g class="missile" style="--dx:${toX - x}px;--dy:${toY - y}px">
                <circle r="17" /><${Glyph} name=${cast.ability} size=${26} />
              </g>`)}`
        }
        <g transform="translate(${inside(x, half)} ${y + (above ? -50 : 50)})">
          <g class="shout">
            <rect x=${-half} y="-14" width=${2 * half} height="28" rx="14" />
            <${Glyph} name=${cast.ability} size=${19} x=${18 - half} /><text x="11" y="5">${name}</text>
          </g>
        </g>
      </g>`;
    }
    const wait = (milliseconds) => `--wait:${milliseconds + (cast ? FLIGHT : 0)}ms`;
    if (event.type === "death")
      return at(html`<g class="demise" style=${wait(200)}><${Glyph} name="skull" size=${48} /></g>`);
    if (event.type === "gain")
      return at(html`<g class="gained" style=${wait(120)}><${Glyph} name=${event.effect} size=${34} /></g>`);
    const text = floatText(event);
    if (!text) return null;
    const row = rows[event.unit] ?? 0;
    rows[event.unit] = row + 1;
    return html`${event.type === "damage" && at(html`<g class="burst" style=${wait(0)}><circle r="24" /><path d=${RAYS} /></g>`)}
      <g transform="translate(${inside(x, text.length * 7)} ${Math.max(y, 44) + (row % 4) * 21})">
        <text class="float ${event.type} ${event.crit ? "crit" : ""}" style=${wait(row * 130)}>${text}</text>
      </g>`;
  });
}

/** Drawn once for each frame, so that a redraw of the board restarts nothing. */
export const Effects = ({ frame, home, catalogue }) =>
  useMemo(() => html`<g class="effects">${draw(frame, home, catalogue)}</g>`, [frame, home]);
