// The 80x25 screen, drawn at the size of the window in the device's own pixels.

import { element } from "#dom.js";
import { drawGlyph } from "#glyphs.js";

const [COLUMNS, ROWS] = [80, 25];
const FOOTER_ROWS = 2;
/** The colours of a key's name in the footer: red on grey. */
const KEY_COLOURS = 0x74;
/** The screen's width over its height: from a 4:3 monitor's to that of VGA's 720 by 400 dots. */
const [NARROWEST, WIDEST] = [4 / 3, 1.8];
/** A monospaced letter is about this many ems wide. */
const LETTER_WIDTH = 0.6;

const PALETTE = [
  "#000", "#00a", "#0a0", "#0aa", "#a00", "#a0a", "#a50", "#aaa",
  "#555", "#55f", "#5f5", "#5ff", "#f55", "#f5f", "#ff5", "#fff",
];

const monitor = element("monitor", HTMLElement);
const canvas = element("screen", HTMLCanvasElement);
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/** @type {Uint8Array} A byte for each cell: its background, and then its foreground. */
let colours = new Uint8Array();
/** @type {string[]} */
let rows = [];
/** @type {string[]} What the canvas has in each cell. Few change from one picture to the next. */
let drawn = [];
let frameRequest = 0;

new ResizeObserver(draw).observe(monitor);
// A phone may take a canvas's memory back while the page is hidden.
canvas.addEventListener("contextrestored", () => (drawn = []));

/** @param {Uint8Array} picture The colours, and then the text. */
export function show(picture) {
  colours = picture.subarray(0, COLUMNS * ROWS);
  const text = new TextDecoder().decode(picture.subarray(COLUMNS * ROWS));
  rows = text.split("\n", ROWS);
  // For screen readers.
  element("screen-text", HTMLElement).textContent = text;
  // A hidden tab draws nothing, and its requests would pile up.
  cancelAnimationFrame(frameRequest);
  frameRequest = requestAnimationFrame(draw);
}

/** @returns {[names: string, action: string][]} What the footer offers, such as "1-4" and "On/off". */
export function offeredKeys() {
  /** @type {[string, string][]} */
  const keys = [];
  const footer = rows.slice(-FOOTER_ROWS).join("");
  const footerColours = colours.subarray(-FOOTER_ROWS * COLUMNS);
  footerColours.forEach((colour, index) => {
    const isName = colour === KEY_COLOURS;
    if (isName && footerColours[index - 1] !== KEY_COLOURS) keys.push(["", ""]);
    if (keys.length > 0) keys[keys.length - 1][isName ? 0 : 1] += footer[index];
  });
  return keys.map(([names, action]) => [names, action.trim()]);
}

function draw() {
  const { clientWidth, clientHeight } = monitor;
  const width = Math.floor(Math.min(clientWidth, clientHeight * WIDEST) * devicePixelRatio);
  const height = Math.floor(Math.min(clientHeight, clientWidth / NARROWEST) * devicePixelRatio);
  if (canvas.width !== width || canvas.height !== height) {
    Object.assign(canvas, { width, height });
    drawn = [];
  }
  canvas.style.width = `${width / devicePixelRatio}px`;
  canvas.style.height = `${height / devicePixelRatio}px`;

  const [cellWidth, cellHeight] = [width / COLUMNS, height / ROWS];
  const stroke = Math.max(1, Math.round(cellWidth / 8));
  const size = Math.min(cellWidth / LETTER_WIDTH, 0.9 * cellHeight);
  pen.font = `${size}px ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace`;
  pen.textAlign = "center";
  rows.forEach((text, row) => {
    const [y, bottom] = [row, row + 1].map((edge) => Math.round(edge * cellHeight));
    [...text].forEach((glyph, column) => {
      const index = row * COLUMNS + column;
      const colour = colours[index];
      if (drawn[index] === glyph + colour) return;
      drawn[index] = glyph + colour;

      const [x, right] = [column, column + 1].map((edge) => Math.round(edge * cellWidth));
      const [paper, ink] = [PALETTE[colour >> 4], PALETTE[colour & 0xf]];
      // What reached into another cell would be left there.
      pen.save();
      pen.beginPath();
      pen.rect(x, y, right - x, bottom - y);
      pen.clip();
      pen.fillStyle = paper;
      pen.fill();
      drawGlyph(pen, glyph, { x, y, width: right - x, height: bottom - y }, ink, paper, stroke);
      pen.restore();
    });
  });
}
