// What the page remembers, and what each control does. `view.js` draws it.

import { openCells, settled } from "./choosing.js";
import { Refusal, act, enter, kept, news, save } from "./connection.js";
import { render } from "./view.js";

const RETRY_MS = 1500;

const page = {
  table: undefined, // the server's last word
  at: undefined, // an earlier position that is being looked at
  seat: undefined, // whose view is wanted, of a visitor who holds several
  clicks: [],
  picks: {},
  kinds: undefined, // the seats of the next game, where they cannot change within one
  isFlipped: kept("flipped") === "true",
  isSending: false,
  isConfirming: false,
  message: "",
};
let waiting = new AbortController();

function update(changes = {}) {
  Object.assign(page, changes);
  render(page, controls);
}

// Asks afresh, and not only for news.
function refresh(changes = {}) {
  update(changes);
  waiting.abort();
}

async function attempt(work, changes = {}) {
  try {
    await work();
    refresh({ message: "", ...changes });
  } catch (error) {
    refresh({ message: error instanceof Refusal ? error.message : "The server does not answer." });
  }
}

function send(action, given = {}) {
  if (page.isSending) return;
  update({ isSending: true, isConfirming: false, clicks: [], picks: {} });
  attempt(() => act(action, { serial: page.table.serial, ...given }), { at: undefined });
}

const isStudying = () => Number.isInteger(page.table.studied);

const controls = {
  play: (move) => page.table.canMove && send("move", { place: move.place }),
  click(key) {
    const { moves, drops } = page.table;
    const cell = drops?.[key] ?? key;
    // The top of the column stays playable, where the cell that a piece falls into does not.
    const top = Object.keys(drops ?? {}).find((above) => drops[above] === key);
    if (top) document.querySelector(`[data-key="${top}"]`).focus();
    const clicks = openCells(moves, page.clicks).has(cell) ? [...page.clicks, cell]
      : openCells(moves, []).has(cell) && page.clicks[0] !== cell ? [cell] : [];
    const move = clicks.length && settled(moves, clicks);
    if (!move) update({ clicks, picks: {} });
    else if (page.table.canMove) controls.play(move);
  },
  pick(at, value) {
    const earlier = Object.entries(page.picks).filter(([place]) => Number(place) < at);
    update({ picks: { ...Object.fromEntries(earlier), [at]: value } });
  },
  cancel: () => update({ clicks: [], picks: {}, isConfirming: false }),
  hint: () => page.table.canMove && send("hint"),
  undo: () => page.table.canUndo && send("undo"),
  resume: () => send("undo", { to: page.table.at }),
  retry: () => send("retry"),
  sit: (seat) => send("sit", { seat }),
  look: (seat) => refresh({ seat, at: undefined }),
  restart() {
    const { seats, log, ending } = page.table;
    const hasBegun = !ending && log.some((entry) => seats[entry.seat]?.isOwn);
    if (hasBegun && !page.isConfirming) update({ isConfirming: true });
    else send("restart", { kind: page.kinds ?? seats.map((seat) => seat.kind) });
  },
  reseat(seat, kind) {
    const kinds = (page.kinds ?? page.table.seats.map((one) => one.kind)).with(seat, kind);
    if (page.table.hasSecrets) update({ kinds });
    else attempt(() => act("reseat", { kind: kinds }));
  },
  study() {
    if (!page.table.hasSecrets) attempt(() => act("study", { at: isStudying() ? undefined : page.table.at }));
  },
  show: (at) => refresh({ at: at === page.table.now ? undefined : at }),
  step(by) {
    const { stops, now } = page.table;
    const at = page.at ?? now;
    const next = by < 0 ? stops.findLast((stop) => stop < at) : stops.find((stop) => stop > at);
    if (next !== undefined) controls.show(next);
  },
  flip: () => update({ isFlipped: kept("flipped", String(!page.isFlipped)) === "true" }),
  save: () => attempt(() => save(`${page.table.title}.txt`)),
};

const KEYS = {
  h: controls.hint, u: controls.undo, s: controls.study, f: controls.flip, Escape: controls.cancel,
  ",": () => controls.step(-1), ".": () => controls.step(1),
};

addEventListener("keydown", (event) => {
  const isPlain = !(event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select, input"));
  if (isPlain && page.table) KEYS[event.key.length === 1 ? event.key.toLowerCase() : event.key]?.();
});
addEventListener("hashchange", () => location.reload());

function receive(table, isAfresh) {
  const last = page.table;
  const isAnother = table.serial !== last?.serial || table.at !== last.at;
  table.moves.forEach((move, place) => Object.assign(move, { place }));
  if (page.at >= table.now) page.at = undefined;
  if (isAfresh) page.isSending = false;
  update({ table, isLost: false, ...(isAnother && { clicks: [], picks: {} }) });
  if (isAnother && isStudying() && table.studied !== table.at) act("study", { at: table.at }).catch(() => {});
}

let known = {};
for (let hasEntered = false; ;) {
  const { signal } = (waiting = new AbortController());
  try {
    if (!hasEntered) await enter();
    hasEntered = true;
    const table = await news({ at: page.at, seat: page.seat, ...known }, signal);
    receive(table, known.since === undefined);
    known = signal.aborted ? {} : { since: table.version, compiling: Number(table.isCompiling) };
  } catch (error) {
    known = {};
    if (signal.aborted) continue;
    update({ isLost: error instanceof Refusal ? error.message : "The server does not answer. Trying again…" });
    await new Promise((done) => setTimeout(done, RETRY_MS));
  }
}
