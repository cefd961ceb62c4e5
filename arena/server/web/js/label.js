// The page of `arena label`: pick the best action in each position, and it is saved as a sample.
import { html, render, useEffect, useState } from "../vendor/preact.js";
import { useAiming } from "./battle/aiming.js";
import { Hand } from "./battle/hand.js";
import { Inspector } from "./battle/inspector.js";
import { Mind, useMind } from "./battle/mind.js";
import { ReplayViewer } from "./battle/replay.js";
import { Stage } from "./battle/stage.js";
import { ask } from "./http.js";
import { useSend } from "./send.js";
import { Choice, FileButton, Icon, sentence, Toasts, toast, useKeys, Waiting } from "./ui.js";
import { actionIcon, actionKey, actionText, count, spaced } from "./words.js";

const SUGGESTION_KEYS = ["a", "n"];

const Tally = ({ counts }) =>
  html`<section class="panel tally" aria-label="Samples by behaviour">
    <h2>Samples by behaviour</h2>
    <dl class="stats">
      ${Object.entries(counts).map(([name, samples]) => html`<div><dt>${sentence(spaced(name))}</dt><dd>${samples}</dd></div>`)}
    </dl>
  </section>`;

function Position({ state, send }) {
  const { view, catalogue, options, order, legal, minds, label } = state;
  const home = view.team;
  const players = [0, 1].map((team) => ({ name: team === home ? "Your side" : "The enemy" }));
  const scene = { view, home, catalogue, players, order };
  const text = (action) => actionText(action, view, catalogue);
  const choose = async (action) => (await send("choose", JSON.stringify(action))) && toast(`Saved: ${text(action)}`);
  const aiming = useAiming(view, options, ([action]) => choose(action));
  const [tab, setTab] = useState("actions");
  const [pointed, setPointed] = useState(null);
  const mind = useMind(minds.find(({ agent }) => agent === tab));
  useKeys({
    ...Object.fromEntries(minds.map(({ action }, place) => [SUGGESTION_KEYS[place], () => choose(action)])),
    s: () => send("skip"),
    u: () => send("undo"),
  });
  const pointing = (action) => ({
    onClick: () => choose(action),
    onPointerEnter: () => setPointed({ view, action }),
    onfocus: () => setPointed({ view, action }),
    onPointerLeave: () => setPointed(null),
    onblur: () => setPointed(null),
  });
  const disagree = new Set(minds.map(({ action }) => actionKey(action))).size > 1;
  const idea = pointed?.view === view ? { actions: [pointed.action] } : mind.idea;
  const tabs = [["actions", `Legal (${legal.length})`], ...minds.map(({ agent }) => [agent, sentence(agent)])];

  return html`<${Stage}
    title="Labelling"
    step=${state.number}
    scene=${scene}
    aiming=${aiming}
    board=${{ idea }}
    controls=${html`<${Hand} scene=${scene} aiming=${aiming} index=${view.active} status="to act" busy=${send.busy} />`}
    tools=${html`<${Tally} counts=${state.counts} />`}
  >
    ${(aiming.ability || aiming.subject !== null) && html`<${Inspector} scene=${scene} aiming=${aiming} />`}
    <section class="panel suggestions" aria-label="Suggestions">
      <h2>${disagree ? "The AIs disagree" : "The AIs agree"}</h2>
      ${label && html`<p class="refusal">Labelled before as ${text(label)}. A new choice replaces that.</p>`}
      ${minds.map(
        ({ agent, action }, place) => html`<button aria-keyshortcuts=${SUGGESTION_KEYS[place]} ...${pointing(action)}>
          <kbd>${SUGGESTION_KEYS[place].toUpperCase()}</kbd><span class="dim">${sentence(agent)}</span>${text(action)}
        </button>`,
      )}
      <div class="row">
        <button class="grow" onClick=${() => send("skip")}><kbd>S</kbd>Skip</button>
        <button class="grow" disabled=${!state.can_undo} onClick=${() => send("undo")}><kbd>U</kbd>Undo</button>
      </div>
    </section>
    <section class="panel tabbed studying" aria-label="Actions and reasons">
      <${Choice} label="Panel" kind="tabs" options=${tabs} value=${tab} onChange=${setTab} />
      <div class="pane scrolls">
        ${
          tab === "actions"
            ? html`<div class="choices">
              ${legal.map(
                ({ action, behaviour }) => html`<button ...${pointing(action)}>
                  <${Icon} name=${actionIcon(action)} /><span class="grow">${text(action)}</span><small class="dim">${spaced(behaviour)}</small>
                </button>`,
              )}
            </div>`
            : html`<${Mind} state=${mind} scene=${scene} />`
        }
      </div>
    </section>
  <//>`;
}

function Labeller() {
  const [state, setState] = useState(null);
  const [error, setError] = useState(null);
  const [replay, setReplay] = useState(null);
  const [browsing, setBrowsing] = useState(false);

  async function exchange(verb, body = "{}", extra = {}) {
    const query = new URLSearchParams({ number: state?.number, rules: state?.rules, ...extra });
    const answer = await ask(`/label/${verb}?${query}`, body, { headers: { "X-Key": location.hash.slice(1) } });
    setState({ catalogue: state?.catalogue, ...answer });
  }
  /** Whether it was done. */
  const send = useSend(async (...given) => {
    try {
      await exchange(...given);
      return true;
    } catch (refused) {
      await exchange("show").catch(() => {}); // Another tab may have moved on.
      throw refused;
    }
  });
  useEffect(() => void exchange("show").catch(setError), []);

  const open = useSend(async (file) => {
    await ask("/study/frames", file);
    setReplay({ file, start: { step: 0, side: "both" } });
    setBrowsing(true);
  });
  async function take(start) {
    if (!(await send("take", replay.file, { step: start.step }))) return;
    setReplay({ ...replay, start });
    setBrowsing(false);
  }
  const tools = ({ over, ...start }) =>
    html`<button class="primary grow" disabled=${over} onClick=${() => take(start)}>Label this position</button>`;

  let screen = html`<${Waiting} error=${error} back=${location.hash} />`;
  if (browsing)
    screen = html`<${ReplayViewer} key=${replay.file} ...${replay} agents=${state.agents} tools=${tools} back=${location.hash} />`;
  else if (state) screen = html`<${Position} state=${state} send=${send} />`;
  const total = state && Object.values(state.counts).reduce((sum, samples) => sum + samples);
  return html`<header class="top label-top">
      <span class="brand"><${Icon} name="swords" /><span>Arena</span></span>
      ${
        state &&
        html`<p><bdi>${state.file}</bdi><b class="tag" data-total=${total}>${count(total, "sample")}</b></p>
        <div class="row">
          ${replay && html`<button onClick=${() => setBrowsing(!browsing)}>${browsing ? "Back to labelling" : "Back to the replay"}</button>`}
          <${FileButton} onFile=${open}>Open a replay<//>
        </div>`
      }
    </header>
    <main>${screen}</main>
    <${Toasts} />`;
}

render(html`<${Labeller} />`, document.getElementById("app"));
