// The lobby's chat, or a match's.
import { html, useEffect, useState } from "../../vendor/preact.js";
import { account, call, link, refreshAccount, useEvent } from "../net.js";
import { useStore } from "../store.js";
import { Name, attempt, toast, useTail } from "../ui.js";

export function Chat({ match = null, readOnly = false }) {
  const [lines, setLines] = useState([]);
  const me = useStore(account);
  const { epoch } = useStore(link);
  const list = useTail(lines.at(-1));
  const add = (more) =>
    setLines((old) =>
      [...new Map([...old, ...more].map((line) => [line.id, line])).values()].sort((a, b) => a.id - b.id).slice(-100),
    );
  useEffect(
    () =>
      void call("chat:history", { match }).then(
        ({ messages }) => add(messages),
        () => {},
      ),
    [epoch],
  );
  useEvent("chat:message", (line) => line.match === match && add([line]));

  const send = attempt(async (event) => {
    event.preventDefault();
    const input = event.target.elements.text;
    if (!input.value.trim()) return;
    await call("chat:send", { match, text: input.value });
    input.value = "";
  });
  const mute = attempt(async (player) => {
    await call("chat:mute", { player: player.id });
    await refreshAccount();
    toast(`${player.name} is muted. Undo that on your account page.`);
  });
  const heard = lines.filter((line) => !me.muted.some(({ id }) => id === line.player.id));
  return html`<div class="pane chat">
    <div class="log" ref=${list} role="log" aria-label="Chat" tabindex="0">
      ${heard.map(
        ({ id, player, text }) => html`<p key=${id}>
          <b><${Name} player=${player} /></b> <bdi class="said">${text}</bdi>
          ${player.id !== me.player.id && html`<button class="mute" aria-label="Mute ${player.name}" onClick=${() => mute(player)}>mute</button>`}
        </p>`,
      )}
      ${!heard.length && html`<p class="dim">Nobody has said anything yet.</p>`}
    </div>
    ${
      !readOnly &&
      html`<form onSubmit=${send}>
      <input name="text" aria-label="Message" placeholder="Say something" maxlength="300" autocomplete="off" />
      <button>Send</button>
    </form>`
    }
  </div>`;
}
