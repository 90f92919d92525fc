// Files that are dropped on the page, or chosen, go on the PC's disk.

import { element, say } from "#dom.js";

/** @import { Pc } from "#pc.js" */

const MEGABYTE = 1 << 20;
/** Of all that is added. A file that is replaced still counts, as its memory is never freed. */
const MOST_MEGABYTES = 256;
/** Of one file for the browser to decode, which may take twenty times its size. */
const MOST_ENCODED_MEGABYTES = 50;
const FULL_SCALE = 32768;

let addedBytes = 0;

/**
 * @param {Promise<Pc>} started A file that is dropped early waits for the start.
 * @param {(scenes: string[]) => Promise<void>} changed Is told of the scenes among each lot of files.
 */
export function acceptFiles(started, changed) {
  /** @param {FileList | null | undefined} list */
  const take = async (list) => {
    const files = [...(list ?? [])];
    if (files.length === 0) return;
    say("Press Start, and the files will be added.");
    await changed(await addAll(await started, files));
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
 * Shows the first scene in Files, or else the first sound.
 * @param {Pc} pc
 * @param {File[]} files
 * @returns {Promise<string[]>} The paths of the scenes.
 */
async function addAll(pc, files) {
  const [scenes, sounds, troubles] = /** @type {string[][]} */ ([[], [], []]);
  for (const file of files) {
    // A Mac takes accents apart, and on the PC a backslash ends a folder.
    const path = file.name.normalize().replaceAll("\\", "_");
    say(`Adding ${path}`);
    try {
      ((await add(pc, path, file)) === "scene" ? scenes : sounds).push(path);
    } catch (error) {
      troubles.push(`${path}: ${error instanceof Error ? error.message : error}`);
    }
  }
  const [first] = [...scenes, ...sounds];
  if (first) {
    await pc.showFile(first);
    element("screen", HTMLElement).focus();
  }
  const news = first ? [`${first} is chosen in Files. Enter plays it.`] : [];
  say([...troubles, ...news].join("\n"), troubles.length > 0);
  return scenes;
}

/**
 * @param {Pc} pc
 * @param {string} path
 * @param {File} file
 * @returns {Promise<string>} What kind of file it is.
 */
async function add(pc, path, file) {
  reserve(file.size);
  const bytes = await file.arrayBuffer().catch(() => {
    throw new Error("it cannot be read; if it is a folder, drop the files that are in it");
  });
  const { kind, cause } = await pc.add(path, bytes);
  if (kind === "refused") throw new Error("it is not named as a sound, a module or a scene (.SCN)");
  if (kind === "unplayable") await addDecoded(pc, path, file, cause);
  return kind;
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
  reserve(decoded.length * channels * Int16Array.BYTES_PER_ELEMENT);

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
}

/** @param {number} bytes */
function reserve(bytes) {
  if (addedBytes + bytes > MOST_MEGABYTES * MEGABYTE) {
    throw new Error(`no room: the page takes ${MOST_MEGABYTES} MB in all, until it is opened again`);
  }
  addedBytes += bytes;
}
