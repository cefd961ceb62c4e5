// The end of a match: who won, what each unit did, and what next.
import { html, useState } from "../../vendor/preact.js";
import { call, useEvent } from "../net.js";
import { Dialog, Icon, Name, Portrait, attempt, go } from "../ui.js";
import { count, reasonText, undecided, unitName, whole } from "../words.js";
import { Bar } from "./mind.js";
import { sideOf } from "./tokens.js";

/** The label and the handler of a rematch button. */
export function useRematch(match) {
  const [state, setState] = useState("Rematch");
  useEvent("rematch:offered", (offer) => offer.match === match && setState("Accept the rematch"));
  const ask = attempt(async () => {
    const answer = await call("match:rematch", { match });
    if (answer.match) go(`/match/${answer.match}`);
    else setState("Rematch offered…");
  });
  return html`<button class="primary" onClick=${ask}><${Icon} name="swords" />${state}</button>`;
}

export function outcomeTitle({ result, team, players }) {
  if (result.winner === null) return undecided(result);
  return team === null ? `${players[result.winner].name} wins` : result.winner === team ? "Victory" : "Defeat";
}

export function Result({ frame, home, log, rematch, onClose }) {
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
    <p class="dim">${reasonText(result)} ${count(Math.min(view.turn + 1, view.turn_limit ?? Infinity), "turn")} played.</p>
    ${change != null && html`<p class="rating">Rating ${players[team].rating + change} (${change < 0 ? "−" : "+"}${Math.abs(change)})</p>`}
    <p class="eyebrow">Damage dealt${since > 1 && ` since turn ${since}`}</p>
    <div class="feats">${side(home)}${side(1 - home)}</div>
    <div class="row">
      ${team !== null && rematch}
      <a class="button" href="#/replay/${match}/0/${team ?? "both"}"><${Icon} name="watch" />Replay</a>
      <a class="button" href="#/">Lobby</a>
    </div>
  <//>`;
}
