// Drawing each part of the page from what `main.js` remembers.

import { boards, outline } from "./board.js";
import { candidates, openCells, partRows } from "./choosing.js";
import { button, draw, el } from "./dom.js";

const FEW_MOVES = 12; // more are grouped by their parts
const RECENT = 6;

const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

// The colour of a player's discs, where a picture has such.
function swatch({ boards }, seat) {
  const colour = new Map(boards?.[0].discs).get(boards?.[0].marks[seat]?.[0]);
  return colour && el("span", { class: "swatch", style: { "background-color": colour } });
}

export function render(page, controls) {
  const { table } = page;
  const [words, isBusy] = page.isLost ? [page.isLost, false] : status(page);
  const mover = table && swatch(table, table.turn);
  draw("status", [words, isBusy, table?.turn], () => [isBusy ? el("span", { class: "spinner" }) : mover, words]);
  if (!table) return;
  document.title = document.getElementById("title").textContent = table.title;
  const scores = new Map((table.study?.scores ?? []).map(([label, score], rank, all) =>
    [label, { ...score, rank, isBest: score.text === all[0][1].text }]));
  const choosing = [table.serial, table.at, table.seat, table.canMove, table.moves.length, table.hint, table.study?.scores, page.clicks];
  draw("fault", [table.fault, page.message], () => fault(page, controls));
  draw("recent", [table.log, table.at, table.note, table.values], () => recent(table));
  draw("position", [choosing, page.isFlipped, table.turn], () => position(page, scores, controls));
  draw("choices", [choosing, page.picks], () => !isCovered(table) && choices(page, scores, controls));
  draw("tools", [table.canMove, table.canUndo, table.studied === null, page.isConfirming, table.at === table.now], () => tools(page, controls));
  draw("study", [table.study, table.studied === null, table.doing, table.isReviewed, table.at, table.serial], () => study(table, scores, controls));
  draw("seats", [table.seats, table.turn, page.kinds], () => seats(page, controls));
  draw("log", [table.log, table.at, table.now], () => log(table, controls));
  const shown = document.querySelector("#log [aria-current]");
  if (shown) shown.closest("ol").scrollTop = shown.offsetTop - 80;
  Object.assign(document.body.dataset, { at: table.at, state: page.isSending ? "sending" : table.ending ? "over" : table.canMove ? "turn" : "waiting" });
}

// Where people share a screen, it is blank until the next of them asks for their own view.
const isCovered = (table) => table.hasSecrets && table.turn !== null && table.turn !== table.seat;

function status({ table }) {
  if (!table) return ["Connecting…", true];
  const seat = table.seats[table.turn];
  const isAlone = table.seats.filter((one) => one.isOwn).length === 1;
  const compiling = "Compiling the game, which is done only once…";
  if (table.at < table.now) return ["Looking back at an earlier position", false];
  if (table.ending) return [capital(table.ending), false];
  if (table.hint === "" && !table.fault) return [table.isCompiling ? compiling : "Looking for a hint…", true];
  if (table.canMove) {
    const turn = isAlone ? `Your turn, ${seat.name}` : `${capital(seat.name)} to move`;
    const more = table.hint ? `. Hint: ${table.hint}` : "";
    return [turn + more + (table.isCompiling ? " (the game is compiling)" : ""), table.isCompiling];
  }
  if (table.fault) return ["Stopped by an error", false];
  if (table.isCompiling) return [compiling, true];
  if (isCovered(table)) return [`Pass the screen to ${seat.name}`, false];
  if (!table.hasSecrets) return [seat ? `${capital(seat.name)} is thinking…` : "Chance is to move…", true];
  if (table.seat === undefined) return ["You have no seat in this game", false];
  return [table.seats.some((one) => one.isFree) ? "A seat is still free: send this page’s address to a friend" : "The others are thinking…", true];
}

function fault({ table, message }, controls) {
  return [
    message && el("p", {}, message),
    table.fault && [
      el("p", {}, table.fault.place && el("strong", {}, `${table.fault.place}: `), table.fault.text),
      table.fault.source && el("pre", {}, table.fault.source),
      button("retry", "Try again", controls.retry),
    ],
  ];
}

