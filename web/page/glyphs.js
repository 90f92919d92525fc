// Draws one character. Lines and blocks are rectangles of whole pixels, so that they join at any size.

/** @typedef {{x: number, y: number, width: number, height: number}} Cell In the device's pixels. */

/** @type {Record<string, number[] | undefined>} How many lines go up, right, down and left. */
const LINES = {
  "─": [0, 1, 0, 1], "│": [1, 0, 1, 0], "└": [1, 1, 0, 0], "┼": [1, 1, 1, 1],
  "═": [0, 2, 0, 2], "║": [2, 0, 2, 0], "╔": [0, 2, 2, 0], "╗": [0, 0, 2, 2],
  "╚": [2, 2, 0, 0], "╝": [2, 0, 0, 2], "╟": [2, 1, 2, 0], "╢": [2, 0, 2, 1],
  "╤": [0, 2, 1, 2], "╧": [1, 2, 0, 2],
};

/** @type {Record<string, number[] | undefined>} The left, top, right and bottom in a cell, and the opacity. */
const BLOCKS = {
  "█": [0, 0, 1, 1, 1],
  "▀": [0, 0, 1, 0.5, 1],
  "▄": [0, 0.5, 1, 1, 1],
  "▒": [0, 0, 1, 1, 0.5],
  "■": [0.1, 0.3, 0.9, 0.7, 1],
};

/** Asks for a letter, where a phone would draw an emoji. */
const AS_TEXT = "\uFE0E";

/**
 * @param {CanvasRenderingContext2D} pen It has the font.
 * @param {string} glyph
 * @param {Cell} cell
 * @param {string} ink
 * @param {string} paper
 * @param {number} stroke The thickness of a line.
 */
export function drawGlyph(pen, glyph, cell, ink, paper, stroke) {
  const { x, y, width, height } = cell;
  const [arms, block] = [LINES[glyph], BLOCKS[glyph]];
  pen.fillStyle = ink;
  if (arms) {
    // A double line is a thick one with its middle taken out.
    arms.forEach((lines, side) => lines && drawArm(pen, cell, side, stroke, (lines - 1) * stroke));
    pen.fillStyle = paper;
    arms.forEach((lines, side) => lines === 2 && drawArm(pen, cell, side, stroke, 0));
  } else if (block) {
    const [left, top, right, bottom] = [width, height, width, height].map((size, index) =>
      Math.round(size * block[index]),
    );
    pen.globalAlpha = block[4];
    pen.fillRect(x + left, y + top, right - left, bottom - top);
    pen.globalAlpha = 1;
  } else if (glyph !== " ") {
    pen.fillText(glyph > "~" ? glyph + AS_TEXT : glyph, x + width / 2, y + Math.round(0.76 * height), width);
  }
}

/**
 * A line from the middle of a cell to one of its sides.
 * @param {CanvasRenderingContext2D} pen
 * @param {Cell} cell
 * @param {number} side 0 is the top, and they go clockwise.
 * @param {number} stroke
 * @param {number} spread How much is added all round the stroke.
 */
function drawArm(pen, { x, y, width, height }, side, stroke, spread) {
  const [middleX, middleY] = [width, height].map((size) => (size - stroke) >> 1);
  const top = side === 0 ? 0 : middleY - spread;
  const right = side === 1 ? width : middleX + stroke + spread;
  const bottom = side === 2 ? height : middleY + stroke + spread;
  const left = side === 3 ? 0 : middleX - spread;
  pen.fillRect(x + left, y + top, right - left, bottom - top);
}
