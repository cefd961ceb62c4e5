// The lobby's chat, or a match's.
import { html, useState } from "../../vendor/preact.js";
import { call, useEvent } from "../net.js";
import { Form, Send } from "../send.js";
import { alter, session } from "../session.js";
import { useStore } from "../store.js";
import { Failure, Name, toast, useLiveLoad, useTail } from "../ui.js";

/** `revision` changes when a line may have lost its writer, or its writer their name. */
export function Chat({ match = null, readOnly = false, revision }) {
  const me = useStore(session);
  const [fresh, setFresh] = useState([]);
  async function load() {
    const { messages } = await call("chat:history", { match });
    // A line that came before this was asked for, and is not in it, has been erased.
    setFresh((now) => now.filter((line) => !fresh.includes(line)));
    return messages;
  }
  const { data: earlier = [], error } = useLiveLoad(load, [revision]);
  useEvent("chat:message", (line) => line.match === match && setFresh((now) => [...now.slice(-99), line]));
  const lines = [...new Map([...fresh, ...earlier].map((line) => [line.id, line])).values()].sort(
    (a, b) => a.id - b.id,
  );
  const list = useTail(lines.at(-1)?.id);

  async function send({ text }, form) {
    if (!text.trim()) return;
    await call("chat:send", { match, text });
    const input = form.elements.text;
    if (input.value.startsWith(text)) input.value = input.value.slice(text.length); // More may have been typed.
  }
  async function mute(player) {
    await alter("chat:mute", { player: player.id });
    toast(`${player.name} is muted. Undo that on your account page.`);
  }
  const heard = lines.filter((line) => !me.muted.some(({ id }) => id === line.player.id));
  const speakers = [me.player, ...heard.map((line) => line.player)];
  return html`<div class="pane chat">
    ${match && html`<p class="dim public">Anyone can read this chat, during the match and for a week after.</p>`}
    <div class="log" ref=${list} role="log" aria-label="Chat" tabindex="0">
      ${heard.map(
        ({ id, player, text }) => html`<p key=${id}>
          <b><${Name} player=${player} among=${speakers} /></b> <bdi class="said">${text}</bdi>
          ${player.id !== me.player.id && html`<${Send} class="mute" aria-label="Mute ${player.name}" work=${() => mute(player)}>mute<//>`}
        </p>`,
      )}
      ${!heard.length && (error ? html`<${Failure} error=${error} />` : html`<p class="dim">Nobody has said anything yet.</p>`)}
    </div>
    ${
      !readOnly &&
      html`<${Form} work=${send} button="Send">
      <input name="text" aria-label="Message" placeholder="Say something" maxlength="300" autocomplete="off" />
    <//>`
    }
  </div>`;
}
