// The layout that a live match, a replay and the labeller share.
//
// A `scene` is {view, home, catalogue, players, order, over, endsAt, kind, figures}; `home` is the team drawn as yours.
import { html } from "../../vendor/preact.js";
import { useTail } from "../ui.js";
import { sideName } from "../words.js";
import { Board } from "./board.js";
import { PressureBar } from "./pressure.js";
import { Players, Team, TurnBar } from "./roster.js";
import { sideOf } from "./tokens.js";

export const Stage = ({ title, step, scene, aiming, board, overlay, controls, tools, children }) =>
  html`<div class="stage" data-step=${step}>
    <h1 class="unseen-text">${title}</h1>
    <div class="centre">
      <${Players} scene=${scene} />
      <${TurnBar} scene=${scene} />
      <${PressureBar} scene=${scene} />
      <div class="pit"><${Board} scene=${scene} aiming=${aiming} ...${board} />${overlay}</div>
    </div>
    <div class="dock">${controls}</div>
    <div class="aside">${children}</div>
    <div class="teams">
      <${Team} scene=${scene} team=${1 - scene.home} aiming=${aiming} />
      <${Team} scene=${scene} team=${scene.home} aiming=${aiming} />
      <div class="tools">${tools}</div>
    </div>
  </div>`;

const SHOWN_LINES = 300;

export function Log({ events, scene: { home, players }, silent }) {
  const named = (text) => text.replace(/^Team ([01])\b/, (_, team) => sideName(players, Number(team), home));
  const lines = [...events.entries()].filter(([, event]) => event.type !== "end_turn").slice(-SHOWN_LINES);
  const list = useTail(events.length);
  return html`<div class="log" ref=${list} role="log" aria-live=${silent ? "off" : "polite"} aria-label="Battle log" tabindex="0">
    ${lines.map(([key, event]) => html`<p key=${key} class="log-${event.type} ${sideOf(event.unit, home)}">${named(event.text)}</p>`)}
    ${!lines.length && html`<p class="dim">The battle begins.</p>`}
  </div>`;
}
