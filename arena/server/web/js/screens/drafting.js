// The team being built, with its history. Both outlast a reload.
import { draft, edits } from "../store.js";

const KEPT = 40;
const PAUSE = 1000;
let last = {};

/** Replace `team`, the one on show. Quick changes of one `kind`, such as typing or dragging, undo as one. */
export function edit(team, next, kind) {
  if (JSON.stringify(team) === JSON.stringify(next)) return;
  if (!kind || kind !== last.kind || performance.now() - last.at > PAUSE)
    edits.set({ past: [...edits.get().past, team].slice(-KEPT), undone: [] });
  last = { kind, at: performance.now() };
  draft.set(next);
}

function step(from, to) {
  const history = edits.get();
  if (!history[from].length) return;
  last = {};
  edits.set({ [from]: history[from].slice(0, -1), [to]: [...history[to], draft.get()] });
  draft.set(history[from].at(-1));
}

export const undo = () => step("past", "undone");
export const redo = () => step("undone", "past");
