// The team builder. The server checks each change and says what it comes to.
import { html, useState } from "../../vendor/preact.js";
import { AbilityFigures, AbilityText, RAW_FIGURES, Tile } from "../battle/cards.js";
import { ask, loadCatalogue } from "../http.js";
import { call } from "../net.js";
import { chosenTeam, draft, useStore } from "../store.js";
import { Choice, Failure, Icon, Portrait, sentence, toast, useLiveLoad, useLoad, useTitle, Waiting } from "../ui.js";
import { abilityAt, percent, spaced, span, titled, whole } from "../words.js";
import { edit } from "./drafting.js";
import { Proving } from "./proving.js";
import { Shelf } from "./shelf.js";
import { Triangle } from "./triangle.js";

const USUAL_RANK = 3;

const POOLS = { max_health: "health", max_mana: "mana", max_energy: "energy" };
const SHARES =
  "attack_power spell_power hit crit dodge block luck physical_resist magic_resist health_regen mana_regen".split(" ");

function Figures({ figures }) {
  if (!figures) return null;
  const rows = [
    ["weapon", span(figures.weapon_damage)],
    ["initiative", figures.initiative],
    ...SHARES.map((name) => [spaced(name), percent(figures[name], 1)]),
  ];
  return html`<div class="pools">
      ${Object.entries(POOLS).map(
        ([key, pool]) =>
          html`<p class="figure ${pool}"><${Icon} name=${pool} /><b data-figure=${key}>${whole(figures[key])}</b>${pool}</p>`,
      )}
    </div>
    <dl class="stats">${rows.map(([name, value]) => html`<div><dt>${sentence(name)}</dt><dd>${value}</dd></div>`)}</dl>`;
}

// A team from other rules may hold a role or an ability that these lack. It still opens, so that it can be mended.
const openTo = ({ races }, { race, role }) => races[race]?.[role] ?? { own: [], borrowable: [] };
const isKnown = (catalogue, { id }) => Object.hasOwn(catalogue.abilities, id);
const shown = (catalogue, carried) =>
  isKnown(catalogue, carried) ? abilityAt(catalogue, carried) : { id: carried.id, name: titled(carried.id) };

/** The unit with another race or role. What that closes to it is dropped, and a new role brings its own abilities. */
function recast(unit, catalogue, race, role) {
  const { own, borrowable } = catalogue.races[race][role];
  const abilities =
    role === unit.role
      ? unit.abilities.filter(({ id }) => own.includes(id) || borrowable.includes(id))
      : own.slice(0, catalogue.slots).map((id) => ({ id, rank: USUAL_RANK }));
  return { ...unit, race, role, abilities };
}

function Identity({ unit, catalogue, onChange }) {
  const { races, roles, genders } = catalogue;
  const setRace = (race) =>
    onChange(recast(unit, catalogue, race, unit.role in races[race] ? unit.role : Object.keys(races[race])[0]));
  const raceFor = (role) => [unit.race, ...Object.keys(races)].find((race) => races[race]?.[role]);
  const named = (ids) => ids.map((id) => [id, titled(id)]);
  return html`<h2>Role</h2>
    <${Choice}
      label="Role"
      kind="roles"
      options=${roles.filter(raceFor).map((role) => [role, html`<${Portrait} role=${role} />${titled(role)}`])}
      value=${unit.role}
      onChange=${(role) => onChange(recast(unit, catalogue, raceFor(role), role))}
    />
    <h2>Race and gender</h2>
    <${Choice} label="Race" options=${named(Object.keys(races).filter((race) => unit.role in races[race]))} value=${unit.race} onChange=${setRace} />
    <${Choice} label="Gender" options=${named(genders)} value=${unit.gender} onChange=${(gender) => onChange({ ...unit, gender })} />
    <p class="dim">They raise the attributes' ceilings, and the race decides whose abilities can be borrowed.</p>`;
}

