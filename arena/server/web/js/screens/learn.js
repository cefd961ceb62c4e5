// The game in two minutes.
import { html } from "../../vendor/preact.js";
import { RULE_ICONS } from "../battle/pressure.js";
import { loadCatalogue } from "../http.js";
import { Send } from "../send.js";
import { Icon, useLoad, useTitle } from "../ui.js";
import { titled } from "../words.js";
import { playGuided } from "./guided.js";

const LESSONS = [
  [
    "skull",
    "The aim",
    "Fell all three enemies before the last turn ends. If both teams still stand then, it is a draw, however the health stands.",
  ],
  [
    "end_turn",
    "Turns",
    "One unit acts each turn, in the order shown above the board. Cooldowns and effects count these turns, so a full round is about six.",
  ],
  [
    "cooldown",
    "The clock",
    "A turn that outlasts the clock above the board is ended for you, and a few of those in a row lose the match.",
  ],
  [
    "energy",
    "Energy and mana",
    "Steps and abilities cost energy, which refills every turn. Abilities also cost mana, which comes back slowly.",
  ],
  [
    "range",
    "Range and sight",
    "A diagonal step counts as one. Walls block sight, and units do not. Hatched cells are in range but hidden.",
  ],
  [
    "dice",
    "Luck",
    "A blow can miss, be dodged, be blocked or be critical. You see its chance and its damage before you commit.",
  ],
  [
    "invisible",
    "Secrets",
    "An enemy's abilities are hidden until it uses them. An invisible enemy shows as a ghost where it was last seen.",
  ],
];
// The rules themselves are in the server's words, since a host chooses them.
const SIGNS = {
  frenzy: "The line above the board shows how far it has risen, and every forecast includes it.",
  blaze: "Nothing shields from it. Burning cells glow orange, and those about to catch are dashed.",
};
const KEYS = [
  ["1–7", "Pick an ability; again for its next target"],
  ["Arrows", "Move the cursor on the board, or step through a replay"],
  ["Enter", "Walk to the cursor, or use the ability there"],
  ["Esc", "Put the ability away"],
  ["E", "End the turn"],
  ["Space", "Play or pause a replay"],
];

export default function Learn() {
  useTitle("Learn");
  const rules = Object.entries(useLoad(loadCatalogue, []).data?.ruleset.rules ?? {});
  const lessons = [
    ...LESSONS,
    ...rules.map(([rule, text]) => [RULE_ICONS[rule], titled(rule), `${text} ${SIGNS[rule]}`]),
  ];
  return html`<div class="page">
    <h1>How to play</h1>
    <p class="lead">The quickest way to learn is a short battle with a guide at your side.</p>
    <div><${Send} class="primary large" work=${playGuided}>
      <${Icon} name="learn" />Play a guided first battle
    <//></div>
    <div class="cards lessons">
      ${lessons.map(([icon, title, text]) => html`<section class="panel"><h2><${Icon} name=${icon} />${title}</h2><p>${text}</p></section>`)}
    </div>
    <section class="panel">
      <h2>Keys</h2>
      <dl class="shortcuts">${KEYS.map(([key, text]) => html`<div><dt><kbd>${key}</kbd></dt><dd>${text}</dd></div>`)}</dl>
      <p class="dim">On a touch screen, tap once to see what would happen and again to do it.</p>
    </section>
  </div>`;
}
