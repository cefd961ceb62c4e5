// Any agent's reasons: named scores, a value for each action, its best lines, and values on the board.
import { html, useLayoutEffect, useRef, useState } from "../../vendor/preact.js";
import { ask } from "../http.js";
import { Choice, classes, Failure, Icon, sentence } from "../ui.js";
import { actionIcon, actionKey, actionText, brief, spaced, unitName } from "../words.js";

const SHOWN_ACTIONS = 8;

/**
 * {data, error} from an address, with the `view` that it was asked for. One question is open at a time, so an
 * agent that thinks more slowly than the screen moves skips positions, and meanwhile its last answer is `stale`.
 */
export function useThought(address, file, view) {
  const [answer, setAnswer] = useState({});
  const asking = useRef(false);
  useLayoutEffect(() => {
    if (!address || asking.current || answer.address === address) return;
    asking.current = true;
    ask(address, file)
      .then(
        (data) => ({ data }),
        (error) => ({ error: Object.assign(error, { retry: () => setAnswer({}) }) }),
      )
      .then((part) => {
        asking.current = false;
        setAnswer({ address, view, ...part });
      });
  }, [address, answer]);
  return { ...answer, stale: answer.address !== address };
}

/** The state behind a Mind panel, with the `idea` that the board draws for it. */
export function useMind(mind) {
  const [pointed, setPointed] = useState(null);
  const [boardName, setBoardName] = useState();
  const name = boardName === "" || mind?.boards[boardName] ? boardName : Object.keys(mind?.boards ?? {})[0];
  const usual =
    mind &&
    (mind.lines.find((line) => actionKey(line.actions[0]) === actionKey(mind.action))?.actions ?? [mind.action]);
  const idea = mind && { heat: mind.boards[name], actions: pointed?.mind === mind ? pointed.actions : usual };
  return { mind, idea, boardName: name, setBoardName, show: (actions) => setPointed(actions && { mind, actions }) };
}

export const Bar = ({ value, most }) =>
  html`<span class="bar"><span class=${value < 0 ? "below" : ""} style=${{ width: `${(100 * Math.abs(value)) / (most || 1)}%` }} /></span>`;

const largest = (values) => Math.max(...values.map(Math.abs));

export function Mind({ state, scene: { view, catalogue }, error }) {
  const { mind, show } = state;
  const [all, setAll] = useState(false);
  if (!mind) return error ? html`<${Failure} error=${error} />` : html`<p class="dim">Thinking…</p>`;
  const text = (action) => actionText(action, view, catalogue);
  const pointing = (actions) => ({
    onPointerEnter: () => show(actions),
    onfocus: () => show(actions),
    onPointerLeave: () => show(null),
    onblur: () => show(null),
  });
  const isChosen = ({ action }) => actionKey(action) === actionKey(mind.action);
  // An agent may count up (a gain) or down (a distance), so the list starts from the end nearer its choice.
  const values = [...mind.values].sort((a, b) => b.value - a.value);
  if (values.findIndex(isChosen) > (values.length - 1) / 2) values.reverse();
  values.sort((a, b) => isChosen(b) - isChosen(a));
  const scores = Object.entries(mind.scores);
  const boards = Object.keys(mind.boards).map((name) => [name, sentence(spaced(name))]);
  return html`<div class="mind">
    <p class="verdict">
      <${Icon} name=${actionIcon(mind.action)} />
      <span><span class="line dim">As ${unitName(view, view.active)}, ${mind.agent} would play</span><b>${text(mind.action)}</b><span class="line dim">${sentence(mind.summary)}</span></span>
    </p>
    ${
      boards.length > 0 &&
      html`<h3>On the board</h3>
      <${Choice} label="Values on the board" kind="pills" options=${[...boards, ["", "None"]]} value=${state.boardName} onChange=${state.setBoardName} />`
    }
    ${scores.length > 0 && html`<h3>Scores</h3>`}
    ${scores.map(
      ([name, value]) =>
        html`<p class="score">
          <span>${sentence(spaced(name))}</span><${Bar} value=${value} most=${largest(Object.values(mind.scores))} /><b>${brief(value)}</b>
        </p>`,
    )}
    ${mind.lines.length > 0 && html`<h3>Best lines</h3>`}
    ${mind.lines.map(
      (line) => html`<button class="plan" ...${pointing(line.actions)}>
        <span>${line.actions.map(text).join(" › ")}</span><b>${brief(line.value)}</b>
      </button>`,
    )}
    ${values.length > 0 && html`<h3>Each action's ${mind.measure}</h3>`}
    ${values.slice(0, all ? undefined : SHOWN_ACTIONS).map(
      (one) => html`<button class=${classes("score", isChosen(one) && "chosen")} ...${pointing([one.action])}>
        <span>${text(one.action)}</span><${Bar} value=${one.value} most=${largest(values.map(({ value }) => value))} /><b>${brief(one.value)}</b>
      </button>`,
    )}
    ${
      values.length > SHOWN_ACTIONS &&
      html`<button class="quiet small" onClick=${() => setAll(!all)}>${all ? "Show fewer" : `Show all ${values.length}`}</button>`
    }
  </div>`;
}
