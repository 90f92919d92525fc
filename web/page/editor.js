// Editing a scene, playing it, and listing its errors by line.

import { addressOf, button, element, focusScreen } from "#dom.js";

/** @import { Pc } from "#pc.js" */

/** A scene to start from, which is on the disk once it has been played. */
const NEW_PATH = "MY.SCN";
const NEW_TEXT = `# Change anything, and press Play.
# A position is metres east, north and up.
plugins spatializer=hrtf
room size=10,8,3 absorption=0.3
listener position=5,4,1.7

# Any sound in Files will do.
at 0 say "A guitar goes twice round your head."
at 0 play TUNE.WAV as=guitar loop position=5,6,1.7
at 0 move guitar around=5,4 turns=2 over=12
at 11 stop guitar over=1
at 13 end
`;
/** What a browser makes of bytes that are not UTF-8. */
const LOST_LETTER = "\uFFFD";

const panel = element("editor", HTMLElement);
const toggle = element("edit", HTMLButtonElement);
const chooser = element("scene-path", HTMLSelectElement);
const text = element("scene-text", HTMLTextAreaElement);
const numbers = element("line-numbers", HTMLElement);
const faults = element("faults", HTMLElement);

export class Editor {
  #pc;
  /** @type {Map<string, string>} By path: text that has been typed, and has not yet been played. */
  #drafts = new Map();
  /** @type {Set<string>} The paths of the scenes whose changes would go with the page. */
  #unsaved = new Set();
  /** Whether the scene is the one to start from, and not yet on the disk. */
  #isNew = true;

  /** @param {Pc} pc */
  constructor(pc) {
    this.#pc = pc;
    toggle.onclick = () => (panel.hidden ? this.#open(chooser.value || NEW_PATH) : setOpen(false));
    chooser.onchange = () => this.#open(chooser.value);
    element("play-scene", HTMLElement).onclick = () => this.#play();
    element("save-scene", HTMLElement).onclick = () => this.#save();
    addEventListener("beforeunload", (event) => this.#unsaved.size > 0 && event.preventDefault());
    text.onscroll = () => (numbers.scrollTop = text.scrollTop);
    text.oninput = () => {
      this.#drafts.set(chooser.value, text.value);
      this.#unsaved.add(chooser.value);
      numberLines();
    };
    text.onkeydown = (event) => {
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      void this.#play();
    };
  }

  /**
   * Whether a file may take the place of a scene. If that has changes, the user is asked.
   * @param {string} path
   */
  mayReplace(path) {
    const own = [...this.#unsaved].find((known) => isSame(known, path));
    if (own && !confirm(`Replace your changes to ${own}?`)) return false;
    this.#unsaved.delete(own ?? path);
    this.#drafts.delete(own ?? path);
    return true;
  }

  /**
   * Files have been added. Takes up their scene, if there is one, and opens if that has errors.
   * @param {string | undefined} path
   */
  async follow(path) {
    if (path) await this.#load(path);
    // A sound that was missing may have come.
    const willPlay = this.#isNew || this.#drafts.has(chooser.value) || (await this.#check());
    if (!willPlay) setOpen(true);
  }

  /** @param {string} path */
  async #open(path) {
    await this.#load(path);
    setOpen(true);
  }

  /** @param {string} path */
  async #load(path) {
    const paths = await this.#pc.scenes();
    const ownPath = paths.find((known) => isSame(known, path));
    if (!paths.some((known) => isSame(known, NEW_PATH))) paths.push(NEW_PATH);
    const saved = ownPath ? await this.#pc.readScene(ownPath) : NEW_TEXT;
    this.#isNew = !ownPath;
    chooser.replaceChildren(...paths.map((known) => new Option(known, known)));
    chooser.value = ownPath ?? NEW_PATH;
    text.value = this.#drafts.get(chooser.value) ?? saved;
    faults.replaceChildren();
    numberLines();
  }

  async #play() {
    const path = chooser.value;
    if (this.#drafts.delete(path) || this.#isNew) await this.#pc.addScene(path, text.value);
    this.#isNew = false;
    if (!(await this.#check())) return;
    await this.#pc.startScene(path);
    focusScreen();
  }

  #save() {
    const download = chooser.value.split("/").pop();
    Object.assign(document.createElement("a"), { href: addressOf(text.value), download }).click();
    this.#unsaved.delete(chooser.value);
  }

  /** Lists the faults of the scene as it is on the disk, and says whether it will play. */
  async #check() {
    const { errors, warnings } = await this.#pc.checkScene(chooser.value);
    const damaged = text.value.split("\n").findIndex((line) => line.includes(LOST_LETTER));
    if (damaged >= 0) warnings.push(`line ${damaged + 1}: ${LOST_LETTER} was not saved as UTF-8; type it again`);
    faults.replaceChildren(...errors.map((it) => item(it, "error")), ...warnings.map((it) => item(it, "warning")));
    return errors.length === 0;
  }
}

/**
 * @param {string} path
 * @param {string} other
 */
function isSame(path, other) {
  return path.toLowerCase() === other.toLowerCase();
}

/** @param {boolean} isOpen */
function setOpen(isOpen) {
  panel.hidden = !isOpen;
  toggle.setAttribute("aria-expanded", String(isOpen));
  if (isOpen) panel.scrollIntoView({ block: "nearest" });
  else focusScreen();
}

function numberLines() {
  numbers.textContent = text.value.split("\n").map((_, index) => index + 1).join("\n");
}

/**
 * A fault, which leads to its line.
 * @param {string} fault It starts as "line 3" does.
 * @param {string} className
 */
function item(fault, className) {
  const link = Object.assign(button(fault), { className });
  link.onclick = () => selectLine(Number(/\d+/.exec(fault)?.[0]) - 1);
  const entry = document.createElement("li");
  entry.append(link);
  return entry;
}

/** @param {number} index */
function selectLine(index) {
  const lines = text.value.split("\n");
  const start = lines.slice(0, index).reduce((sum, line) => sum + line.length + 1, 0);
  text.focus();
  text.setSelectionRange(start, start + (lines[index]?.length ?? 0));
  text.scrollTop = (text.scrollHeight * index) / lines.length - text.clientHeight / 2;
}
