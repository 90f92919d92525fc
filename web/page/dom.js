// Small dealings with the document. Text is only ever set as text.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
export function element(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no ${id}`);
  return found;
}

/**
 * @param {string} label
 * @returns {HTMLButtonElement}
 */
export function button(label) {
  return Object.assign(document.createElement("button"), { type: "button", textContent: label });
}

/**
 * @param {BlobPart} contents
 * @returns {string} For a link that saves them.
 */
export function addressOf(contents) {
  return URL.createObjectURL(new Blob([contents], { type: "application/octet-stream" }));
}

/** Gives the keyboard to the PC, unless the user is typing. */
export function focusScreen() {
  if (!(document.activeElement instanceof HTMLTextAreaElement)) element("screen", HTMLElement).focus();
}

/**
 * Replaces the line under the screen.
 * @param {string} text
 * @param {boolean} [isTrouble]
 */
export function say(text, isTrouble = false) {
  const message = element("message", HTMLElement);
  message.textContent = text;
  message.classList.toggle("is-trouble", isTrouble);
}
