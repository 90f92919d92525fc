// The messages between the page and the audio thread.

/** A function of the module, with its arguments of bytes and its numeric ones. */
export interface Call {
  name: string;
  parts: ArrayBuffer[];
  numbers: number[];
}

/** The result of the oldest call, a new screen, or why the module has stopped. */
export type Report =
  | { answers: Uint8Array<ArrayBuffer>[] }
  | { picture: Uint8Array<ArrayBuffer> }
  | { cause: Uint8Array<ArrayBuffer> };
