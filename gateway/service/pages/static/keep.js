// What the page holds, kept in the browser so that it survives a reload. It belongs to one tab's history entry.

const KEPT_MS = 24 * 60 * 60 * 1000;
const STORE = "kept";

export const randomId = () =>
  Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(16).padStart(8, "0")).join("");

const tab = history.state?.tab ?? randomId();
// Following a link within the page makes an entry without a state.
const own = () => history.replaceState({ ...history.state, tab }, "");
own();
addEventListener("hashchange", own);

const outcome = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

async function openDatabase() {
  const request = indexedDB.open("citation-gateway");
  request.onupgradeneeded = () => request.result.createObjectStore(STORE);
  const opened = await outcome(request);
  const store = opened.transaction(STORE, "readwrite").objectStore(STORE);
  // A tab's keys are [tab, name], and ["used", tab] says when it was last written to.
  const used = IDBKeyRange.bound(["used"], ["used", []]);
  const [keys, times] = await Promise.all([outcome(store.getAllKeys(used)), outcome(store.getAll(used))]);
  for (const key of keys.filter((_, index) => Date.now() - times[index] > KEPT_MS)) {
    store.delete(IDBKeyRange.bound([key[1]], [key[1], []]));
    store.delete(key);
  }
  return opened;
}

// A browser may refuse to store anything. The page then works as well, until it is reloaded.
const database = openDatabase().catch(() => null);

export async function recall(name) {
  const store = (await database)?.transaction(STORE).objectStore(STORE);
  return store && outcome(store.get([tab, name])).catch(() => undefined);
}

export async function keep(name, value) {
  const store = (await database)?.transaction(STORE, "readwrite").objectStore(STORE);
  store?.put(value, [tab, name]);
  store?.put(Date.now(), ["used", tab]);
  store?.transaction.commit();
}
