// Lists of matches and of players.
import { html, useEffect, useState } from "../../vendor/preact.js";
import { account, call, link, mention, useEvent } from "../net.js";
import { useStore } from "../store.js";
import { Name, useLoad } from "../ui.js";
import { ago, undecided } from "../words.js";

const KINDS = { queue: "rated", bot: "against a bot", friend: "friendly", exhibition: "AI against AI" };
const PAGE = 10;

/** The lobby as it changes, for as long as the screen shows. */
export function useLobby() {
  const [lobby, setLobby] = useState(null);
  const { epoch } = useStore(link);
  useEvent("lobby:update", setLobby);
  useEffect(() => void call("lobby:join").then(setLobby, () => {}), [epoch]);
  useEffect(() => () => mention("lobby:leave"), []);
  return lobby;
}

export const LiveMatches = ({ lobby }) =>
  lobby?.matches.length
    ? html`<ul class="rows">
        ${lobby.matches.map(
          ({ match, players, kind }) => html`<li key=${match}>
            <a href="#/match/${match}">
              <span class="live" />
              <span class="grow"><${Name} player=${players[0]} /> <span class="dim">v</span> <${Name} player=${players[1]} /></span>
              <small class="dim">${KINDS[kind]}</small>
            </a>
          </li>`,
        )}
      </ul>`
    : html`<p class="empty">No match is being played right now.</p>`;

function usePages(event, key) {
  const [offset, setOffset] = useState(0);
  const { epoch } = useStore(link);
  const { match, player } = useStore(account);
  // One more than a page, to learn whether another follows.
  const { data } = useLoad(() => call(event, { limit: PAGE + 1, offset }), [offset, epoch, match, player.name]);
  const rows = data?.[key] ?? [];
  const pager = html`<div class="row">
    ${offset > 0 && html`<button class="quiet small" onClick=${() => setOffset(offset - PAGE)}>Previous</button>`}
    ${rows.length > PAGE && html`<button class="quiet small" onClick=${() => setOffset(offset + PAGE)}>Next</button>`}
  </div>`;
  return { rows: rows.slice(0, PAGE), offset, pager, me: player };
}

export function History() {
  const { rows, pager, me } = usePages("history:get", "matches");
  if (!rows.length) return html`<p class="empty">Your finished matches will be here, each with its replay.</p>`;
  return html`<ul class="rows">
      ${rows.map(({ match, players, result, ended_at }) => {
        const team = players.findIndex(({ id }) => id === me.id);
        const outcome = result.winner === null ? undecided(result) : result.winner === team ? "Won" : "Lost";
        const change = players[team]?.rating_change;
        return html`<li key=${match}>
          <a href="#/replay/${match}/0/${Math.max(team, 0)}">
            <span class="outcome ${outcome.toLowerCase()}">${outcome}</span>
            <span class="grow"><${Name} player=${players[team === 0 ? 1 : 0]} /></span>
            <small class="dim">${change != null && `${change < 0 ? "−" : "+"}${Math.abs(change)} · `}${ago(ended_at)}</small>
          </a>
        </li>`;
      })}
    </ul>
    ${pager}`;
}

export function Leaderboard() {
  const { rows, offset, pager, me } = usePages("leaderboard:get", "players");
  if (!rows.length) return html`<p class="empty">Nobody has played a rated match yet. Be the first.</p>`;
  return html`<table>
      <thead><tr><th>#</th><th>Player</th><th>Rating</th><th><abbr title="Wins, draws and losses">W–D–L</abbr></th></tr></thead>
      <tbody>
        ${rows.map(
          (player, place) => html`<tr class=${player.id === me.id ? "mine" : ""}>
            <td>${player.provisional ? "–" : offset + place + 1}</td>
            <td><${Name} player=${player} /></td>
            <td>${player.rating}${player.provisional && html`<abbr title="Provisional: too few matches yet">?</abbr>`}</td>
            <td>${player.wins}–${player.draws}–${player.losses}</td>
          </tr>`,
        )}
      </tbody>
    </table>
    ${pager}`;
}
