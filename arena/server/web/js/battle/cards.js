// Abilities and effects described, the same way in battle, in the builder and in the list.
import { html } from "../../vendor/preact.js";
import { Icon } from "../ui.js";
import { count, effectAt, statsText, whole } from "../words.js";

const TARGETS = {
  self: "self",
  enemy: "an enemy",
  ally: "an ally",
  other_ally: "another ally",
  any: "anyone",
  cell: "a cell",
};

export const RAW_FIGURES =
  "Damage and healing are given before the caster's power, the target's resistance and the dice.";

/** What an effect comes to for one unit. */
export const ForUnit = ({ stats }) =>
  Object.keys(stats ?? {}).length > 0 && html` <span class="for-unit">For this unit: ${statsText(stats)}.</span>`;

export const Tile = ({ ability }) =>
  html`<span class="tile role-${ability.role}"><${Icon} name=${ability.id} /></span>`;

const Figure = ({ icon, children }) => html`<li class="figure ${icon}"><${Icon} name=${icon} />${children}</li>`;

export const AbilityHead = ({ ability, level = "h3" }) =>
  html`<div class="ability-head">
    <${Tile} ability=${ability} />
    <div>
      <${level}>${ability.name}<//>
      <p class="dim">Rank ${ability.rank} ${ability.kind} · on ${TARGETS[ability.target]}</p>
    </div>
  </div>`;

export const AbilityFigures = ({ ability }) =>
  html`<ul class="figures">
    <${Figure} icon="energy">${whole(ability.energy)} energy<//>
    <${Figure} icon="mana">${whole(ability.mana)} mana<//>
    ${ability.range > 0 && html`<${Figure} icon="range">range ${ability.range}<//>`}
    <${Figure} icon="cooldown">${ability.cooldown ? `cooldown ${count(ability.cooldown, "turn")}` : "no cooldown"}<//>
  </ul>`;

export const AbilityText = ({ ability, catalogue, figures }) =>
  html`<p class="rule">${ability.text}</p>
    ${ability.effects.map((id) => {
      const effect = effectAt(catalogue, { id, rank: ability.rank });
      return html`<p class="rule effect-rule ${effect.kind}"><b>${effect.name}:</b> ${effect.text}<${ForUnit} stats=${figures?.[id]} /></p>`;
    })}`;
