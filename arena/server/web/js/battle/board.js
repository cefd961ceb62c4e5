// The board, and how a mouse, a finger or a keyboard points at it.
import { html, useRef } from "../../vendor/preact.js";
import { useKeys } from "../ui.js";
import { Effects } from "./effects.js";
import { CELL, Floor, SIDE, turned, VIEW_BOX, Walls } from "./ground.js";
import { AirMarks, GroundMarks, Heat, LineMarks } from "./marks.js";
import { Blaze } from "./pressure.js";
import { Tokens } from "./tokens.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const onBoard = (cell) => cell.every((value) => value >= 0 && value < SIDE);

/** `frames` are the last few actions, whose effects may still be in the air. `idea` is an AI's {heat, actions}. */
export function Board({ scene, aiming, frames = [], idea, takesArrows = true }) {
  const { view, home, catalogue } = scene;
  const flipped = home === 1;
  const svg = useRef();
  const element = useRef();

  function cellUnder(event) {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.current.getScreenCTM().inverse());
    const cell = [Math.floor(x / CELL), Math.floor(y / CELL)];
    return onBoard(cell) ? turned(cell, flipped) : null;
  }
  function onClick(event) {
    const cell = cellUnder(event);
    if (cell) aiming.press(cell);
    else aiming.point(null);
  }
  const from = aiming.cursor ?? view.units[view.active].at ?? [4, 4];
  const moveCursor = (step) => () => {
    const next = turned(from, flipped).map((value, axis) => value + step[axis]);
    if (onBoard(next)) aiming.point(turned(next, flipped));
    element.current.focus({ preventScroll: true });
  };
  // Wherever the focus is, but for fields and for lists that the arrows scroll.
  const arrows = Object.entries(takesArrows ? ARROWS : {}).map(([key, step]) => [key, moveCursor(step)]);
  useKeys(Object.fromEntries(arrows), "input, select, dialog, .log, .scrolls");
  function onKeyDown(event) {
    if (!aiming.options || (event.key !== "Enter" && event.key !== " ")) return;
    event.preventDefault();
    if (!event.repeat) aiming.choose(from);
  }
  function onContextMenu(event) {
    if (!aiming.picked) return;
    event.preventDefault();
    aiming.cancel();
  }

  return html`<div
    class="board ${aiming.plan && !aiming.plan.refusal ? "armed" : ""}"
    id="board"
    ref=${element}
    role="application"
    tabindex="0"
    aria-label=${takesArrows ? "The board. Arrow keys move the cursor, and Enter acts on its cell." : "The board"}
    onKeyDown=${onKeyDown}
  >
    <svg viewBox=${VIEW_BOX} aria-hidden="true"><${Floor} flipped=${flipped} /><${Blaze} pressure=${view.pressure} flipped=${flipped} /></svg>
    <svg
      class="action"
      ref=${svg}
      viewBox=${VIEW_BOX}
      aria-hidden="true"
      onPointerMove=${(event) => event.pointerType === "mouse" && aiming.point(cellUnder(event))}
      onPointerLeave=${(event) => event.pointerType === "mouse" && aiming.point(null)}
      onClick=${onClick}
      onContextMenu=${onContextMenu}
    >
      <g>${idea?.heat && html`<${Heat} values=${idea.heat} flipped=${flipped} />`}</g>
      <g><${GroundMarks} scene=${scene} aiming=${aiming} /></g>
      <${Walls} walls=${view.walls} flipped=${flipped} />
      <${Tokens} scene=${scene} forecasts=${aiming.plan?.forecasts} />
      <g>${idea?.actions && html`<${LineMarks} scene=${scene} actions=${idea.actions} />`}</g>
      <g>${frames.map((frame) => html`<${Effects} key=${frame.seq} frame=${frame} home=${home} catalogue=${catalogue} />`)}</g>
      <${AirMarks} scene=${scene} aiming=${aiming} />
    </svg>
  </div>`;
}
