// The end of a match: who won, what each unit did, and what next.
import { html } from "../../vendor/preact.js";
import { Send } from "../send.js";
import { alter, session } from "../session.js";
import { useStore } from "../store.js";
import { Dialog, go, Icon, Name, Portrait } from "../ui.js";
import { count, reasonText, sideName, undecided, unitName, whole } from "../words.js";
import { Bar } from "./mind.js";
import { sideOf } from "./tokens.js";

export function Rematch({ match }) {
  const offer = useStore(session).offers.find((one) => one.match === match);
  async function ask() {
    const answer = await alter("match:rematch", { match });
    if (answer.match) go(`/match/${answer.match}`);
  }
  if (offer?.mine) return html`<${Send} work=${() => alter("invite:cancel")}>Rematch offered. Withdraw it<//>`;
  return html`<${Send} class="primary" work=${ask}><${Icon} name="swords" />${offer ? "Accept the rematch" : "Rematch"}<//>`;
}

export function outcomeTitle({ result, team, players }) {
  if (result.winner === null) return undecided(result);
  return team === null ? `${sideName(players, result.winner, 0)} wins` : result.winner === team ? "Victory" : "Defeat";
}

export function Result({ frame, home, log, onClose }) {
  const { result, team, view, players, match } = frame;
  const mood = result.winner === null ? "scales" : team === null || result.winner === team ? "trophy" : "skull";
  const dealt = view.units.map((_, index) =>
    log.reduce((sum, event) => sum + (event.type === "damage" && event.source === index ? event.amount : 0), 0),
  );
  // After a reload the log of a long match lacks its beginning.
  const since = log.find((event) => event.type === "turn")?.turn;
  const change = players[team]?.rating_change;
  const side = (which) => html`<div>
    <h3><${Name} player=${players[which]} /></h3>
    ${[0, 1, 2].map((place) => {
      const index = 3 * which + place;
      return html`<p class="feat ${view.units[index].health ? "" : "dead"}">
        <${Portrait} role=${view.units[index].role} side=${sideOf(index, home)} />
        <span>${unitName(view, index)}${!view.units[index].health && html` <small class="dim">fell</small>`}<${Bar} value=${dealt[index]} most=${Math.max(...dealt)} /></span>
        <b>${whole(dealt[index])}</b>
      </p>`;
    })}
  </div>`;
  return html`<${Dialog} title=${outcomeTitle(frame)} kind="result ${mood}" onClose=${onClose}>
    <span class="crest"><${Icon} name=${mood} /></span>
    <p class="dim">${reasonText(result, players, home)} ${count(Math.min(view.turn + 1, view.turn_limit ?? Infinity), "turn")} played.</p>
    ${change != null && html`<p class="rating">Rating ${players[team].rating + change} (${change < 0 ? "−" : "+"}${Math.abs(change)})</p>`}
    ${frame.kind === "queue" && team !== null && html`<p class="dim">A rematch is not rated.</p>`}
    <p class="eyebrow">Damage dealt${since > 1 && ` since turn ${since}`}</p>
    <div class="feats">${side(home)}${side(1 - home)}</div>
    <div class="row">
      ${team !== null && html`<${Rematch} match=${match} />`}
      <a class="button" href="#/replay/${match}/0/${team ?? "both"}"><${Icon} name="watch" />Replay</a>
      <a class="button" href="#/">Lobby</a>
    </div>
  <//>`;
}
