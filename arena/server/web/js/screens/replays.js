// A replay at an address: #/replay/MATCH/STEP/SIDE, or #/replay/file for one from disk.
import { html } from "../../vendor/preact.js";
import { ReplayViewer } from "../battle/replay.js";
import { home, refusal, request } from "../http.js";
import { call } from "../net.js";
import { store } from "../store.js";
import { copy, download, useLoad, Waiting } from "../ui.js";

export const openedFile = store(null);

async function fetchReplay(match) {
  if (match === "file") {
    if (openedFile.get()) return openedFile.get();
    throw refusal({ code: "not_found", message: "a replay from disk has to be opened again after a reload" });
  }
  const response = await request(`/replays/${encodeURIComponent(match)}.json`);
  if (response.ok) return response.blob();
  throw refusal(await response.json().catch(() => ({ code: "not_found", message: "there is no such match" })));
}

export default function Replays({ path: [match = "", step = "0", side = "both"] }) {
  const { data, error } = useLoad(() => Promise.all([fetchReplay(match), call("bots:list")]), [match]);
  if (!data) return html`<${Waiting} error=${error} back="#/watch" />`;
  const [file, { agents, levels }] = data;
  const tools = (at) =>
    match !== "file" &&
    html`<button class="quiet" onClick=${() => copy(`${home}#/replay/${match}/${at.step}/${at.side}`)}>Copy link</button>
      <button class="quiet" onClick=${() => download(`arena-${match}.json`, file)}>Download</button>`;
  return html`<${ReplayViewer}
    key="${step}/${side}"
    file=${file}
    agents=${[...new Set([...agents, ...levels].map(({ name }) => name))]}
    start=${{ step: Number.parseInt(step, 10) || 0, side: ["0", "1"].includes(side) ? side : "both" }}
    tools=${tools}
    address=${`/replay/${match}`}
    back="#/watch"
  />`;
}
