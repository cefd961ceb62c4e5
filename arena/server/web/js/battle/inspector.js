// The panel that says what is being pointed at: an ability and its forecasts, a walk, or a unit.
import { html } from "../../vendor/preact.js";
import { classes, Icon, Portrait } from "../ui.js";
import { abilityAt, count, effectAt, sameCell, turnsLeft, unitName, whole } from "../words.js";
import { READINESS, readiness, unitAt } from "./aiming.js";
import { AbilityFigures, AbilityHead, AbilityText, ForUnit, Tile } from "./cards.js";
import { Outcomes, odds, summaryText } from "./forecast.js";
import { groundText } from "./pressure.js";
import { sideOf } from "./tokens.js";

const walkText = (path, options) => `${count(path.length, "step")}, ${whole(path.length * options.move_cost)} energy`;

const Ground = ({ view, cell }) => {
  const text = cell && groundText(view.pressure, cell);
  return text && html`<p class="refusal">${text}</p>`;
};

function aimLines(aim, { view, catalogue }, options) {
  if (aim.refusal) return [aim.refusal];
  if (aim.fizzles) return ["It would fizzle: the charge cannot be made."];
  const isTarget = ({ unit }) => unit === aim.action.target;
  const lines = aim.forecasts
    .toSorted((a, b) => isTarget(b) - isTarget(a))
    .flatMap((forecast) => {
      const summary = summaryText(forecast, catalogue);
      const whom = !isTarget(forecast) && unitName(view, forecast.unit);
      const lead = [whom, forecast.chance < 1 && `${odds(forecast.chance)} chance`].filter(Boolean).join(", ");
      return summary ? [`${lead}${lead && ": "}${summary}`] : [];
    });
  return [
    aim.path.length > 0 && `Walk first: ${walkText(aim.path, options)}`,
    aim.path.length > 0 && groundText(view.pressure, aim.path.at(-1)),
    ...(lines.length ? lines : ["No damage or effect to show"]),
    aim.guess && `A guess: ${aim.guess}`,
  ].filter(Boolean);
}

function Aim({ aim, scene, aiming }) {
  const { view, home } = scene;
  const { target, to } = aim.action;
  const current = aim === aiming.plan;
  return html`<li>
    <button
      class=${classes("aim", current && "current", aim.refusal && "refused")}
      aria-disabled=${String(Boolean(aim.refusal))}
      onPointerEnter=${(event) => event.pointerType === "mouse" && aiming.point(aim.at)}
      onfocus=${(event) => event.target.matches(":focus-visible") && aiming.point(aim.at)}
      onClick=${() => aiming.carryOut(aim)}
    >
      ${!to && html`<${Portrait} role=${view.units[target].role} side=${sideOf(target, home)} />`}
      <span>
        <b>${to ? `Cell ${to}` : unitName(view, target)}</b>
        ${aimLines(aim, scene, aiming.options).map((line) => html`<span class="line">${line}</span>`)}
      </span>
    </button>
  </li>`;
}

function AbilityPanel({ scene, aiming }) {
  const { ability: option, plan } = aiming;
  const ability = abilityAt(scene.catalogue, option);
  const listed = ability.target === "cell" ? [plan].filter(Boolean) : option.aims;
  const aims = [...listed].sort((a, b) => Boolean(a.refusal) - Boolean(b.refusal));
  const trouble = option.refusal ?? (readiness(option) === "idle" && "No target is in reach this turn.");
  return html`<${AbilityHead} ability=${ability} level="h2" />
    <${AbilityFigures} ability=${ability} />
    ${trouble && html`<p class="refusal">${trouble}</p>`}
    ${!trouble && !aims.length && html`<p class="dim">Pick a cell on the board.</p>`}
    <ul class="aims">${aims.map((aim) => html`<${Aim} aim=${aim} scene=${scene} aiming=${aiming} />`)}</ul>
    ${plan?.forecasts && !plan.fizzles && html`<${Outcomes} aim=${plan} scene=${scene} />`}
    <${AbilityText} ability=${ability} catalogue=${scene.catalogue} />`;
}

function WalkPanel({ scene: { view, catalogue }, aiming }) {
  const { plan, options } = aiming;
  const targets = Map.groupBy(plan.opens, ([id]) => id);
  return html`<div class="ability-head">
      <span class="tile"><${Icon} name="move" /></span>
      <div>
        <h2>Walk to ${String(plan.path.at(-1))}</h2>
        <p class="dim">${walkText(plan.path, options)}; ${whole(view.units[view.active].energy - plan.energy)} left</p>
      </div>
    </div>
    <${Ground} view=${view} cell=${plan.path.at(-1)} />
    <button class="primary touch-only" onClick=${() => aiming.carryOut(plan)}>Walk there</button>
    <p class="dim">${targets.size ? "From there you can still use:" : "No enemy can be targeted from there this turn."}</p>
    <ul class="known">
      ${[...targets].map(([id, uses]) => {
        const ability = abilityAt(catalogue, { id });
        return html`<li>
          <${Tile} ability=${ability} />
          <span><b>${ability.name}</b> on ${uses.map(([, unit]) => unitName(view, unit)).join(", ")}</span>
        </li>`;
      })}
    </ul>`;
}

