// A small A2A client: JSON-RPC over POST, with answers as server-sent events.

export class Client {
  #key = "";
  #askForKey;

  // askForKey(refused) resolves to a key, or to null if the user has none.
  constructor(askForKey) {
    this.#askForKey = askForKey;
  }

  async *stream(message, signal) {
    const response = await this.#call("message/stream", { message }, signal);
    if (!response.headers.get("Content-Type")?.startsWith("text/event-stream")) {
      const body = await response.json().catch(() => ({}));
      throw new Error(body.error?.message ?? body.error ?? `The request was refused (HTTP ${response.status}).`);
    }
    for await (const line of lines(response.body)) {
      if (!line.startsWith("data:")) continue;
      const { result, error } = JSON.parse(line.slice("data:".length));
      if (error) throw new Error(error.message);
      yield result;
    }
  }

  async cancel(id) {
    await this.#call("tasks/cancel", { id });
  }

  async #call(method, params, signal) {
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
    for (;;) {
      const headers = { "Content-Type": "application/json" };
      if (this.#key) headers.Authorization = `Bearer ${this.#key}`;
      // Under the page's own policy, no-referrer, some browsers would give the origin as "null".
      const request = { method: "POST", headers, body, signal, referrerPolicy: "same-origin" };
      const response = await fetch("a2a", request).catch(() => {
        throw new Error("The gateway could not be reached.");
      });
      if (response.status !== 401) return response;
      this.#key = await this.#askForKey(Boolean(this.#key));
      if (!this.#key) throw new Error("This gateway answers only with an API key.");
    }
  }
}

export async function userMessage(text, files, { contextId, check }) {
  const id = crypto.getRandomValues(new Uint32Array(4));
  return {
    kind: "message",
    role: "user",
    messageId: Array.from(id, (part) => part.toString(16).padStart(8, "0")).join(""),
    contextId,
    metadata: check ? { skill: "check" } : undefined,
    parts: [{ kind: "text", text }, ...(await Promise.all(files.map(filePart)))],
  };
}

function filePart(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onerror = () => reject(new Error(`${file.name} could not be opened. Remove it, and add it again.`));
    reader.onload = () => {
      const bytes = reader.result.split("base64,")[1] ?? "";
      resolve({ kind: "file", file: { name: file.name, mimeType: file.type || undefined, bytes } });
    };
    reader.readAsDataURL(file);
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