function Loadout({ unit, buffs, catalogue, onChange }) {
  const { own, borrowable } = openTo(catalogue, unit);
  const { abilities } = unit;
  const set = (next) => onChange({ ...unit, abilities: next });
  const borrowed = abilities.filter(({ id }) => !own.includes(id)).length;
  const [pointed, setPointed] = useState(null);
  const offer = (id) => {
    const ability = abilityAt(catalogue, { id, rank: USUAL_RANK });
    const carried = abilities.some((one) => one.id === id);
    function toggle() {
      setPointed(id);
      if (carried) set(abilities.filter((one) => one.id !== id));
      else if (abilities.length >= catalogue.slots)
        toast(`A unit carries ${catalogue.slots} abilities. Remove one first.`);
      else if (!own.includes(id) && borrowed >= catalogue.max_borrowed)
        toast(`A unit may borrow ${catalogue.max_borrowed} abilities. Remove one first.`);
      else set([...abilities, { id, rank: USUAL_RANK }]);
    }
    return html`<button aria-pressed=${String(carried)} onClick=${toggle} onPointerEnter=${() => setPointed(id)} onfocus=${() => setPointed(id)}>
      <${Tile} ability=${ability} />${ability.name}
    </button>`;
  };
  function about(place) {
    const ability = abilityAt(
      catalogue,
      abilities.find(({ id }) => id === pointed) ?? { id: pointed, rank: USUAL_RANK },
    );
    return html`<div class="about ${place}">
      <h3>${ability.name} <span class="dim">at rank ${ability.rank}</span></h3>
      <${AbilityFigures} ability=${ability} /><${AbilityText} ability=${ability} catalogue=${catalogue} />
    </div>`;
  }
  return html`<section class="panel loadout">
      <h2>Abilities <small>${abilities.length} of ${catalogue.slots}</small></h2>
      <p class="dim">${RAW_FIGURES}</p>
      ${abilities.map((carried, slot) => {
        const ability = shown(catalogue, carried);
        return html`<article key=${carried.id} class="carried">
          <${Tile} ability=${ability} />
          <div class="grow">
            <div class="carried-head">
              <h3>${ability.name}</h3>
              <${Choice}
                label="Rank of ${ability.name}"
                options=${(isKnown(catalogue, carried) ? catalogue.abilities[carried.id] : []).map(({ rank }) => [rank, rank])}
                value=${carried.rank}
                onChange=${(rank) => set(abilities.with(slot, { ...carried, rank }))}
              />
              <button class="quiet small" aria-label="Remove ${ability.name}" onClick=${() => set(abilities.toSpliced(slot, 1))}>✕</button>
            </div>
            ${
              isKnown(catalogue, carried)
                ? html`<${AbilityFigures} ability=${ability} /><${AbilityText} ability=${ability} catalogue=${catalogue} figures=${buffs} />`
                : html`<p class="refusal">This server's rules have no such ability.</p>`
            }
          </div>
        </article>`;
      })}
      ${abilities.length < catalogue.slots && html`<p class="empty">Room for ${catalogue.slots - abilities.length} more.</p>`}
    </section>
    <section class="panel shop">
      <h2>${titled(unit.role)}'s own</h2>
      <div class="offers">${own.map(offer)}</div>
      ${own.includes(pointed) && about("inline")}
      <h2>To borrow <small>${borrowed} of ${catalogue.max_borrowed}</small></h2>
      <div class="offers">${borrowable.map(offer)}</div>
      ${borrowable.includes(pointed) && about("inline")}
      ${[...own, ...borrowable].includes(pointed) && about("floating")}
    </section>`;
}

export default function Builder() {
  useTitle("Teams");
  const [saves, setSaves] = useState(0);
  const { data, error } = useLiveLoad(
    () => Promise.all([loadCatalogue(), call("teams:list")]),
    [saves, useStore(chosenTeam)],
  );
  if (!data) return html`<${Waiting} error=${error} />`;
  return html`<${Workbench} catalogue=${data[0]} ...${data[1]} onSaved=${() => setSaves(saves + 1)} />`;
}

function Workbench({ catalogue, teams, presets, onSaved }) {
  const mine = (preset) => ({ ...preset, name: `My ${preset.name}`, summary: "" });
  const starts = new Map([
    ...teams.map((one) => [`Yours: ${one.name}`, one]),
    ...Object.values(presets).map((one) => [`Preset: ${one.name}`, mine(one)]),
  ]);
  const team = useStore(draft)?.units ? draft.get() : [...starts.values()][0];
  const [index, setIndex] = useState(0);
  const units = JSON.stringify({ units: team.units });
  const checked = useLoad(() => ask("/teams/check", units), [units]);
  const unit = team.units[index];
  const figures = checked.error ? undefined : checked.data?.figures[index];
  const onChange = (next, kind) => edit(team, { ...team, units: team.units.with(index, next) }, kind && kind + index);
  const forbidden = checked.error && !checked.stale && checked.error.code === "refused";

  return html`<div class="page builder">
    <h1>Team builder</h1>
    <${Shelf} ...${{ team, teams, starts, onSaved }} />
    ${forbidden ? html`<p class="refusal" role="alert">${sentence(checked.error.message)}</p>` : checked.error?.code === "offline" && html`<${Failure} error=${checked.error} />`}
    <${Proving} units=${units} allowed=${!forbidden} />
    <${Choice}
      label="Unit"
      kind="members"
      options=${team.units.map((one, place) => [
        place,
        html`<${Portrait} role=${one.role} />
          <span><b>${titled(one.role)}</b><span class="line dim">${titled(one.race)}</span></span>
          <span class="kit">${one.abilities.map((carried) => html`<${Tile} ability=${shown(catalogue, carried)} />`)}</span>`,
      ])}
      value=${index}
      onChange=${setIndex}
    />
    <div class="bench">
      <section class="panel stack">
        <${Identity} unit=${unit} catalogue=${catalogue} onChange=${onChange} />
        <h2>Attributes</h2>
        <${Triangle} weights=${unit.weights} attributes=${figures?.attributes} onChange=${(weights) => onChange({ ...unit, weights }, "weights")} />
        <${Figures} figures=${figures} />
      </section>
      <${Loadout} buffs=${figures?.buffs} unit=${unit} catalogue=${catalogue} onChange=${onChange} />
    </div>
  </div>`;
}
