// Unpacks what the page holds, waits for the start button, and joins the parts.

import { addressOf, element, focusScreen, say } from "#dom.js";
import { Editor } from "#editor.js";
import { acceptFiles } from "#files.js";
import { connectKeys, offer } from "#keys.js";
import { Pc } from "#pc.js";
import { offeredKeys, show } from "#screen.js";

/**
 * @param {string} id An element that holds gzip, in Base64.
 * @returns {Promise<ArrayBuffer>}
 */
function unpack(id) {
  const letters = atob(element(id, HTMLScriptElement).text);
  const bytes = new Uint8Array(letters.length).map((_, index) => letters.charCodeAt(index));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

/** @param {unknown} cause */
function fail(cause) {
  say(`The page has stopped: ${cause}\nOpen it again to restart.`, true);
}

/** @param {Uint8Array} picture */
function redraw(picture) {
  show(picture);
  offer(offeredKeys());
}

/** @returns {Promise<{pc: Pc, editor: Editor}>} Once the user has pressed Start. */
async function start() {
  const [module, image] = await Promise.all([unpack("module"), unpack("image")]);
  Object.assign(element("save-image", HTMLAnchorElement), { href: addressOf(image), hidden: false });

  const button = element("start", HTMLButtonElement);
  button.disabled = false;
  button.focus();
  await new Promise((resolve) => (button.onclick = resolve));
  element("welcome", HTMLElement).hidden = true;
  say("Starting. If this stays, the browser has no sound device, or may not use it.");
  const pc = await Pc.boot(module, image, redraw, fail);
  await pc.context.resume();
  say("Drop sounds, modules or scenes here to hear your own.");

  connectKeys(pc);
  focusScreen();
  for (const id of ["add", "edit"]) element(id, HTMLButtonElement).disabled = false;
  return { pc, editor: new Editor(pc) };
}

addEventListener("unhandledrejection", ({ reason }) => fail(reason));
acceptFiles(start());
