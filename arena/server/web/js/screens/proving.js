// The builder's test of a team against the presets.
import { html, useState } from "../../vendor/preact.js";
import { ask } from "../http.js";
import { useSend } from "../send.js";
import { percent } from "../words.js";

/** `units` is the team as it is sent. A result stays on show after a change, but says that it is an old one. */
export function Proving({ units, allowed }) {
  const [test, setTest] = useState(null);
  const run = useSend(async () => setTest({ units, ...(await ask("/teams/test", units)) }));
  const stale = test && test.units !== units;
  return html`<section class="panel proving" aria-label="Test against the presets">
    <button disabled=${!allowed} aria-busy=${String(run.busy)} onClick=${() => run()}>${run.busy ? "Playing…" : "Test against the presets"}</button>
    <div class="grow" role="status">
      ${
        test
          ? html`<p>
              ${stale && "Before your changes: "}<b data-score>${percent(test.score)}</b>${" "}
              (95% interval ${test.interval.map((end) => percent(end)).join(" to ")}) over ${test.games} battles:${" "}
              ${test.wins} won, ${test.draws} drawn, ${test.losses} lost.
            </p>
            <p class="dim">${test.presets.map(({ name, score }) => `${name} ${percent(score)}`).join(" · ")}</p>`
          : html`<p class="dim">An AI plays your team against every preset, for a few seconds. 50% is as good as they are.</p>`
      }
    </div>
  </section>`;
}
