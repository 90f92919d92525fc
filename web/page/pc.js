// The page's handle on the PC, which runs in the audio thread. `src/pc.rs` says what each call does.

/** @import { Call, Report } from "./protocol.d.ts" */

/** The module's own rate. The browser converts it to the device's. */
const RATE_HZ = 44100;

const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];

export class Pc {
  #node;
  /** @type {((answers: string[]) => void)[]} For the calls under way, oldest first. */
  #waiting = [];

  /**
   * Browsers allow this only from a click or a key press.
   * @param {ArrayBuffer} module
   * @param {ArrayBuffer} image
   * @param {(picture: Uint8Array) => void} show
   * @param {(cause: string) => void} fail
   */
  static async boot(module, image, show, fail) {
    // The mixer works a half of its ring at a time, so the browser needs some sound in hand.
    const context = new AudioContext({ sampleRate: RATE_HZ, latencyHint: "playback" });
    await context.audioWorklet.addModule(import.meta.resolve("#worklet.js"));
    const options = { numberOfInputs: 0, outputChannelCount: [2], processorOptions: { module, image } };
    const node = new AudioWorkletNode(context, "pc", options);
    node.connect(context.destination);
    return new Pc(node, show, fail);
  }

  /**
   * @param {AudioWorkletNode} node
   * @param {(picture: Uint8Array) => void} show
   * @param {(cause: string) => void} fail
   */
  constructor(node, show, fail) {
    this.#node = node;
    this.context = /** @type {AudioContext} */ (node.context);
    node.onprocessorerror = ({ message }) => fail(message);
    node.port.onmessage = (/** @type {MessageEvent<Report>} */ { data }) => {
      if ("picture" in data) {
        show(data.picture);
      } else if ("answers" in data) {
        this.#waiting.shift()?.(data.answers.map((part) => decoder.decode(part)));
      } else {
        node.onprocessorerror = null;
        fail(decoder.decode(data.cause));
      }
    };
  }

  /**
   * @param {string} key
   * @param {boolean} isDown
   */
  setKey(key, isDown) {
    void this.#call("set_key", [key], Number(isDown));
  }

  /**
   * @param {string} name
   * @returns {Promise<string | undefined>} "scene" or "sound".
   */
  async kindOf(name) {
    return (await this.#call("kind_of", [name]))[0];
  }

  /**
   * @param {string} path
   * @param {ArrayBuffer | string} text
   */
  async addScene(path, text) {
    await this.#call("add_scene", [path, text]);
  }

  /**
   * @param {string} path
   * @param {ArrayBuffer} bytes
   * @returns {Promise<string | undefined>} Why it was not added.
   */
  async addSound(path, bytes) {
    return (await this.#call("add_sound", [path, bytes]))[0];
  }

  /**
   * @param {string} path
   * @param {number} channels
   * @param {Int16Array<ArrayBuffer>} samples Interleaved.
   */
  async addDecoded(path, channels, samples) {
    await this.#call("add_decoded", [path, samples.buffer], channels);
  }

  /** @param {string} path */
  async showFile(path) {
    await this.#call("show_file", [path]);
  }

  scenes() {
    return this.#call("scenes", []);
  }

  /** @param {string} path */
  async readScene(path) {
    return (await this.#call("read_scene", [path]))[0];
  }

  /** @param {string} path */
  async checkScene(path) {
    const lists = await this.#call("check_scene", [path]);
    const [errors, warnings] = lists.map((lines) => lines.split("\n").filter(Boolean));
    return { errors, warnings };
  }

  /** @param {string} path */
  async startScene(path) {
    await this.#call("start_scene", [path]);
  }

  /**
   * @param {string} name
   * @param {(ArrayBuffer | string)[]} given The buffers are handed over, and left empty.
   * @param {number[]} numbers
   * @returns {Promise<string[]>}
   */
  #call(name, given, ...numbers) {
    // A phone holds the sound after a call or an alarm, and the PC with it.
    void this.context.resume();
    const parts = given.map((part) => (typeof part === "string" ? encoder.encode(part).buffer : part));
    this.#node.port.postMessage(/** @satisfies {Call} */ ({ name, parts, numbers }), parts);
    return new Promise((resolve) => this.#waiting.push(resolve));
  }
}
