// Load the overview and the sheets from the store. Recent sheets are cached, so that the next answer shows at once.

import { DOUBTS, keyOf, STUDENT } from "./ids.js";
import { isPacket, questionWithId, saves, state, store } from "./state.js";
import { drawTitle } from "./view.js";

const FRESH_MS = 15000;
const CACHE_SIZE = 60;
/** By each answer's key: { sheet, loadedAt }. The sheet may be a promise. */
const cache = new Map();

export async function loadOverview() {
  const earlierDoubts = state.overview?.queues[DOUBTS] ?? [];
  state.overview = await store.overview();
  const { queues } = state.overview;
  for (const [queueId, rows] of Object.entries(queues)) {
    queues[queueId] = rows.map(([handle, question, isWaiting]) => ({ handle, question, isWaiting }));
  }
  if (queues[DOUBTS]) queues[DOUBTS] = withSettledDoubts(queues[DOUBTS], earlierDoubts);
  if (state.foundStudent) queues[STUDENT] = placesOfStudent(state.foundStudent.handle);
  drawTitle();
}

/** A changed answer is no longer a doubt once it is marked, but it keeps its place until the page is reloaded. */
function withSettledDoubts(doubts, earlierDoubts) {
  const places = new Map();
  for (const place of earlierDoubts) {
    if (questionWithId(place.question)) places.set(keyOf(place), { ...place, isWaiting: false });
  }
  for (const place of doubts) places.set(keyOf(place), place);
  return [...places.values()];
}

/** In the order of the questions. */
function placesOfStudent(handle) {
  const { questions, queues } = state.overview;
  const allPlaces = Object.values(queues).flat();
  const places = allPlaces.filter((place) => place.handle === handle);
  return questions.map((question) => places.find((place) => place.question === question.id)).filter(Boolean);
}

export async function loadSheet(place) {
  const key = keyOf(place);
  const cached = cache.get(key);
  // A packet is not cached, since its store answers at once and another tab may have changed it.
  const isFresh = cached && !isPacket && Date.now() - cached.loadedAt < FRESH_MS;
  if (isFresh || (cached && isUnsaved(key))) return cached.sheet;

  const sheet = store.answer(place);
  cache.set(key, { sheet, loadedAt: Date.now() });
  sheet.catch(() => cache.delete(key));
  if (cache.size > CACHE_SIZE) {
    const oldestSaved = [...cache.keys()].find((cachedKey) => !isUnsaved(cachedKey));
    cache.delete(oldestSaved);
  }
  return sheet;
}

/** Start to load a sheet that may be wanted next. */
export function preloadSheet(place) {
  loadSheet(place).catch(() => {
    // It is loaded again when it is wanted, and any error is shown then.
  });
}

export function clearCache() {
  cache.clear();
}

/** Cache a sheet that may be out of date. It is used again only while it has a mark that is not yet saved. */
export function cacheAsStale(sheet) {
  cache.set(keyOf(sheet), { sheet, loadedAt: 0 });
}

function isUnsaved(key) {
  return saves.unsavedSheets().some((sheet) => keyOf(sheet) === key);
}
