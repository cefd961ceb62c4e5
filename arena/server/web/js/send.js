// The one way to send: it ignores a second press, shows that it is waiting, and offers to try again.
import { html, useRef, useState } from "../vendor/preact.js";
import { spendPress } from "./presses.js";
import { Dialog, dropOffer, sentence, toast } from "./ui.js";

// A quicker answer needs no sign, and a redraw would only delay it.
const NOTICEABLE = 200;
const PASSING = ["offline", "unavailable", "failed", "internal"];

/** `work` as a function that is safe to call from any press. It gives undefined if it was ignored or refused. */
export function useSend(work) {
  const [busy, setBusy] = useState(false);
  const state = useRef({ running: false }).current;
  async function send(...given) {
    if (state.running) return;
    state.running = true;
    spendPress();
    dropOffer();
    const timer = setTimeout(() => setBusy(true), NOTICEABLE);
    try {
      return await work(...given);
    } catch (error) {
      if (!error.code) throw error;
      const retry = PASSING.includes(error.code) && { label: "Try again", run: () => send(...given) };
      toast(sentence(error.message), "error", retry);
    } finally {
      clearTimeout(timer);
      state.running = false;
      setBusy(false);
    }
  }
  return Object.assign(send, { busy });
}

export function Send({ work, children, ...rest }) {
  const send = useSend(work);
  return html`<button type="button" aria-busy=${String(send.busy)} onClick=${() => send()} ...${rest}>${children}</button>`;
}

/** `work` gets the fields by name, and the form. `button` is the label of the one that sends it. */
export function Form({ work, button, kind = "", children, ...rest }) {
  const send = useSend(work);
  function onSubmit(event) {
    event.preventDefault();
    send(Object.fromEntries(new FormData(event.target)), event.target);
  }
  return html`<form onSubmit=${onSubmit} ...${rest}>
    ${children}<button class=${kind} aria-busy=${String(send.busy)}>${button}</button>
  </form>`;
}

/** A question before something that cannot be undone. `answers` are [label, work, class]. */
export const Question = ({ title, answers, decline = "Cancel", onClose, children }) =>
  html`<${Dialog} title=${title} onClose=${onClose}>
    <p>${children}</p>
    <div class="row">
      <button onClick=${onClose}>${decline}</button>
      ${answers.map(([label, work, kind]) => html`<${Send} class=${kind} work=${() => work().then(onClose)}>${label}<//>`)}
    </div>
  <//>`;
