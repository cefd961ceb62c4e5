// A forecast in words: its sum in a line, and each outcome with its chance.
import { html } from "../../vendor/preact.js";
import { count, effectAt, percent, span, statsText, unitName, whole } from "../words.js";

const HOW = {
  miss: "miss",
  dodge: "dodged",
  crit: "critical",
  block: "blocked",
  immune: "unharmed",
  resisted: "resists an effect",
  fizzle: "fizzles",
  bump: "runs into something",
  no_cooldown: "no cooldown",
};
const SHOWN_OUTCOMES = 8;

/** Never 0% for what can happen, nor 100% for what may not. */
export const odds = (chance) => (chance < 0.005 ? "<1%" : chance > 0.995 && chance < 0.9999 ? ">99%" : percent(chance));

const widest = (spans) => [Math.min(...spans.map(([low]) => low)), Math.max(...spans.map(([, high]) => high))];
const lasting = (catalogue, [id, turns]) =>
  effectAt(catalogue, { id }).name + (turns ? ` for ${count(turns, "turn")}` : "");
const names = (catalogue, ids) =>
  [...Map.groupBy(ids, String)]
    .map(([id, stacks]) => effectAt(catalogue, { id }).name + (stacks.length > 1 ? ` ×${stacks.length}` : ""))
    .join(", ");

function poolText(pool, [low, high] = [0, 0]) {
  if (high <= 0) return low < 0 && `loses ${span([Math.abs(high), -low])} ${pool}`;
  return `gains ${span([low, high])} ${pool}`;
}

function outcomeText(outcome, catalogue) {
  const { how = [], damage, healing, gains = {}, loses, to, dies } = outcome;
  const parts = [
    ...how.map((name) => HOW[name]),
    damage && `${span(damage)} damage`,
    healing && `heals ${span(healing)}`,
    poolText("mana", outcome.mana),
    poolText("energy", outcome.energy),
    ...Object.entries(gains).map((gain) => lasting(catalogue, gain)),
    loses && `loses ${names(catalogue, loses)}`,
    to && `moves to ${to}`,
    dies && "dies",
  ];
  return parts.filter(Boolean).join(", ") || "nothing";
}

/** What happens if it lands. */
export function summaryText(forecast, catalogue) {
  const { outcomes, gains } = forecast;
  const pool = (name) => {
    const spans = outcomes.flatMap((one) => (one[name] ? [one[name]] : []));
    return spans.length > 0 && poolText(name, widest(spans));
  };
  const possible = new Set(outcomes.flatMap((one) => Object.keys(one.gains ?? {})).filter((id) => !(id in gains)));
  const parts = [
    forecast.damage[1] > 0 && `${span(forecast.damage)} damage`,
    forecast.healing[1] > 0 && `heals ${span(forecast.healing)}`,
    pool("mana"),
    pool("energy"),
    forecast.dies !== "no" && (forecast.dies === "yes" ? "kills" : "may kill"),
    ...Object.entries(gains).map((gain) => lasting(catalogue, gain)),
    possible.size > 0 && `may gain ${names(catalogue, [...possible])}`,
    forecast.may_lose.length > 0 && `may lose ${names(catalogue, forecast.may_lose)}`,
    forecast.to && `moves to ${forecast.to}`,
    outcomes.some((one) => one.how?.includes("no_cooldown")) && "no cooldown",
    forecast.scorch > 0 && `burns for ${whole(forecast.scorch)} when the turn ends`,
  ];
  return parts.filter(Boolean).join(", ");
}

function UnitOutcomes({ forecast, scene: { view, catalogue } }) {
  const { outcomes, unit } = forecast;
  const rest = outcomes.slice(SHOWN_OUTCOMES);
  const stats = outcomes.find((one) => one.stats)?.stats;
  const unchanged = !stats && Object.keys(forecast.gains).some((id) => effectAt(catalogue, { id }).scales);
  const row = (one) => html`<li><b>${odds(one.chance)}</b><span>${outcomeText(one, catalogue)}</span></li>`;
  return html`<h3>${unitName(view, unit)}</h3>
    <ul>${outcomes.slice(0, SHOWN_OUTCOMES).map(row)}</ul>
    ${rest.length > 0 && html`<details><summary>${rest.length} rarer</summary><ul>${rest.map(row)}</ul></details>`}
    ${stats && html`<p class="dim">In the likeliest case that changes them: ${statsText(stats)}.</p>`}
    ${unchanged && html`<p class="dim">Its stats would stay as they are.</p>`}`;
}

export const Outcomes = ({ aim, scene }) =>
  html`<section class="outcomes" aria-label="Every outcome">
    ${aim.forecasts.map((forecast) => html`<${UnitOutcomes} forecast=${forecast} scene=${scene} />`)}
  </section>`;
