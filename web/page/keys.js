// The keyboard, and the buttons that stand in for it on a phone.

import { button, element, focusScreen } from "#dom.js";

/** @import { Pc } from "#pc.js" */

/** As a PC's keyboard repeats. */
const [REPEAT_DELAY_MS, REPEAT_MS] = [500, 90];

/** @type {Record<string, string | undefined>} The footer's names that a browser spells otherwise. */
const BROWSER_NAMES = { Space: " ", PgUp: "PageUp", PgDn: "PageDown" };
/** The footer's keys that have buttons of their own, or that are the browser's. */
const NOT_OFFERED = /^([←↑→↓]+|Enter|Esc|Any key|F5)$/;

const offered = element("offered-keys", HTMLElement);

/** @param {Pc} pc */
export function connectKeys(pc) {
  connectKeyboard(pc);
  connectPad(pc);
}

/**
 * Gives a button to each key that the screen names.
 * @param {[names: string, action: string][]} keys
 */
export function offer(keys) {
  // Buttons must stay put under a finger.
  if (offered.dataset.keys === String(keys)) return;
  offered.dataset.keys = String(keys);
  const wanted = keys.filter(([names]) => !NOT_OFFERED.test(names));
  offered.replaceChildren(...wanted.map(([names, action]) => group(spelledOut(names), action)));
}

/**
 * @param {string} names Such as "PgUp PgDn", or "1-4".
 * @returns {string[]}
 */
function spelledOut(names) {
  const last = /^1-(\d)$/.exec(names)?.[1];
  return last ? [..."123456789".slice(0, Number(last))] : names.split(" ");
}

/**
 * @param {string[]} names
 * @param {string} action
 */
function group(names, action) {
  const span = document.createElement("span");
  span.append(...names.map((name) => Object.assign(button(name), { value: BROWSER_NAMES[name] ?? name })), action);
  return span;
}

/** @param {Pc} pc */
function connectKeyboard(pc) {
  /** @type {Map<string, string>} By their places, as Shift may change a key's name while it is held. */
  const held = new Map();
  /** @param {string} code */
  const release = (code) => {
    const key = held.get(code);
    if (key !== undefined) pc.setKey(key, false);
    held.delete(code);
  };
  addEventListener("keydown", (event) => {
    const { code, target } = event;
    const key = latin(event);
    const isForPc = target === document.body || target instanceof HTMLCanvasElement;
    const isShortcut = event.ctrlKey || event.altKey || event.metaKey || /^F\d/.test(key);
    if (!isForPc || isShortcut) return;
    event.preventDefault();
    // The Room needs Tab, so Shift+Tab is the way to the rest of the page.
    if (key === "Tab" && event.shiftKey) return element("add", HTMLElement).focus();
    if (held.get(code) !== key) release(code);
    held.set(code, key);
    pc.setKey(key, true);
  });
  addEventListener("keyup", ({ code }) => release(code));
  addEventListener("blur", () => [...held.keys()].forEach(release));
  // What is clicked there must not keep the keyboard. A key's click has no detail.
  document.querySelector("footer")?.addEventListener("click", ({ detail }) => detail > 0 && focusScreen());
}

/**
 * A key's name, or on a layout such as Russian or French, the letter or digit that a PC has in its place.
 * @param {KeyboardEvent} event
 */
function latin({ key, code }) {
  const place = /^(?:Key|Digit)(.)$/.exec(code)?.[1];
  return place && !/^[\w+=,.-]$/.test(key) ? place : key;
}

/** @param {Pc} pc */
function connectPad(pc) {
  const pad = element("pad", HTMLElement);
  element("letters", HTMLElement).append(group([..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"], ""));
  pad.hidden = false;

  // A button that took the focus would take the keyboard from the PC.
  pad.addEventListener("mousedown", (event) => event.preventDefault());
  pad.addEventListener("contextmenu", (event) => event.preventDefault());
  pad.addEventListener("click", ({ target, detail }) => {
    // An arrow acts as it goes down, unless it is a screen reader that clicks.
    if (target instanceof HTMLButtonElement && (detail === 0 || !target.value.startsWith("Arrow"))) {
      pc.setKey(target.value, true);
      pc.setKey(target.value, false);
    }
  });
  for (const arrow of pad.querySelectorAll("button")) {
    if (!arrow.value.startsWith("Arrow")) continue;
    let timer = 0;
    /** @param {number} delayMs */
    const press = (delayMs) => {
      pc.setKey(arrow.value, true);
      clearTimeout(timer);
      timer = setTimeout(() => press(REPEAT_MS), delayMs);
    };
    arrow.onpointerdown = () => press(REPEAT_DELAY_MS);
    arrow.onpointerup = arrow.onpointerleave = () => {
      clearTimeout(timer);
      pc.setKey(arrow.value, false);
    };
  }
}
