// Choosing a team, a map and a bot, and starting a match with them.
import { html } from "../../vendor/preact.js";
import { call } from "../net.js";
import { useSend } from "../send.js";
import { alter, joinQueue, session } from "../session.js";
import { chosenMap, chosenTeam, tempo, useStore } from "../store.js";
import { go, Portrait, Select, sentence } from "../ui.js";
import { spaced, titled } from "../words.js";

const BOT_PACE = 0.3;

export async function loadChoices() {
  const [bots, teams, maps] = await Promise.all(["bots:list", "teams:list", "maps:list"].map((event) => call(event)));
  return { ...bots, ...teams, ...maps };
}

/** A team's key is "" for any preset, "random", "preset:ID" or "saved:NAME". */
function teamsByKey({ teams, forbidden, presets }) {
  return new Map([
    ["", { name: "Surprise me", summary: "One of the presets, picked by lot.", send: null }],
    ...teams.map((team) => {
      const fault = Object.hasOwn(forbidden, team.name) && forbidden[team.name];
      return [
        `saved:${team.name}`,
        { ...team, name: `${team.name} (${fault ? "not allowed here" : "yours"})`, fault, send: team },
      ];
    }),
    ...Object.entries(presets).map(([id, team]) => [`preset:${id}`, { ...team, send: id }]),
    ["random", { name: "Random builds", summary: "Three units built by the dice.", send: "random" }],
  ]);
}

export const teamToSend = (choices, key) => teamsByKey(choices).get(key)?.send ?? null;
export const mapToSend = ({ maps }) => (Object.hasOwn(maps, chosenMap.get()) ? chosenMap.get() : Object.keys(maps)[0]);

export function TeamPicker({ choices, value, onChange, label = "Your team", isOwn = false }) {
  const teams = teamsByKey(choices);
  if (isOwn) teams.set("", { name: "Its own choice", summary: "The team that it brings, or else a preset." });
  const key = teams.has(value) ? value : "";
  const { units, summary, fault } = teams.get(key);
  return html`<div class="picker">
    <${Select} label=${label} options=${[...teams].map(([one, { name }]) => [one, name])} value=${key} onChange=${onChange} />
    <p class="dim">
      ${units && html`<span class="trio">${units.map(({ role }) => html`<${Portrait} role=${role} />`)}</span>`}
      ${summary || units.map(({ role }) => titled(role)).join(", ")}
    </p>
    ${fault && html`<p class="refusal">This server's rules forbid it: ${fault}. <a href="#/teams">Mend it</a></p>`}
  </div>`;
}

/** Bring an open link or search into line with the team and the map now chosen. */
export async function resendChoices() {
  const { invitation, queued } = session.get();
  if (!invitation && !queued) return;
  const choices = await loadChoices();
  const team = teamToSend(choices, chosenTeam.get());
  if (invitation) await alter("invite:create", { team, map: mapToSend(choices) });
  if (queued) await joinQueue(team);
}

/** A handler that sets a store of the player's choice, and tells the server if that is waiting with the old one. */
export function useChoosing(chosen) {
  const resend = useSend(async () => {
    // A choice made meanwhile is a second press, which would be ignored.
    for (let sent; sent !== chosen.get(); await resendChoices()) sent = chosen.get();
  });
  return (value) => {
    chosen.set(value);
    resend();
  };
}

export const OwnTeamPicker = ({ choices }) =>
  html`<${TeamPicker} choices=${choices} value=${useStore(chosenTeam)} onChange=${useChoosing(chosenTeam)} />`;

export function MapPicker({ choices }) {
  useStore(chosenMap);
  const style = mapToSend(choices);
  return html`<div class="picker">
    <${Select} label="Map" options=${Object.keys(choices.maps).map((name) => [name, titled(name)])} value=${style} onChange=${useChoosing(chosenMap)} />
    <p class="dim">${choices.maps[style]}</p>
  </div>`;
}

function Setting({ name, schema, value, onChange }) {
  const label = sentence(spaced(name));
  const help = schema.description && html`<small class="dim">${schema.description}</small>`;
  const { type, minimum = schema.exclusiveMinimum, maximum = schema.exclusiveMaximum } = schema;
  if (schema.enum) {
    const options = schema.enum.map((option) => [String(option), titled(String(option))]);
    const pick = (text) => onChange(schema.enum.find((option) => String(option) === text));
    return html`<${Select} label=${label} options=${options} value=${String(value)} onChange=${pick} />`;
  }
  if (type === "number" && schema.minimum !== undefined && schema.maximum !== undefined) {
    return html`<label class="field">
      <span>${label}: ${value}</span>
      <input type="range" min=${minimum} max=${maximum} step="0.05" value=${value} onInput=${(event) => onChange(event.target.valueAsNumber)} />
      ${help}
    </label>`;
  }
  const input =
    type === "boolean"
      ? html`<input type="checkbox" checked=${value} onChange=${(event) => onChange(event.target.checked)} />`
      : html`<input
          type="number"
          required
          min=${minimum}
          max=${maximum}
          step=${type === "integer" ? 1 : "any"}
          value=${value}
          onChange=${(event) => event.target.value !== "" && onChange(event.target.valueAsNumber)}
        />`;
  const bounds = minimum !== undefined && maximum !== undefined ? ` (${minimum} to ${maximum})` : "";
  return html`<label class="field"><span>${label}${bounds}</span>${input}${help}</label>`;
}

/** `bot` is {agent, settings} or {level}, with the key of its `team`. */
export function BotPicker({ choices, bot, onChange, label = "Opponent" }) {
  const options = [
    ...choices.levels.map(({ name, rating }) => [`level:${name}`, `Level: ${titled(name)} (${rating})`]),
    ...choices.agents.map(({ name, hosted }) => [`agent:${name}`, `${hosted ? "Hosted" : "Agent"}: ${name}`]),
  ];
  const agent = choices.agents.find(({ name }) => name === bot.agent);
  function pick(option) {
    const [, kind, name] = option.match(/^(\w+):(.*)$/);
    onChange({ team: bot.team, [kind]: name });
  }
  return html`<div class="picker">
      <${Select} label=${label} options=${options} value=${agent ? `agent:${bot.agent}` : `level:${bot.level}`} onChange=${pick} />
      ${agent && html`<p class="dim">${agent.summary}</p>`}
    </div>
    <${TeamPicker} label="${label}'s team" choices=${choices} isOwn=${agent?.hosted} value=${bot.team} onChange=${(team) => onChange({ ...bot, team })} />
    <div class="settings">
      ${Object.entries(agent?.settings.properties ?? {}).map(
        ([name, schema]) =>
          html`<${Setting}
            key=${bot.agent + name}
            name=${name}
            schema=${schema}
            value=${bot.settings?.[name] ?? schema.default}
            onChange=${(value) => onChange({ ...bot, settings: { ...bot.settings, [name]: value } })}
          />`,
      )}
    </div>`;
}

export async function playBot(wish) {
  const { match } = await call("match:bot", { ...wish, pace: BOT_PACE * tempo() });
  go(`/match/${match}`);
  return match;
}
