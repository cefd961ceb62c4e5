// Lists of matches and of players.
import { html, useEffect, useRef, useState } from "../../vendor/preact.js";
import { call, mention, useEvent } from "../net.js";
import { session } from "../session.js";
import { link, useStore } from "../store.js";
import { Choice, Failure, Name, useLiveLoad } from "../ui.js";
import { ago, KINDS, sideName, undecided } from "../words.js";

const PAGE = 10;
const SETTLING = 3000;

/** The lobby as it changes, for as long as the screen shows. */
export function useLobby() {
  const [lobby, setLobby] = useState(null);
  const { epoch } = useStore(link);
  useEvent("lobby:update", setLobby);
  useEffect(() => void call("lobby:join").then(setLobby, () => {}), [epoch]);
  useEffect(() => () => mention("lobby:leave"), []);
  return lobby;
}

/** A value that follows another at most every few seconds, since on a busy server each change costs a request. */
export function useSettled(value) {
  const [settled, setSettled] = useState(value);
  const since = useRef(0);
  useEffect(() => {
    const timer = setTimeout(
      () => {
        since.current = performance.now();
        setSettled(value);
      },
      since.current + SETTLING - performance.now(),
    );
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

const Versus = ({ players, among }) =>
  html`<span class="grow"><${Name} player=${players[0]} among=${among} /> <span class="dim">v</span> <${Name} player=${players[1]} among=${among} /></span>`;

export const LiveMatches = ({ lobby }) =>
  lobby?.matches.length
    ? html`<ul class="rows">
        ${lobby.matches.map(
          ({ match, players, kind }) => html`<li key=${match}>
            <a href="#/match/${match}">
              <span class="live" />
              <${Versus} players=${players} among=${lobby.matches.flatMap((one) => one.players)} />
              <small class="dim">${KINDS[kind]}</small>
            </a>
          </li>`,
        )}
      </ul>`
    : html`<p class="empty">No match is being played right now.</p>`;

function usePages(event, key, revision, request = {}) {
  const [offset, setOffset] = useState(0);
  const { match, player } = useStore(session);
  // One more than a page, to learn whether another follows.
  const { data, error } = useLiveLoad(
    () => call(event, { limit: PAGE + 1, offset, ...request }),
    [offset, revision, match, player.name],
  );
  const rows = data?.[key] ?? [];
  const pager = html`<div class="row">
    ${offset > 0 && html`<button class="quiet small" onClick=${() => setOffset(offset - PAGE)}>Previous</button>`}
    ${rows.length > PAGE && html`<button class="quiet small" onClick=${() => setOffset(offset + PAGE)}>Next</button>`}
  </div>`;
  const empty = (text) =>
    error ? html`<${Failure} error=${error} />` : html`<p class="empty">${data ? text : "Loading…"}</p>`;
  return { rows: rows.slice(0, PAGE), offset, pager, empty, me: player };
}

export function History() {
  const { rows, pager, empty, me } = usePages("history:get", "matches");
  if (!rows.length) return empty("Your finished matches will be here, each with its replay.");
  return html`<ul class="rows">
      ${rows.map(({ match, players, result, ended_at }) => {
        const team = players.findIndex(({ id }) => id === me.id);
        const outcome = result.winner === null ? undecided(result) : result.winner === team ? "Won" : "Lost";
        const change = players[team]?.rating_change;
        return html`<li key=${match}>
          <a href="#/replay/${match}/0/${Math.max(team, 0)}">
            <span class="outcome ${outcome.toLowerCase()}">${outcome}</span>
            <span class="grow"><${Name} player=${players[team === 0 ? 1 : 0]} among=${rows.flatMap((one) => one.players)} /></span>
            <small class="dim">${change != null && `${change < 0 ? "−" : "+"}${Math.abs(change)} · `}${ago(ended_at)}</small>
          </a>
        </li>`;
      })}
    </ul>
    ${pager}`;
}

export function FinishedExhibitions({ lobby }) {
  const live = lobby?.matches.filter(({ kind }) => kind === "exhibition").map(({ match }) => match);
  const { rows, pager, empty } = usePages("exhibitions:get", "matches", useSettled(String(live)));
  if (!rows.length) return empty("Finished matches between two AIs are listed here for a week.");
  return html`<ul class="rows">
      ${rows.map(
        ({ match, players, result, ended_at }) => html`<li key=${match}>
          <a href="#/replay/${match}">
            <${Versus} players=${players} />
            <small class="dim">${result.winner === null ? undecided(result) : `${sideName(players, result.winner, 0)} won`} · ${ago(ended_at)}</small>
          </a>
        </li>`,
      )}
    </ul>
    ${pager}`;
}

const BOARDS = [
  [false, "People"],
  [true, "Bots"],
];

export function Leaderboard({ revision }) {
  const [bots, setBots] = useState(false);
  return html`<${Choice} label="Leaderboard of" options=${BOARDS} value=${bots} onChange=${setBots} />
    <${Ranking} key=${bots} bots=${bots} revision=${revision} />`;
}

function Ranking({ bots, revision }) {
  const { rows, offset, pager, empty, me } = usePages("leaderboard:get", "players", revision, { bots });
  if (!rows.length)
    return empty(bots ? "No bot has played a rated match yet." : "Nobody has played a rated match yet. Be the first.");
  return html`<table>
      <thead><tr><th>#</th><th>Player</th><th>Rating</th><th><abbr title="Wins, draws and losses">W–D–L</abbr></th></tr></thead>
      <tbody>
        ${rows.map(
          (player, place) => html`<tr class=${player.id === me.id ? "mine" : ""}>
            <td>${player.provisional ? "–" : offset + place + 1}</td>
            <td><${Name} player=${player} among=${[me, ...rows]} /></td>
            <td>${player.rating}${player.provisional && html`<abbr title="Provisional: too few matches yet">?</abbr>`}</td>
            <td>${player.wins}–${player.draws}–${player.losses}</td>
          </tr>`,
        )}
      </tbody>
    </table>
    ${pager}`;
}
