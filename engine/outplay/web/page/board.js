// A picture, as boards of buttons.

import { el } from "./dom.js";

const PLAYERS = 6; // that have a colour of their own
const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };
const lastFocused = new Map(); // by panel

function written(text, board) {
  const owner = (mark) => board.marks.findIndex((own) => own.includes(mark));
  const pieces = owner(text) >= 0 ? [text] : [...text].filter((mark, _, all) => mark !== "." || /\d\.\d/.test(all.join("")));
  const hasPiece = pieces.some((mark) => owner(mark) >= 0);
  return el("span", { class: "words", style: { "--length": Math.max(pieces.join("").length, 1) } },
    pieces.map((mark) => el("span", { class: owner(mark) >= 0 ? `piece p${owner(mark) % PLAYERS}` : hasPiece && "lesser" }, mark)));
}

function contents(text, board) {
  const discs = new Map(board.discs);
  const figure = new Map(board.figures).get(text);
  if (figure) {
    const kind = [...figure].length > 1 ? "words" : "figure";
    const shade = /[♥♦]/.test(figure) ? "red" : /[♔-♙]/.test(figure) && "light";
    // A white chess piece is only an outline, so its black twin is drawn in white instead.
    const glyph = figure.replace(/[♔-♙]/, (one) => String.fromCharCode(one.charCodeAt(0) + 6));
    return el("span", { class: [kind, shade], style: { "--length": figure.length } }, glyph.replace(/[♟♠♣♥♦]/g, "$&\ufe0e"));
  }
  const colour = discs.get(text) ?? discs.get(text.toLowerCase());
  if (colour) return el("span", { class: "disc", style: { "background-color": colour } }, !discs.has(text) && "♛");
  return text !== " " && written(text, board);
}

function cell(board, panel, row, column, look) {
  const key = `${panel}.${row}.${column}`;
  const text = board.rows[row][column];
  const place = `${board.columnLabels[column] ?? ""}${board.rowLabels[row] ?? ""}`;
  const where = board.isStrip ? board.title : board.rowLabels.length && board.columnLabels.length ? place : `row ${row + 1}, column ${column + 1}`;
  const { classes, score, isOpen } = look.of(key);
  const colour = board.colours[(row + column) % board.colours.length];
  return el("button", {
    type: "button",
    class: ["cell", text === " " && "unused", text === "." && "empty", ...classes],
    style: text === " " || !colour ? {} : { "background-color": colour },
    "data-key": key,
    "aria-label": [where, text.trim() && text !== "." ? text : "empty", isOpen && "playable", score?.text].filter(Boolean).join(", "),
    title: score?.text,
    tabindex: -1,
    onclick: () => look.click(key),
    onfocus: () => lastFocused.set(panel, key),
    onpointerenter: () => look.hover(key),
    onpointerleave: () => look.hover(undefined),
  }, contents(text, board), score && el("span", { class: ["score", score.outcome, score.isBest && "best"] }, score.short));
}

function onArrow(event, grid, isFlipped) {
  const step = ARROWS[event.key];
  if (!step) return;
  const [panel, row, column] = event.target.dataset.key.split(".").map(Number);
  const sign = isFlipped ? -1 : 1;
  const key = `${panel}.${row + sign * step[0]}.${column + sign * step[1]}`;
  const next = grid.querySelector(`[data-key="${key}"]`);
  if (next) {
    event.target.tabIndex = -1;
    next.tabIndex = 0;
    next.focus();
  }
  event.preventDefault();
}

function grid(board, panel, look, isFlipped) {
  const width = Math.max(0, ...board.rows.map((row) => row.length));
  const turned = (count) => (isFlipped ? [...Array(count).keys()].reverse() : [...Array(count).keys()]);
  const label = (text) => el("span", { class: "label", "aria-hidden": "true" }, text);
  const line = (indent, name, cells, kind) => el("div", { class: ["row", kind], style: { "--indent": board.isSlanted ? indent : 0 } },
    board.rowLabels.length > 0 && el("span", { class: "label side", "aria-hidden": "true" }, name), cells);
  const rows = turned(board.rows.length).map((row, indent) => line(indent, board.rowLabels[row],
    turned(width).map((column) => (column < board.rows[row].length ? cell(board, panel, row, column, look) : label("")))));
  if (board.columnLabels.length) {
    rows.push(line(board.rows.length, "", turned(width).map((column) => label(board.columnLabels[column])), "foot"));
  }
  const slant = board.isSlanted ? board.rows.length / 2 : 0;
  const node = el("div", {
    class: ["grid", board.isStrip && "strip", board.isSlanted && "slanted", board.discs.some(([mark]) => mark === ".") && "holes"],
    role: "group",
    "aria-label": board.title || "board",
    style: { "--across": width + slant, "--down": board.rows.length, "--margin": board.rowLabels.length ? "1.6rem" : "0rem" },
    onkeydown: (event) => onArrow(event, node, isFlipped),
  }, width ? rows : el("span", { class: "nothing" }, "none"));
  const cells = [...node.querySelectorAll(".cell")];
  const entry = cells.find((one) => one.dataset.key === lastFocused.get(panel))
    ?? cells.find((one) => one.classList.contains("open")) ?? cells[0];
  if (entry) entry.tabIndex = 0;
  return node;
}

// `look` says how each cell is marked, and takes its clicks.
export function boards(all, look, isFlipped) {
  const [main, ...panels] = all;
  return [
    main.rows.length > 0 && el("div", { class: ["main", panels.length && "shared"] }, grid(main, 0, look, isFlipped)),
    panels.length > 0 && el("div", { class: ["panels", !main.rows.length && "alone"] }, panels.map((board, at) =>
      el("figure", { class: board.isStrip && "wide" },
        el("figcaption", {}, board.title, board.note && el("small", {}, ` ${board.note}`)),
        grid(board, at + 1, look, false)))),
  ];
}

// A state that has no picture: its own text, or its named parts.
export function outline(shown) {
  if (typeof shown === "string") return el("pre", { style: { "--length": Math.max(1, ...shown.split("\n").map((line) => line.length)) } }, shown);
  return el("dl", {}, shown.map(([name, part]) =>
    el("div", { class: typeof part !== "string" && "nested" }, el("dt", {}, name), el("dd", {}, outline(part)))));
}
