// Units on the board. A side is told by shape as well as colour: round for yours, pointed for theirs.
import { html } from "../../vendor/preact.js";
import { classes } from "../ui.js";
import { effectAt, teamOf } from "../words.js";
import { centre, Glyph } from "./ground.js";

const STATUSES = ["stunned", "silenced", "disarmed", "immobilized"];
const hexagon = (r) =>
  [0, 1, 2, 3, 4, 5].map((i) => [r * Math.sin((i * Math.PI) / 3), r * Math.cos((i * Math.PI) / 3)]).join(" ");

export const sideOf = (index, home) => (teamOf(index) === home ? "ally" : "foe");

const Shape = ({ side, r, ...rest }) =>
  side === "ally" ? html`<circle r=${r} ...${rest} />` : html`<polygon points=${hexagon(r * 1.12)} ...${rest} />`;

export const Disc = ({ role, side }) =>
  html`<g class="disc">
    <ellipse class="shadow" cy="19" rx="26" ry="11" />
    <${Shape} side=${side} r=${26} class="edge" transform="translate(0 1)" />
    <g transform="translate(0 -3)">
      <${Shape} side=${side} r=${26} class="ring" />
      <${Shape} side=${side} r=${21.5} class="field" />
      <${Glyph} name=${role} size=${33} />
      <${Shape} side=${side} r=${26} fill="url(#gloss)" />
    </g>
  </g>`;

function HealthBar({ unit, forecast }) {
  const width = (health) => (50 * Math.max(0, Math.min(health, unit.max_health))) / unit.max_health;
  const now = width(unit.health);
  const left = width(unit.health - (forecast?.damage[1] ?? 0));
  const healed = width(unit.health + (forecast?.healing[1] ?? 0));
  return html`<g transform="translate(-25 23)">
    <rect class="trough" x="-1.5" y="-1.5" width="53" height="9" rx="3" />
    <rect class="lag" width="50" height="6" style=${{ transform: `scaleX(${now / 50})` }} />
    <rect class="life" width="50" height="6" style=${{ transform: `scaleX(${now / 50})` }} />
    ${left < now && html`<rect class="at-stake" x=${left} width=${now - left} height="6" />`}
    ${healed > now && html`<rect class="at-stake mend" x=${now} width=${healed - now} height="6" />`}
  </g>`;
}

function Token({ unit, index, scene, forecast }) {
  const { view, home, catalogue } = scene;
  const cell = unit.at ?? unit.last_seen;
  if (!cell) return null;
  const [x, y] = centre(cell, home === 1);
  const side = sideOf(index, home);
  const acts = index === view.active && !scene.over && unit.health > 0;
  const state = [!unit.health && "dead", !unit.at && "lost", unit.statuses.includes("invisible") && "unseen"];
  const status = STATUSES.find((name) => unit.statuses.includes(name));
  return html`<g
    class=${classes("token", side, `role-${unit.role}`, ...state)}
    data-unit=${index}
    data-at=${unit.at && String(unit.at)}
    style=${{ transform: `translate(${x}px, ${y}px)` }}
  >
    <${Glyph} name="skull" size=${30} kind="remains" />
    <g class="living">
      ${acts && html`<circle class="halo" cy="-2" r="33" />`}
      <${Disc} role=${unit.role} side=${side} />
      <${HealthBar} unit=${unit} forecast=${forecast} />
      <g class="number" transform="translate(-22 -22)"><circle r="8.5" /><text y="4">${unit.at ? index : "?"}</text></g>
      ${unit.effects.slice(-3).map(
        (effect, place) =>
          html`<g class="pip ${catalogue && effectAt(catalogue, effect).kind}" transform="translate(25 ${place * 16 - 22})">
            <rect x="-8" y="-8" width="16" height="16" rx="4" /><${Glyph} name=${effect.id} size=${13} />
          </g>`,
      )}
      ${status && html`<g class="status" transform="translate(-21 9)"><circle r="11" /><${Glyph} name=${status} size=${18} /></g>`}
    </g>
  </g>`;
}

/** The dead and the lost are drawn first, since the living may stand on their cells. */
export function Tokens({ scene, forecasts = [] }) {
  const absent = (unit) => !unit.health || !unit.at;
  const units = [...scene.view.units.entries()].sort((a, b) => absent(b[1]) - absent(a[1]));
  return html`<g>
    ${units.map(([index, unit]) => {
      const forecast = forecasts.find((one) => one.unit === index);
      return html`<${Token} key=${index} unit=${unit} index=${index} scene=${scene} forecast=${forecast} />`;
    })}
  </g>`;
}