// The last move, and whatever has happened since a person's.
function recent(table) {
  const past = table.hasSecrets ? [] : table.log.filter((entry) => entry.at <= table.at);
  const own = past.findLastIndex((entry) => table.seats[entry.seat]?.isOwn);
  const entries = past.slice(own < 0 ? -2 : Math.min(own + (past[own + 1]?.seat === null ? 0 : 1), past.length - 1)).slice(-RECENT);
  return [
    entries.map((entry) => entry.seat === null
      ? el("span", { class: "chip dice" }, el("small", {}, "chance "), entry.label)
      : el("span", { class: "chip" }, el("small", {}, `${table.seats[entry.seat].name} `), entry.label)),
    table.note && el("span", { class: "note" }, table.note),
    table.values?.map((value, seat) => el("span", { class: "chip" }, el("small", {}, `${table.seats[seat].name} `), value)),
    past.at(-1)?.verdict && el("span", { class: "verdict" }, `${past.at(-1).verdict.mark} ${past.at(-1).verdict.text}`),
  ];
}

function bestScore(moves, scores) {
  return moves.map((move) => scores.get(move.label)).filter(Boolean).sort((a, b) => a.rank - b.rank)[0];
}

function position({ table, clicks, isFlipped }, scores, controls) {
  if (isCovered(table)) {
    return el("div", { class: "cover" }, button("look", `I am ${table.seats[table.turn].name}: show my view`, () => controls.look(table.turn), { class: "primary" }));
  }
  if (table.outline !== undefined) return el("div", { class: "outline" }, outline(table.outline));
  if (!table.boards) return [];
  const open = openCells(table.moves, clicks);
  const hinted = table.moves.find((move) => move.label === table.hint)?.routes[0];
  const hints = [hinted?.ordered, hinted?.then].flat();
  return boards(table.boards, {
    of: (key) => ({
      isOpen: open.has(key) && table.canMove,
      score: open.has(key) ? bestScore(open.get(key), scores) : undefined,
      classes: [
        open.has(key) && table.canMove && "open",
        open.has(key) && clicks.length && "next",
        table.drops?.[key] && table.canMove && "above",
        clicks.includes(key) && "chosen",
        table.marked?.includes(key) && "last",
        hints.includes(key) && "hinted",
      ],
    }),
    click: controls.click,
    hover(key) {
      document.querySelector(".hovered")?.classList.remove("hovered");
      if (key) document.querySelector(`.open[data-key="${table.drops?.[key] ?? key}"]`)?.classList.add("hovered");
    },
  }, isFlipped);
}

let isListOpen = false;

function choices({ table, clicks, picks }, scores, controls) {
  if (!table.canMove) return [];
  const tag = (moves) => {
    const score = bestScore(moves, scores);
    return score && el("span", { class: ["score", score.outcome, score.isBest && "best"], title: score.text }, score.short);
  };
  const look = (moves) => ({ class: moves.some((move) => move.label === table.hint) && "hinted" });
  const flat = (moves) => el("div", { class: "buttons" }, moves.map((move) =>
    button(`move ${move.place}`, [move.label, tag([move])], () => controls.play(move), look([move]))));
  const grouped = (moves) => {
    if (moves.length <= FEW_MOVES) return flat(moves);
    const { rows, left } = partRows(moves, picks);
    const collator = new Intl.Collator(undefined, { numeric: true });
    return [
      rows.map(({ at, name, groups, picked }) => el("div", { class: "buttons part", role: "group", "aria-label": name },
        name && el("span", { class: "name" }, name),
        [...groups].sort(([a], [b]) => collator.compare(a, b)).map(([value, group]) => {
          const isLast = group.length === 1 && at >= group[0].parts.length - 1;
          return button(`part ${at} ${value}`, [value || "nothing more", tag(group)],
            () => (isLast ? controls.play(group[0]) : controls.pick(at, value)), { ...look(group), "aria-pressed": String(value === picked) });
        }))),
      flat(left),
    ];
  };
  if (clicks.length) {
    const left = candidates(table.moves, clicks);
    const isDone = (move) => move.routes.some((route) => route.ordered.length + route.then.length === clicks.length);
    return flat(left.filter(isDone));
  }
  const unclickable = table.moves.filter((move) => !move.routes.length);
  if (unclickable.length === table.moves.length) return grouped(table.moves);
  return [
    grouped(unclickable),
    el("details", { open: isListOpen, ontoggle: (event) => { isListOpen = event.target.open; } },
      el("summary", { "data-key": "all" }, "Moves as buttons"), grouped(table.moves.filter((move) => move.routes.length))),
  ];
}

