// For tests, before the page's own scripts: keeps all that the page sends to the speakers.

{
  const RECORDER = `registerProcessor("recorder", class extends AudioWorkletProcessor {
    process([sides]) { this.port.postMessage(sides); return true; }
  });`;

  /** @type {number[]} Interleaved, on a 16-bit scale. */
  const heard = [];
  const connect = AudioNode.prototype.connect;

  /**
   * @this {AudioWorkletNode}
   * @param {AudioNode} speakers
   */
  AudioWorkletNode.prototype.connect = function (speakers) {
    void this.context.audioWorklet.addModule(`data:text/javascript;base64,${btoa(RECORDER)}`).then(() => {
      const recorder = new AudioWorkletNode(this.context, "recorder");
      recorder.port.onmessage = ({ data: [left, right] }) =>
        left?.forEach((level, frame) => heard.push(32768 * level, 32768 * right[frame]));
      connect.call(connect.call(this, recorder), speakers);
    });
    return connect.call(this, speakers);
  };
  Object.assign(window, { heard });
}
