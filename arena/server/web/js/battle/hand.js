// The acting unit's energy, abilities and the end of its turn.
import { html } from "../../vendor/preact.js";
import { classes, Icon } from "../ui.js";
import { abilityAt, count, unitName, whole } from "../words.js";
import { READINESS, readiness } from "./aiming.js";
import { Tile } from "./cards.js";
import { Meter } from "./roster.js";

function Slot({ carried, slot, catalogue, aiming }) {
  const ability = abilityAt(catalogue, carried);
  const option = aiming.options?.abilities[slot];
  const state = option ? readiness(option) : carried.cooldown ? "blocked" : "waiting";
  const why = option
    ? (option.refusal ?? READINESS[state])
    : carried.cooldown
      ? `ready in ${count(carried.cooldown, "turn")}`
      : "waiting";
  const hover = (over) => (event) => event.pointerType === "mouse" && aiming.peek(over ? slot : null);
  return html`<button
    class="slot ${state}"
    data-ability=${ability.id}
    aria-keyshortcuts=${slot + 1}
    aria-pressed=${String(Boolean(option) && option === aiming.picked)}
    onClick=${(event) => aiming.pick(slot, event.detail === 0)}
    onPointerEnter=${hover(true)}
    onPointerLeave=${hover(false)}
  >
    <${Tile} ability=${ability} />
    <span class="unseen-text">${ability.name}, ${whole(ability.energy)} energy: ${why}</span>
    <span class="title" aria-hidden="true">${ability.name}</span>
    <kbd aria-hidden="true">${slot + 1}</kbd>
    ${carried.cooldown > 0 && html`<span class="wait" aria-hidden="true">${carried.cooldown}</span>`}
    ${state === "far" && html`<span class="after-walk"><${Icon} name="move" /></span>`}
    <span class="cost" aria-hidden="true"><${Icon} name="energy" />${ability.energy}</span>
  </button>`;
}

/** `index` is the unit whose abilities show: the one to act, or the player's next while they wait. */
export function Hand({ scene: { view, catalogue }, aiming, index, status, busy }) {
  const unit = view.units[index];
  const { plan, options } = aiming;
  const walking = plan?.path ? plan.path.length * options.move_cost : 0;
  const [energy, mana] = plan?.action && !plan.refusal ? [walking + plan.energy, plan.mana] : [walking, 0];
  const spent = options && !options.walks.length && !options.abilities.some((one) => readiness(one) === "ready");
  return html`<section class=${classes("hand", index === view.active && "acting")} aria-label="Actions">
    <div class="hand-head">
      <p><b>${unitName(view, index)}</b> <span class="dim">${busy ? "sending…" : status}</span></p>
      <${Meter} pool="energy" value=${unit.energy} most=${unit.max_energy} spend=${energy} />
      <${Meter} pool="mana" value=${unit.mana} most=${unit.max_mana} spend=${mana} />
    </div>
    <div class="slots">
      ${unit.abilities.map((carried, slot) => html`<${Slot} ...${{ carried, slot, catalogue, aiming }} />`)}
      <button
        class=${classes("end-turn", spent && "primary urge")}
        aria-disabled=${String(!options)}
        aria-keyshortcuts="E"
        aria-busy=${String(busy)}
        onClick=${aiming.endTurn}
      >
        <${Icon} name="end_turn" />End turn
      </button>
    </div>
  </section>`;
}
