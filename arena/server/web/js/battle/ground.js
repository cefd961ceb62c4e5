// The arena floor and its walls, and where a cell lies on them.
import { html, useMemo } from "../../vendor/preact.js";
import { iconPath } from "../ui.js";

export const SIDE = 10;
export const CELL = 64;
export const RIM = 20;
const SIZE = SIDE * CELL;
export const VIEW_BOX = `${-RIM} ${-RIM} ${SIZE + 2 * RIM} ${SIZE + 2 * RIM}`;
const LINE = [...Array(SIDE).keys()];
export const ALL_CELLS = LINE.flatMap((x) => LINE.map((y) => [x, y]));

/** Team 1 sees the board turned round, so that everyone starts at the bottom left. It is its own inverse. */
export const turned = (cell, flipped) => (flipped ? cell.map((value) => SIDE - 1 - value) : cell);
export const centre = (cell, flipped) => turned(cell, flipped).map((value) => (value + 0.5) * CELL);

export const Glyph = ({ name, size, x = 0, y = 0, kind = "glyph" }) =>
  html`<path
    class=${kind}
    d=${iconPath(name)}
    transform="translate(${x - size / 2} ${y - size / 2}) scale(${size / 512})"
  />`;

const noise = (x, y, salt) => {
  const wave = Math.sin(x * 127.1 + y * 311.7 + salt * 74.7) * 43758.5453;
  return wave - Math.floor(wave);
};
const CRACKS = [
  "m6 20l10 5 4 11 9 3m-9-3l-5 8",
  "m58 12l-11 7-2 10-9 5m9-5l7 6",
  "m24 50l4-11 10-4 2-8",
  "m40 9l-3 10 6 7",
];

/** One path with a relative shape at each cell's corner, which paints far faster than a group for each. */
const atEach = (cells, shape) => cells.map(([x, y]) => `M${x * CELL} ${y * CELL}${shape(x, y)}`).join("");

function Flagstone([x, y]) {
  const light = 23 + ((x + y) % 2) * 2.6 + noise(x, y, 1) * 2.6;
  const fill = `hsl(${218 + noise(x, y, 3) * 14} 13% ${light}%)`;
  return html`<rect x=${x * CELL + 1} y=${y * CELL + 1} width="62" height="62" rx="4" fill=${fill} />`;
}

const glow = (id, colour, opacity, x, y, r) =>
  html`<radialGradient id=${id} cx=${x} cy=${y} r=${r}>
    <stop offset="0" stop-color=${colour} stop-opacity=${opacity} />
    <stop offset="1" stop-color=${colour} stop-opacity="0" />
  </radialGradient>`;

export function Floor({ flipped }) {
  const draw = () => html`<g>
    <defs>
      ${glow("home", "#2f9bff", 0.3, 0, 1, 0.6)} ${glow("away", "#ff5236", 0.27, 1, 0, 0.6)}
      ${glow("lamp", "#ffd9a0", 0.15, 0.5, 0.5, 0.6)} ${glow("gloss", "#fff", 0.3, 0.35, 0.15, 0.8)}
      <linearGradient id="stone" x2="0.4" y2="1">
        <stop offset="0" stop-color="#a39a8b" /><stop offset="1" stop-color="#756d62" />
      </linearGradient>
      <pattern id="hatch" width="9" height="9" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
        <rect width="9" height="9" fill="#0007" /><rect width="2" height="9" fill="#ffffff26" />
      </pattern>
    </defs>
    <rect class="rim" x=${1 - RIM} y=${1 - RIM} width=${SIZE + 2 * RIM - 2} height=${SIZE + 2 * RIM - 2} rx="14" />
    <rect class="grout" x="-1" y="-1" width=${SIZE + 2} height=${SIZE + 2} rx="5" />
    ${ALL_CELLS.map(Flagstone)}
    <path class="bevel" d=${atEach(ALL_CELLS, () => "m3 60v-54q0-3 3-3h54")} />
    <path class="crack" d=${atEach(ALL_CELLS, (x, y) => CRACKS[Math.floor(noise(x, y, 2) * 22)] ?? "")} />
    <path class="pebble" d=${atEach(ALL_CELLS, (x, y) => `m${8 + noise(x, y, 4) * 48} ${8 + noise(x, y, 5) * 48}h${noise(x, y, 6)}`)} />
    <g class="emblem" transform="translate(${SIZE / 2} ${SIZE / 2})">
      <circle r="150" /><circle r="136" stroke-dasharray="3 14" stroke-width="9" /><circle r="122" />
      <${Glyph} name="swords" size=${170} />
    </g>
    ${["home", "away", "lamp"].map((id) => html`<rect width=${SIZE} height=${SIZE} fill="url(#${id})" />`)}
    <g class="ruler">
      ${LINE.map((index) => {
        const [along] = centre([index, index], flipped);
        return html`<text x=${along} y=${SIZE + 14}>${index}</text><text x="-10" y=${along + 4}>${index}</text>`;
      })}
    </g>
  </g>`;
  return useMemo(draw, [flipped]);
}

export function Walls({ walls, flipped }) {
  function draw() {
    const cells = walls.map((cell) => turned(cell, flipped));
    const blocks = (kind, left, top, width, height, rest) =>
      cells.map(
        ([x, y]) =>
          html`<rect class=${kind} x=${x * CELL + left} y=${y * CELL + top} width=${width} height=${height} rx="5" ...${rest} />`,
      );
    return html`<g class="walls">
      ${blocks("shade", 5, 8, 64, 61)} ${blocks("front", 1, 10, 62, 53)}
      <path class="mortar" d=${atEach(cells, () => "m1 53h62m-46-9v9m28-9v9m-14 0v10")} />
      ${blocks("wall", 1, -7, 62, 51, { fill: "url(#stone)" })} ${blocks("inlay", 8, 0, 48, 37)}
      <path class="crack" d=${atEach(cells, (x, y) => `m0-10${CRACKS[Math.floor(noise(x, y, 7) * CRACKS.length)]}`)} />
    </g>`;
  }
  return useMemo(draw, [String(walls), flipped]);
}