function tools({ table, isConfirming }, controls) {
  const isOpen = !table.hasSecrets;
  return [
    button("restart", isConfirming ? "Give up this game?" : "New game", controls.restart, { class: isConfirming && "warning" }),
    isOpen && button("undo", "Undo", controls.undo, { disabled: !table.canUndo }),
    button("hint", "Hint", controls.hint, { disabled: !table.canMove }),
    isOpen && button("study", "Study", controls.study, { "aria-pressed": String(Number.isInteger(table.studied)) }),
    table.boards?.[0].rows.length > 1 && button("flip", "Flip", controls.flip),
    isOpen && button("save", "Save", controls.save),
  ];
}

function study(table, scores, controls) {
  if (!Number.isInteger(table.studied)) return [];
  const found = table.study;
  const mistakes = table.log.filter((entry) => entry.verdict);
  const isSearching = table.doing === "studying";
  const state = found && `${found.exact ? "Exact" : `Depth ${found.depth}`}${isSearching ? ", going deeper…" : ""}`;
  return [
    el("h2", {}, "Study ", el("small", {}, state || (isSearching && "Searching…"))),
    table.doing === "reviewing" && el("p", {}, el("span", { class: "spinner" }), "Looking for mistakes…"),
    table.isReviewed && (mistakes.length ? el("ul", { class: "mistakes" }, mistakes.map((entry) => el("li", {},
      button(`mistake ${entry.at}`, `${table.seats[entry.seat].name} ${entry.label}${entry.verdict.mark}`, () => controls.show(entry.at - 1)),
      ` ${entry.verdict.text}`))) : el("p", {}, "No mistake was found.")),
    found && [
      el("p", { class: "line" }, el("small", {}, "Best line "), found.line.join(found.line.some((move) => move.includes(" ")) ? "; " : " ")),
      el("div", { class: "scores", tabindex: 0, role: "group", "aria-label": "scores" }, el("table", {},
        [...scores].map(([label, score]) => el("tr", {}, el("td", {}, label), el("td", { class: score.outcome }, score.text))))),
    ],
  ];
}

function seats({ table, kinds }, controls) {
  const isChanged = kinds?.some((kind, at) => kind !== table.seats[at].kind);
  return [
    el("h2", {}, "Players"),
    table.seats.map((seat, at) => el("div", { class: ["seat", at === table.turn && "moving"] },
      el("label", { for: `seat-${at}` }, swatch(table, at), seat.name, table.hasSecrets && seat.isOwn && el("small", {}, " you")),
      seat.isFree && button(`sit ${at}`, "Sit here", () => controls.sit(at)),
      el("select", { id: `seat-${at}`, "data-key": `seat ${at}`, onchange: (event) => controls.reseat(at, event.target.value) },
        table.kinds.map((kind) => el("option", { value: kind, selected: kind === (kinds?.[at] ?? seat.kind) }, kind === "person" ? kind : `${kind} (computer)`))))),
    isChanged && el("p", {}, el("small", {}, "These seats are for the next game.")),
  ];
}

function log(table, controls) {
  const { stops, at, now } = table;
  const [isFirst, isLast] = [!(stops[0] < at), at === now];
  return [
    el("h2", {}, table.hasSecrets ? "Your moves" : "Moves"),
    el("div", { class: "buttons steps" },
      button("first", "«", () => controls.show(stops[0]), { disabled: isFirst, "aria-label": "To the start" }),
      button("back", "‹", () => controls.step(-1), { disabled: isFirst, "aria-label": "Back" }),
      button("forward", "›", () => controls.step(1), { disabled: isLast, "aria-label": "Forward" }),
      button("last", "»", () => controls.show(now), { disabled: isLast, "aria-label": "To the present" }),
      !isLast && !table.hasSecrets && button("resume", "Play from here", controls.resume)),
    el("ol", {}, table.log.map((entry) => el("li", {},
      button(`ply ${entry.at}`, [entry.label, entry.verdict && el("b", {}, entry.verdict.mark)], () => controls.show(entry.at), {
        class: entry.seat === null ? "dice" : `by${entry.seat % 6}`,
        title: entry.verdict?.text ?? table.seats[entry.seat]?.name ?? "chance",
        "aria-current": entry.at === at && "step",
        tabindex: -1,
      })))),
  ];
}
