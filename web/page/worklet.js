// The audio thread. It runs the WebAssembly module, and passes the page's calls on to it.

/** @import { Call, Report } from "./protocol.d.ts" */

const FULL_SCALE = 32768;

class PcProcessor extends AudioWorkletProcessor {
  /** @type {Uint8Array<ArrayBuffer>[]} The result of the call that is under way. */
  #answers = [];
  #busyMs = 0;
  #frames = 0;
  #loadPercent = 0;
  #hasCrashed = false;
  #memory;
  #exports;

  /** @param {{processorOptions: {module: ArrayBuffer, image: ArrayBuffer}}} options */
  constructor({ processorOptions: { module, image } }) {
    super();
    /** @type {(use: (bytes: Uint8Array<ArrayBuffer>) => void) => (start: number, bytes: number) => void} */
    const copying = (use) => (start, bytes) => use(this.#view(start, bytes).slice());
    const page = {
      answer: copying((part) => this.#answers.push(part)),
      show: copying((picture) => this.#report({ picture })),
      crash: copying((cause) => {
        this.#hasCrashed = true;
        this.#report({ cause });
      }),
    };
    const { exports } = new WebAssembly.Instance(new WebAssembly.Module(module), { page });
    this.#memory = /** @type {WebAssembly.Memory} */ (exports.memory);
    this.#exports = /** @type {Record<string, (...numbers: number[]) => number>} */ (exports);
    this.#call({ name: "boot", parts: [image], numbers: [] });
    this.port.onmessage = ({ data }) => this.#report({ answers: this.#call(data) });
  }

  /**
   * @param {Float32Array[][]} _inputs
   * @param {Float32Array[][]} outputs
   * @returns {boolean} Whether to be called again.
   */
  process(_inputs, [[left, right]]) {
    if (this.#hasCrashed) return false;
    const beganMs = Date.now();
    const start = this.#exports.run(left.length, this.#loadPercent) >>> 0;
    const samples = new Int16Array(this.#memory.buffer, start, 2 * left.length);
    for (let frame = 0; frame < left.length; frame++) {
      left[frame] = samples[2 * frame] / FULL_SCALE;
      right[frame] = samples[2 * frame + 1] / FULL_SCALE;
    }
    this.#meter(Date.now() - beganMs, left.length);
    return true;
  }

  /**
   * This thread's only clock counts whole milliseconds, which even out over a second.
   * @param {number} busyMs
   * @param {number} frames
   */
  #meter(busyMs, frames) {
    this.#busyMs += busyMs;
    this.#frames += frames;
    if (this.#frames >= sampleRate) {
      this.#loadPercent = Math.round(this.#busyMs / 10);
      this.#busyMs = this.#frames = 0;
    }
  }

  /**
   * @param {Call} call
   * @returns {Uint8Array<ArrayBuffer>[]}
   */
  #call({ name, parts, numbers }) {
    for (const part of parts) {
      const start = this.#exports.argument(part.byteLength);
      this.#view(start, part.byteLength).set(new Uint8Array(part));
    }
    this.#exports[name](...numbers);
    return this.#answers.splice(0);
  }

  /**
   * Some of the module's memory, until that next grows.
   * @param {number} start It comes signed.
   * @param {number} bytes
   */
  #view(start, bytes) {
    return new Uint8Array(this.#memory.buffer, start >>> 0, bytes);
  }

  /** @param {Report} report */
  #report(report) {
    this.port.postMessage(report);
  }
}

registerProcessor("pc", PcProcessor);
