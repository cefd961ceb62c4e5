// Stepping through a finished battle, from either side or with nothing hidden.
import { html, useEffect, useMemo, useState } from "../../vendor/preact.js";
import { ask } from "../http.js";
import { tempo } from "../store.js";
import { Choice, Failure, Select, useAddress, useKeys, useLoad, useTitle, Waiting } from "../ui.js";
import { actionText, reasonText, sideName, teamOf, undecided } from "../words.js";
import { useAiming } from "./aiming.js";
import { durationOf } from "./effects.js";
import { Inspector } from "./inspector.js";
import { Mind, useMind, useThought } from "./mind.js";
import { Review } from "./review.js";
import { Log, Stage } from "./stage.js";

const SHAPES = {
  first: "M3 3h2v10H3zM13 3v10L6 8z",
  back: "M11 3v10L4 8z",
  play: "M4 2v12l10-6z",
  pause: "M4 3h3v10H4zM9 3h3v10H9z",
  next: "M5 3v10l7-5z",
  last: "M11 3h2v10h-2zM3 3v10l7-5z",
};
const Key = ({ shape, label, ...rest }) =>
  html`<button aria-label=${label} title=${label} ...${rest}>
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=${SHAPES[shape]} /></svg>
  </button>`;

/** `tools({step, side, over})` adds buttons of the page that shows it. Its `address`, if any, follows the step. */
export function ReplayViewer({ file, start, back, ...rest }) {
  const [side, setSide] = useState(start.side);
  const { data, error } = useLoad(
    async (signal) => ({ ...(await ask(`/study/frames?side=${side}`, file, { signal })), side }),
    [file, side],
  );
  if (!data) return html`<${Waiting} error=${error} back=${back} />`;
  return html`${error && html`<${Failure} error=${error} />`}<${Viewer} replay=${data} file=${file} firstStep=${start.step} setSide=${setSide} ...${rest} />`;
}

function Viewer({ replay, file, firstStep, setSide, agents, tools, address }) {
  const { frames, actions, catalogue, side, result } = replay;
  const last = actions.length;
  const clamp = (wanted) => Math.max(0, Math.min(last, wanted));
  // Only a step forward is acted out.
  const [{ step, animated }, setPlace] = useState({ step: clamp(firstStep), animated: false });
  const [playing, setPlaying] = useState(false);
  const [tab, setTab] = useState(side === "both" ? "log" : "review");
  const [chosenAgent, setAgent] = useState(null);
  const [better, setBetter] = useState(null);
  const goTo = (wanted) => setPlace({ step: clamp(wanted), animated: wanted === step + 1 });
  function jump(wanted) {
    setPlaying(false);
    goTo(wanted);
  }
  function togglePlay() {
    if (step === last) goTo(0);
    setPlaying(!playing);
  }
  function showMistake(mistake) {
    setBetter(mistake);
    jump(mistake.step);
  }
  useAddress(address && `${address}/${step}/${side}`);

  const { view, order, events } = frames[step];
  const home = side === "1" ? 1 : 0;
  const players = replay.players.map((name) => ({ name }));
  const scene = { view, home, catalogue, players, order, over: step === last };
  const aiming = useAiming(view, null);
  useTitle(`Replay: ${replay.players.join(" v ")}`);

  useEffect(() => {
    if (!playing) return;
    if (step === last) return setPlaying(false);
    const timer = setTimeout(() => goTo(step + 1), Math.max(60, durationOf(events) * tempo()));
    return () => clearTimeout(timer);
  }, [playing, step]);

  const turnStart = (turn) => frames.findIndex((frame) => frame.view.turn >= turn);
  useKeys({
    ArrowLeft: () => jump(step - 1),
    ArrowRight: () => jump(step + 1),
    PageUp: () => jump(turnStart(frames[Math.max(0, step - 1)].view.turn)),
    PageDown: () => jump(turnStart(view.turn + 1) < 0 ? last : turnStart(view.turn + 1)),
    Home: () => jump(0),
    End: () => jump(last),
    " ": togglePlay,
  });

  const actor = replay.players[teamOf(view.active)];
  const agent = chosenAgent ?? (agents.includes(actor) ? actor : "tree");
  const thinking = tab === "mind" && !playing && step < last;
  const thought = useThought(thinking && `/study/mind?step=${step}&agent=${encodeURIComponent(agent)}`, file);
  const mind = useMind(thought.stale ? null : thought.data);

  const acted = useMemo(() => (animated ? [{ ...frames[step], seq: step }] : []), [frames, step, animated]);
  const log = useMemo(() => frames.slice(0, step + 1).flatMap((frame) => frame.events), [frames, step]);
  const ending = !result
    ? "The replay ends here."
    : `${result.winner === null ? undecided(result) : `${sideName(players, result.winner, home)} wins`}. ${result.reason === "wipe_out" ? "" : reasonText(result, players, home)}`;
  const sides = [
    ["both", "Everything"],
    ...players.map((_, team) => [String(team), html`As <bdi>${sideName(players, team, home)}</bdi>`]),
  ];
  const advice = tab === "review" && better?.step === step ? { actions: [better.better] } : null;

  return html`<${Stage}
    title="Replay of ${replay.players.join(" against ")}"
    step=${step}
    scene=${scene}
    aiming=${aiming}
    board=${{ frames: acted, idea: advice ?? mind.idea, takesArrows: false }}
    tools=${tools({ step, side, over: step === last })}
    controls=${html`<section class="controls scrubber" aria-label="Replay controls">
      <div class="transport">
        <${Key} shape="first" label="Start" onClick=${() => jump(0)} />
        <${Key} shape="back" label="Previous action" onClick=${() => jump(step - 1)} />
        <${Key} shape=${playing ? "pause" : "play"} label=${playing ? "Pause" : "Play"} class="primary" onClick=${togglePlay} />
        <${Key} shape="next" label="Next action" onClick=${() => jump(step + 1)} />
        <${Key} shape="last" label="End" onClick=${() => jump(last)} />
      </div>
      <input type="range" aria-label="Action" min="0" max=${last} value=${step} onInput=${(event) => jump(event.target.valueAsNumber)} />
      <${Choice} label="Whose view" options=${sides} value=${side} onChange=${setSide} />
      <p class="dim">${step === last ? ending : `Action ${step} of ${last}`}</p>
    </section>`}
  >
    ${(tab === "log" || aiming.subject !== null) && html`<${Inspector} scene=${scene} aiming=${aiming} />`}
    <section class="panel tabbed ${tab === "log" ? "" : "studying"}" aria-label="Study">
      <${Choice} label="Panel" kind="tabs" options=${[
        ["review", "Review"],
        ["mind", "AI's mind"],
        ["log", "Log"],
      ]} value=${tab} onChange=${setTab} />
      <div class=${tab === "log" ? "pane" : "unseen-text"}><${Log} events=${log} scene=${scene} silent=${!animated} /></div>
      ${
        tab === "mind" &&
        html`<div class="pane scrolls">
        <${Select} label="Ask" options=${agents.map((name) => [name, name])} value=${agent} onChange=${setAgent} />
        ${
          thinking
            ? html`<p class="dim">Played here: ${actionText(actions[step], view, catalogue)}</p>
              <${Mind} state=${mind} scene=${scene} error=${!thought.stale && thought.error} />`
            : html`<p class="dim">${playing ? "Pause to see its reasons." : "The battle is over. Step back to a decision."}</p>`
        }
      </div>`
      }
      ${
        tab === "review" &&
        html`<${Review} ...${{ file, replay, step }} team=${home} onStep=${jump} onMistake=${showMistake} />`
      }
    </section>
  <//>`;
}
