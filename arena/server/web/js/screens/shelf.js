// The builder's bar: a team's name and history, and the ways in which it is saved, opened and deleted.
import { html, useState } from "../../vendor/preact.js";
import { ask } from "../http.js";
import { call } from "../net.js";
import { Question, Send, useSend } from "../send.js";
import { chosenTeam, draft, edits, useStore } from "../store.js";
import { download, FileButton, go, Select, toast, useKeys } from "../ui.js";
import { edit, redo, undo } from "./drafting.js";
import { resendChoices } from "./setup.js";

const UNNAMED = "My team";

function freeName(name, teams) {
  let number = 2;
  const numbered = () => `${name.slice(0, 36)} ${number}`;
  while (teams.some((one) => one.name === numbered())) number += 1;
  return numbered();
}

/** `starts` are the teams to start from, by label. */
export function Shelf({ team, teams, starts, onSaved }) {
  const { past, undone } = useStore(edits);
  const [question, setQuestion] = useState(null);
  const named = { ...team, name: team.name.trim() || UNNAMED };
  useKeys({ "ctrl+z": undo, "ctrl+shift+z": redo, "ctrl+y": redo }, "input:not([type=range]), dialog");

  async function save(version, replace, then) {
    const saved = await call("teams:save", { team: version, replace });
    draft.set({ ...version, name: saved.team.name });
    chosenTeam.set(`saved:${saved.team.name}`);
    onSaved();
    await resendChoices();
    toast(`Saved. ${saved.team.name} is now your team.`);
    then?.();
  }
  const saveOrAsk = (then) => () =>
    save(named, false, then).catch((error) => {
      if (error.code !== "name_taken") throw error;
      const beside = async () =>
        save({ ...named, name: freeName(named.name, (await call("teams:list")).teams) }, false, then);
      setQuestion({
        title: "Replace the saved team?",
        children: html`You already have a team called <bdi>${named.name}</bdi>, which differs from this one.`,
        answers: [
          ["Keep both", beside, "primary"],
          ["Replace", () => save(named, true, then), "danger"],
        ],
      });
    });

  const stored = teams.find(({ name }) => name === named.name);
  async function remove() {
    await call("teams:delete", { name: stored.name });
    edit(team, stored);
    draft.set(stored);
    onSaved();
    await resendChoices();
    toast("Deleted. It stays on this page, so Save brings it back.");
  }
  const deleting = {
    title: "Delete the saved team?",
    children: html`<bdi>${named.name}</bdi> is removed from your account.`,
    answers: [["Delete", remove, "danger"]],
  };
  const load = useSend(async (file) => {
    const opened = await ask("/teams/check", file).catch((error) => (error.team ? error : Promise.reject(error)));
    edit(team, opened.team);
    toast(`Opened ${file.name}. ${opened.ok ? "Save" : "Mend and save"} it to play it.`);
  });

  return html`<section class="panel toolbar" aria-label="The team">
    <label class="field grow"><span>Team name</span>
      <input value=${team.name} placeholder=${UNNAMED} maxlength="40" onInput=${(event) => edit(team, { ...team, name: event.target.value }, "name")} />
    </label>
    <${Select}
      label="Start from"
      options=${[["", "Choose…"], ...[...starts.keys()].map((key) => [key, key])]}
      value=""
      onChange=${(key) => key && edit(team, starts.get(key))}
    />
    <div class="row">
      <button disabled=${!past.length} aria-keyshortcuts="Control+Z" onClick=${undo}>Undo</button>
      <button disabled=${!undone.length} aria-keyshortcuts="Control+Shift+Z" onClick=${redo}>Redo</button>
      <${Send} class="primary" work=${saveOrAsk(() => go("/"))}>Save and play<//>
      <${Send} work=${saveOrAsk()}>Save<//>
      <${FileButton} onFile=${load}>Import<//>
      <button onClick=${() => download(`${named.name}.json`, `${JSON.stringify(named, null, 2)}\n`)}>Export</button>
      ${stored && html`<button class="quiet" onClick=${() => setQuestion(deleting)}>Delete</button>`}
    </div>
    ${question && html`<${Question} ...${question} onClose=${() => setQuestion(null)} />`}
  </section>`;
}
