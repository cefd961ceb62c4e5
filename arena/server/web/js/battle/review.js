// One side's winning chances through a battle, and its costliest choices.
import { html } from "../../vendor/preact.js";
import { ask } from "../http.js";
import { classes, Failure, useLoad } from "../ui.js";
import { actionText, percent, sideName, unitName } from "../words.js";

const [WIDTH, HEIGHT] = [300, 120];
const reviews = new WeakMap();

/** A review takes the server a moment, so each file's are kept. */
async function loadReview(file, team, signal) {
  const kept = reviews.get(file) ?? reviews.set(file, []).get(file);
  kept[team] ??= await ask(`/study/review?side=${team}`, file, { signal });
  return kept[team];
}

function Graph({ chances, mistakes, step, last, limit, onStep }) {
  const x = (at) => (WIDTH * at) / Math.max(1, last);
  const y = (chance) => HEIGHT * (1 - chance);
  const line = [...chances, { ...chances.at(-1), step: Math.max(1, last) }]
    .map((point) => [x(point.step), y(point.chance)])
    .join(" ");
  const before = (at) => chances.findLast((point) => point.step <= at) ?? chances[0];
  function onClick(event) {
    const { left, width } = event.currentTarget.getBoundingClientRect();
    onStep(Math.round((last * (event.clientX - left)) / width));
  }
  const told = chances.map(({ turn, chance }) => `turn ${turn + 1}: ${percent(chance)}`).join(", ");
  return html`<p class="chance"><b>${percent(before(step).chance)}</b> <span class="dim">at turn ${Math.min(before(step).turn + 1, limit ?? Infinity)}</span></p>
    <svg class="graph" viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="Winning chances: ${told}" onClick=${onClick}>
      <polygon class="won" points="0,${HEIGHT} ${line} ${WIDTH},${HEIGHT}" />
      <path class="even" d="M0 ${HEIGHT / 2}H${WIDTH}" />
      <polyline points=${line} />
      <path class="now" d="M${x(step)} 0V${HEIGHT}" />
      ${mistakes.map((mistake, place) => {
        const middle = [
          Math.max(8, x(mistake.step)),
          Math.max(9, Math.min(HEIGHT - 9, y(before(mistake.step).chance))),
        ];
        return html`<g class="slip" transform="translate(${middle})"><circle r="8" /><text y="4">${place + 1}</text></g>`;
      })}
    </svg>`;
}

export function Review({ file, replay, team, step, onStep, onMistake }) {
  const { data, error, stale } = useLoad((signal) => loadReview(file, team, signal), [file, team]);
  const { frames, catalogue, players, actions } = replay;
  let content = error
    ? html`<${Failure} error=${error} />`
    : html`<p class="dim" role="status">Going over the battle…</p>`;
  if (data && !stale) {
    content = html`${data.chances.length > 0 && html`<${Graph} ...${data} step=${step} last=${actions.length} limit=${frames[0].view.turn_limit} onStep=${onStep} />`}
      <h3>Costliest choices</h3>
      ${!data.mistakes.length && html`<p class="dim">None stands out.</p>`}
      ${data.mistakes.map((mistake, place) => {
        const { view } = frames[mistake.step];
        return html`<button class=${classes("mistake", mistake.step === step && "current")} onClick=${() => onMistake(mistake)}>
          <span class="slip-number">${place + 1}</span>
          <span>
            <b>Turn ${view.turn + 1}, ${unitName(view, view.active)}: −${percent(mistake.loss)}</b>
            <span class="line dim">Played: ${actionText(mistake.played, view, catalogue)}</span>
            <span class="line better">Better: ${actionText(mistake.better, view, catalogue)}</span>
          </span>
        </button>`;
      })}`;
  }
  return html`<div class="pane scrolls review" tabindex="0" role="group" aria-label="Review">
    <h3>Winning chances of ${sideName(
      players.map((name) => ({ name })),
      team,
      team,
    )}</h3>
    <p class="dim">As the champion judges them. A draw counts a half.</p>
    ${content}
  </div>`;
}
