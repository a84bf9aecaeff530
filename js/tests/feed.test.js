import assert from "node:assert/strict";
import { test } from "node:test";
import { ALL, Feed } from "../src/panel/feed";

const PAGE = 12;
const settled = () => new Promise((resolve) => setTimeout(resolve));

/** A backend whose replies wait in `pending` until the test lets them through, in any order. */
class Backend {
  cards = [];
  revision = 0;
  pending = [];
  failing = false;

  file(id) {
    const own = this.cards.find((card) => card.id === id);
    const created_at = own?.created_at ?? new Date(1000 * this.revision).toISOString();
    const card = { id, created_at, revision: ++this.revision };
    this.cards = own ? this.cards.map((it) => (it === own ? card : it)) : [card, ...this.cards];
  }

  chosen(query) {
    return this.cards.filter((card) => card.id.includes(query.search));
  }

  page({ query, after }) {
    const chosen = this.chosen(query);
    const rest = chosen.slice(chosen.findIndex((card) => card.id === after) + 1);
    const cards = rest.slice(0, PAGE);
    return { revision: this.revision, query, header: {}, cards, more: rest.length > PAGE };
  }

  changes({ query, since }) {
    const cards = this.chosen(query).filter((card) => card.revision > since);
    const reload = cards.length > 20;
    return { ...this.page({ query }), since, removed: [], reload, ...(!reload && { cards }) };
  }

  ask = (request) =>
    new Promise((resolve, reject) => {
      const reply = this[request.type](request);
      this.pending.push(this.failing ? () => reject(new Error("Away")) : () => resolve(reply));
    });

  async answerAll() {
    for (await settled(); this.pending.length; await settled()) this.pending.shift()();
  }
}

async function opened(count) {
  const backend = new Backend();
  for (let n = 0; n < count; n++) backend.file(`m${n}`);
  const feed = new Feed(backend.ask, true);
  feed.load(ALL);
  await backend.answerAll();
  return { backend, feed };
}

const ids = (feed) => feed.page.cards.map((card) => card.id);

test("a new run keeps its card's place, and a new card comes first", async () => {
  const { backend, feed } = await opened(3);
  backend.file("m0");
  backend.file("new");
  feed.notify();
  await backend.answerAll();
  assert.deepEqual(ids(feed), ["new", "m2", "m1", "m0"]);
});

test("a large batch takes no loaded card away", async () => {
  const { backend, feed } = await opened(30);
  const before = ids(feed);
  for (let n = 0; n < 60; n++) backend.file(`batch${n}`);
  const seen = [];
  feed.onChange = () => seen.push(ids(feed));
  feed.notify();
  await backend.answerAll();
  assert.equal(ids(feed)[0], "batch59");
  for (const shown of seen) assert.ok(before.every((id) => shown.includes(id)));
});

test("the reply to an earlier search is dropped", async () => {
  const { backend, feed } = await opened(30);
  feed.load({ ...ALL, search: "m1" });
  feed.load({ ...ALL, search: "m29" });
  backend.pending.reverse();
  await backend.answerAll();
  assert.deepEqual(ids(feed), ["m29"]);
});

test("a search that failed is made again when the backend is back", async () => {
  const { backend, feed } = await opened(3);
  backend.failing = true;
  feed.load({ ...ALL, search: "m1" });
  await backend.answerAll();
  assert.deepEqual([feed.error, ids(feed).length], ["Away", 3]);
  backend.failing = false;
  feed.notify();
  await backend.answerAll();
  assert.deepEqual([feed.error, ids(feed)], [null, ["m1"]]);
});

for (let seed = 1; seed <= 40; seed++) {
  test(`in any order of events it ends as the backend's newest cards: seed ${seed}`, async () => {
    let state = seed;
    const random = (limit) => {
      state = (state * 48271) % 2147483647;
      return state % limit;
    };
    const { backend, feed } = await opened(40);
    const file = (count) => {
      for (let n = 0; n < count; n++) backend.file(`m${random(200)}`);
      feed.notify();
    };
    const answer = () => backend.pending.splice(random(backend.pending.length || 1), 1)[0]?.();
    const events = [
      ...[() => file(1), () => file(30), () => feed.extend(), answer, answer, answer],
      () => feed.load({ ...ALL, search: ["", "1", "m2"][random(3)] }),
    ];
    for (let step = 0; step < 40; step++) {
      events[random(events.length)]();
      await new Promise(setImmediate);
    }
    await backend.answerAll();
    const { cards, more } = feed.page;
    const chosen = backend.chosen(feed.query);
    assert.deepEqual(cards, more ? chosen.slice(0, cards.length) : chosen);
  });
}
