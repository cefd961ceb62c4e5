// Every ability, by role and rank.
import { html, useState } from "../../vendor/preact.js";
import { AbilityFigures, AbilityHead, AbilityText, RAW_FIGURES } from "../battle/cards.js";
import { loadCatalogue } from "../http.js";
import { Choice, Icon, Portrait, useLoad, useTitle, Waiting } from "../ui.js";
import { effectAt, titled } from "../words.js";

export default function Abilities() {
  useTitle("Abilities");
  const { data: catalogue, error } = useLoad(loadCatalogue, []);
  const [role, setRole] = useState("");
  const [rank, setRank] = useState(3);
  const [search, setSearch] = useState("");
  if (!catalogue) return html`<${Waiting} error=${error} />`;

  const all = Object.values(catalogue.abilities);
  const wording = ({ name, kind, text, effects }) =>
    [name, kind, text, ...effects.map((id) => effectAt(catalogue, { id, rank }).text)].join(" ").toLowerCase();
  const found = all
    .map((ranks) => ranks[rank - 1])
    .filter((ability) => (!role || ability.role === role) && wording(ability).includes(search.trim().toLowerCase()));
  const roles = catalogue.roles.map((one) => [one, html`<${Icon} name=${one} />${titled(one)}`]);
  return html`<div class="page">
    <h1>Abilities</h1>
    <section class="panel toolbar" aria-label="Filters">
      <label class="field grow"><span>Search</span>
        <input type="search" placeholder="stunned, heals, magic…" onInput=${(event) => setSearch(event.target.value)} />
      </label>
      <div class="field"><span>Rank</span>
        <${Choice} label="Rank" options=${all[0].map((one) => [one.rank, one.rank])} value=${rank} onChange=${setRank} />
      </div>
      <${Choice} label="Role" kind="pills" options=${[["", "All"], ...roles]} value=${role} onChange=${setRole} />
    </section>
    <p class="dim" role="status">${found.length} of ${all.length} abilities</p>
    <p class="dim">${RAW_FIGURES} In a battle, the forecast counts them all.</p>
    ${[...Map.groupBy(found, (ability) => ability.role)].map(
      ([owner, abilities]) => html`<section key=${owner} class="shelf">
        <h2><${Portrait} role=${owner} />${titled(owner)}</h2>
        <div class="cards">
          ${abilities.map(
            (ability) => html`<article class="panel card">
              <${AbilityHead} ability=${ability} /><${AbilityFigures} ability=${ability} />
              <${AbilityText} ability=${ability} catalogue=${catalogue} />
              ${ability.borrowable && html`<p class="tag">Other roles may borrow it</p>`}
            </article>`,
          )}
        </div>
      </section>`,
    )}
  </div>`;
}
