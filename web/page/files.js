// Files that are dropped on the page, or chosen, go on the PC's disk.

import { element, focusScreen, say } from "#dom.js";

/** @import { Editor } from "#editor.js" */
/** @import { Pc } from "#pc.js" */

const MEGABYTE = 1 << 20;
/** Of all that is added. A file that is replaced still counts, as its memory is never freed. */
const MOST_MEGABYTES = 256;
/** Of one file for the browser to decode, which may take twenty times its size. */
const MOST_ENCODED_MEGABYTES = 50;
const FULL_SCALE = 32768;

let addedBytes = 0;

/** @param {Promise<{pc: Pc, editor: Editor}>} started A file that is dropped early waits for the start. */
export function acceptFiles(started) {
  /** @param {FileList | null | undefined} list */
  const take = async (list) => {
    const files = [...(list ?? [])];
    if (files.length === 0) return;
    say("Press Start, and the files will be added.");
    const { pc, editor } = await started;
    await addAll(pc, editor, files);
  };
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.add("is-dropping");
  });
  addEventListener("dragleave", () => document.body.classList.remove("is-dropping"));
  addEventListener("drop", (event) => {
    document.body.classList.remove("is-dropping");
    if (event.dataTransfer?.files.length) event.preventDefault();
    void take(event.dataTransfer?.files);
  });

  const chooser = element("chooser", HTMLInputElement);
  element("add", HTMLButtonElement).onclick = () => chooser.click();
  chooser.onchange = () => {
    void take(chooser.files);
    // So that the same file can be chosen again.
    chooser.value = "";
  };
}

/**
 * Then shows the first scene in Files, or else the first sound.
 * @param {Pc} pc
 * @param {Editor} editor
 * @param {File[]} files
 */
async function addAll(pc, editor, files) {
  const [scenes, sounds, troubles] = /** @type {string[][]} */ ([[], [], []]);
  for (const file of files) {
    // A Mac takes accents apart, and on the PC a backslash ends a folder.
    const path = file.name.normalize().replaceAll("\\", "_");
    say(`Adding ${path}`);
    try {
      const kind = await pc.kindOf(path);
      if (kind === "sound") {
        await addSound(pc, path, file);
        sounds.push(path);
      } else if (kind !== "scene") {
        troubles.push(`${path}: it is a folder, or is not named as a sound, a module or a scene (.SCN)`);
      } else if (editor.mayReplace(path)) {
        await pc.addScene(path, await read(file));
        addedBytes += file.size;
        scenes.push(path);
      }
    } catch (error) {
      troubles.push(`${path}: ${error instanceof Error ? error.message : error}`);
    }
  }
  const [first, ...rest] = [...scenes, ...sounds];
  const news = first ? [`Added to Files: ${first}${rest.length > 0 ? `, and ${rest.length} more` : ""}`] : [];
  say([...troubles, ...news].join("\n"), troubles.length > 0);
  if (first) {
    await pc.showFile(first);
    await editor.follow(scenes[0]);
    focusScreen();
  }
}

/**
 * @param {Pc} pc
 * @param {string} path
 * @param {File} file
 */
async function addSound(pc, path, file) {
  const cause = await pc.addSound(path, await read(file));
  if (cause) await addDecoded(pc, path, file, cause);
  else addedBytes += file.size;
}

/**
 * The browser knows MP3, FLAC and more.
 * @param {Pc} pc
 * @param {string} path
 * @param {File} file
 * @param {string} cause Why the PC cannot play it.
 */
async function addDecoded(pc, path, file, cause) {
  if (file.size > MOST_ENCODED_MEGABYTES * MEGABYTE) {
    throw new Error(`the page converts files of up to ${MOST_ENCODED_MEGABYTES} MB`);
  }
  const decoded = await pc.context.decodeAudioData(await file.arrayBuffer()).catch(() => {
    throw new Error(cause);
  });
  const channels = Math.min(decoded.numberOfChannels, 2);
  const bytes = decoded.length * channels * Int16Array.BYTES_PER_ELEMENT;
  checkRoom(bytes);

  // Playing it folds any surround down.
  const offline = new OfflineAudioContext(channels, decoded.length, decoded.sampleRate);
  const source = new AudioBufferSourceNode(offline, { buffer: decoded });
  source.connect(offline.destination);
  source.start();
  const sound = await offline.startRendering();

  const samples = new Int16Array(sound.length * channels);
  for (let channel = 0; channel < channels; channel++) {
    sound.getChannelData(channel).forEach((level, frame) => {
      const sample = Math.round(level * FULL_SCALE);
      samples[frame * channels + channel] = Math.max(-FULL_SCALE, Math.min(sample, FULL_SCALE - 1));
    });
  }
  await pc.addDecoded(path, channels, samples);
  addedBytes += bytes;
}

/** @param {File} file */
function read(file) {
  checkRoom(file.size);
  return file.arrayBuffer().catch(() => {
    throw new Error("it cannot be read");
  });
}

/** @param {number} bytes */
function checkRoom(bytes) {
  if (addedBytes + bytes > MOST_MEGABYTES * MEGABYTE) {
    throw new Error(`no room: the page takes ${MOST_MEGABYTES} MB in all, until it is opened again`);
  }
}