function UnitPanel({ scene: { view, home, catalogue, figures }, index }) {
  const unit = view.units[index];
  const known = unit.abilities.length ? unit.abilities : (unit.seen ?? []);
  const { strength, dexterity, intellect } = unit.attributes;
  return html`<div class="ability-head">
      <${Portrait} role=${unit.role} side=${sideOf(index, home)} />
      <div>
        <h2>${unitName(view, index)}</h2>
        <p class="dim">Strength ${strength} · dexterity ${dexterity} · intellect ${intellect}</p>
      </div>
    </div>
    ${!unit.at && html`<p class="refusal">Invisible${unit.last_seen ? `; last seen at ${unit.last_seen}` : ""}.</p>`}
    <${Ground} view=${view} cell=${unit.health > 0 && unit.at} />
    ${unit.effects.map((held) => {
      const effect = effectAt(catalogue, held);
      return html`<p class="rule effect-rule ${effect.kind}">
        <b>${effect.name}${held.stacks > 1 ? ` ×${held.stacks}` : ""}</b> (${effect.kind}, ${turnsLeft(held)}): ${effect.text}
        <${ForUnit} stats=${figures?.[index][held.id]} />
      </p>`;
    })}
    ${!unit.abilities.length && html`<p class="dim">${known.length ? "Seen to use:" : "Its abilities are hidden until it uses them."}</p>`}
    <ul class="known">
      ${known.map((carried) => {
        const ability = abilityAt(catalogue, carried);
        const wait = carried.cooldown ?? carried.ready - view.turn;
        return html`<li title=${ability.text}>
          <${Tile} ability=${ability} />
          <b>${ability.name}</b>
          <small>${ability.range > 0 && `range ${ability.range} · `}${wait > 0 ? `in ${count(wait, "turn")}` : "ready"}</small>
        </li>`;
      })}
    </ul>`;
}

const Help = ({ scene: { view, catalogue }, options }) =>
  html`<h2>Your move</h2>
    <${Ground} view=${view} cell=${view.units[view.active].at} />
    <ul class="help">
      <li><${Icon} name="move" /><span>Pick a lit cell to walk there. Swords mark cells from which you can strike.</span></li>
      <li><${Icon} name="range" /><span>Pick an ability, then a target. You see the odds before you commit.</span></li>
    </ul>
    <ul class="known">
      ${options.abilities.map((option) => {
        const [ability, state] = [abilityAt(catalogue, option), readiness(option)];
        return html`<li class=${state}>
          <${Tile} ability=${ability} /><b>${ability.name}</b>
          <small>${option.cooldown ? `in ${count(option.cooldown, "turn")}` : READINESS[state]}</small>
        </li>`;
      })}
    </ul>
    <p class="dim keys"><kbd>1</kbd>–<kbd>7</kbd> ability · <kbd>Enter</kbd> act · <kbd>E</kbd> end turn</p>`;

/** The same in one sentence, for a screen reader. */
function spoken(scene, { cursor, ability, plan, options }) {
  const { view, catalogue } = scene;
  const index = unitAt(view, cursor);
  const wall = view.walls.some((cell) => sameCell(cell, cursor));
  return [
    ability && abilityAt(catalogue, ability).name,
    ability?.refusal,
    cursor && `Cell ${cursor}`,
    wall ? "wall" : cursor && groundText(view.pressure, cursor),
    index >= 0 && `${sideOf(index, scene.home)} ${unitName(view, index)}, ${whole(view.units[index].health)} health`,
    ...(!plan ? [] : plan.action ? aimLines(plan, scene, options) : [`Walk: ${walkText(plan.path, options)}`]),
  ]
    .filter(Boolean)
    .join(". ");
}

export function Inspector({ scene, aiming }) {
  const { ability, plan, subject, options } = aiming;
  const props = { scene, aiming };
  let content = html`<${UnitPanel} scene=${scene} index=${subject ?? scene.view.active} />`;
  if (ability) content = html`<${AbilityPanel} ...${props} />`;
  else if (plan) content = html`<${WalkPanel} ...${props} />`;
  else if (options && subject === null) content = html`<${Help} scene=${scene} options=${options} />`;
  return html`<section class="panel inspector" aria-label="Details" tabindex="0">
    <p class="unseen-text" aria-live="polite">${spoken(scene, aiming)}</p>
    ${content}
  </section>`;
}
