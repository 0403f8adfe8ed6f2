// A small A2A client: JSON-RPC over POST, with answers as server-sent events.

import { randomId } from "./keep.js";

export class Client {
  #key = "";
  #askForKey;

  // askForKey(refused) resolves to a key, or to null if the user has none.
  constructor(askForKey) {
    this.#askForKey = askForKey;
  }

  stream(message, signal) {
    return this.#events("message/stream", { message }, signal);
  }

  resubscribe(id, signal) {
    return this.#events("tasks/resubscribe", { id }, signal);
  }

  async cancel(id) {
    await this.#call("tasks/cancel", { id });
  }

  // Not part of A2A, but it takes the same key.
  async draw(streamed) {
    const response = await this.#post("draw", streamed);
    if (!response.ok) throw await refusal(response);
    return response.text();
  }

  async *#events(method, params, signal) {
    const response = await this.#call(method, params, signal);
    if (!response.headers.get("Content-Type")?.startsWith("text/event-stream")) throw await refusal(response);
    for await (const line of lines(response.body)) {
      if (!line.startsWith("data:")) continue;
      const { result, error } = JSON.parse(line.slice("data:".length));
      if (error) throw new Error(error.message);
      yield result;
    }
  }

  #call(method, params, signal) {
    return this.#post("a2a", { jsonrpc: "2.0", id: 1, method, params }, signal);
  }

  async #post(address, value, signal) {
    const body = JSON.stringify(value);
    for (;;) {
      const headers = { "Content-Type": "application/json" };
      if (this.#key) headers.Authorization = `Bearer ${this.#key}`;
      // Under the page's own policy, no-referrer, some browsers would give the origin as "null".
      const request = { method: "POST", headers, body, signal, referrerPolicy: "same-origin" };
      const response = await fetch(address, request).catch(() => {
        throw new Error("The gateway could not be reached.");
      });
      if (response.status !== 401) return response;
      this.#key = await this.#askForKey(Boolean(this.#key));
      if (!this.#key) throw new Error("This gateway answers only with an API key.");
    }
  }
}

async function refusal(response) {
  const body = await response.json().catch(() => ({}));
  return new Error(body.error?.message ?? body.error ?? `The request was refused (HTTP ${response.status}).`);
}

export async function userMessage(text, files, { contextId, skill }) {
  return {
    kind: "message",
    role: "user",
    messageId: randomId(),
    contextId,
    metadata: skill ? { skill } : undefined,
    parts: [{ kind: "text", text }, ...(await Promise.all(files.map(filePart)))],
  };
}

function filePart({ name, blob }) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onerror = () => reject(new Error(`${name} could not be opened. Remove it, and add it again.`));
    reader.onload = () => {
      const bytes = reader.result.split("base64,")[1] ?? "";
      resolve({ kind: "file", file: { name, mimeType: blob.type || undefined, bytes } });
    };
    reader.readAsDataURL(blob);
  });
}

// Ends when the connection does, however it does: the caller knows whether the final event came.
async function* lines(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (;;) {
    const { value, done } = await reader.read().catch(() => ({ done: true }));
    if (done) return;
    const found = (rest + value).split("\n");
    rest = found.pop();
    yield* found;
  }
}
