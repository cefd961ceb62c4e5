// Each team's units at a glance, and the order in which they will act.
import { html } from "../../vendor/preact.js";
import { classes, Icon, Name, Portrait, useTick } from "../ui.js";
import { clockText, effectAt, KINDS, teamOf, turnsLeft, unitName, whole } from "../words.js";
import { sideOf } from "./tokens.js";

export function Meter({ pool, value, most, spend = 0 }) {
  const share = (amount) => `${(100 * amount) / most}%`;
  const taken = Math.min(spend, value);
  return html`<span class="meter ${pool}">
    <span class="fill" style=${{ width: share(value) }} />
    ${taken > 0 && html`<span class="spend" style=${{ left: share(value - taken), width: share(taken) }} />`}
    <span class="reading">
      <${Icon} name=${pool} label=${pool} />${whole(value)}${taken > 0 && pool !== "health" && ` (−${whole(taken)})`}
    </span>
  </span>`;
}

function EffectChip({ held, catalogue }) {
  const { name, kind, text } = effectAt(catalogue, held);
  const label = `${name}${held.stacks > 1 ? ` ×${held.stacks}` : ""}, ${kind}, ${turnsLeft(held)}`;
  return html`<span class="chip ${kind}" data-effect=${held.id} title="${label}. ${text}" role="img" aria-label=${label}>
    <${Icon} name=${held.id} /><b>${held.left || "∞"}</b>${held.stacks > 1 && html`<small>×${held.stacks}</small>`}
  </span>`;
}

function UnitCard({ scene: { view, home, catalogue, over }, index, aiming }) {
  const unit = view.units[index];
  const forecast = aiming.plan?.forecasts?.find((one) => one.unit === index);
  const acts = index === view.active && !over;
  const notes = unit.health ? unit.statuses.map((status) => status.replaceAll("_", " ")) : ["fallen"];
  const onClick = () => (aiming.picked && unit.at && unit.health ? aiming.press(unit.at) : aiming.inspect(index));
  return html`<button
    class=${classes("unit", acts && "acts", !unit.health && "dead", aiming.subject === index && "current")}
    data-unit=${index}
    onClick=${onClick}
    onPointerEnter=${(event) => event.pointerType === "mouse" && unit.health > 0 && aiming.point(unit.at)}
    onPointerLeave=${(event) => event.pointerType === "mouse" && aiming.point(null)}
  >
    <${Portrait} role=${unit.role} side=${sideOf(index, home)} number=${index} />
    <span class="vitals">
      <span class="unit-name"><b>${unitName(view, index)}</b> <small>${notes.join(", ")}</small></span>
      <${Meter} pool="health" value=${unit.health} most=${unit.max_health} spend=${forecast?.damage[1]} />
      <span class="pair">
        <${Meter} pool="mana" value=${unit.mana} most=${unit.max_mana} />
        <${Meter} pool="energy" value=${unit.energy} most=${unit.max_energy} />
      </span>
    </span>
    ${
      unit.effects.length > 0 &&
      html`<span class="chips">${unit.effects.map((held) => html`<${EffectChip} held=${held} catalogue=${catalogue} />`)}</span>`
    }
  </button>`;
}

export function Team({ scene, team, aiming }) {
  const player = scene.players[team];
  const side = team === scene.home ? "ally" : "foe";
  const indices = [...scene.view.units.keys()].filter((index) => teamOf(index) === team);
  return html`<section class="panel team ${side}" aria-label="${side === "ally" ? "Blue" : "Red"} team">
    <h2><${Name} player=${player} among=${scene.players} />${player.rating != null && html`<small>${player.rating}</small>`}</h2>
    ${indices.map((index) => html`<${UnitCard} scene=${scene} index=${index} aiming=${aiming} />`)}
  </section>`;
}

/** Who plays whom, for screens on which the teams' cards are out of sight. */
export const Players = ({ scene: { players, home, kind } }) =>
  html`<p class="players">
    <bdi class="ally">${players[home].name}</bdi><span class="dim">v</span><bdi class="foe">${players[1 - home].name}</bdi>
    ${kind && html`<span class="tag">${KINDS[kind]}</span>`}
  </p>`;

function Clock({ endsAt }) {
  useTick(250);
  const left = Math.max(0, Math.ceil((endsAt - performance.now()) / 1000));
  return html`<span class=${classes("clock", left <= 15 && "short")} role="timer" aria-label="Time left this turn">
    ${clockText(left)}
  </span>`;
}

export function TurnBar({ scene: { view, home, order = [], over, endsAt } }) {
  const coming = over ? [] : order.length ? order : [view.active];
  const turn = Math.min(view.turn + 1, view.turn_limit ?? Infinity);
  return html`<section class="turn-bar" aria-label="Turn order">
    <p class="turn"><span>Turn</span> <b>${turn}</b> ${view.turn_limit && html`<span>of ${view.turn_limit}</span>`}</p>
    <ol>
      ${coming.map(
        (index, place) =>
          html`<li key=${view.turn + place} title="Turn ${turn + place}: ${unitName(view, index)}">
            <${Portrait} role=${view.units[index].role} side=${sideOf(index, home)} number=${index} />
            <span class="unseen-text">${unitName(view, index)}</span>
          </li>`,
      )}
    </ol>
    ${endsAt && html`<${Clock} endsAt=${endsAt} />`}
  </section>`;
}
