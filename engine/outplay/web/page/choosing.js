// Narrowing the legal moves down, by the cells that are clicked or the parts that are picked.

function fits(route, clicks) {
  const first = clicks.slice(0, route.ordered.length);
  const rest = clicks.slice(route.ordered.length);
  return first.every((cell, at) => cell === route.ordered[at])
    && rest.every((cell, at) => route.then.includes(cell) && rest.indexOf(cell) === at);
}

function nextCells(route, clicks) {
  if (clicks.length < route.ordered.length) return [route.ordered[clicks.length]];
  return route.then.filter((cell) => !clicks.slice(route.ordered.length).includes(cell));
}

// The moves that these clicks may still lead to, each with the routes that do.
export function candidates(moves, clicks) {
  return moves
    .map((move) => ({ ...move, routes: move.routes.filter((route) => fits(route, clicks)) }))
    .filter((move) => move.routes.length);
}

// For each cell that may be clicked next, the moves that go by it.
export function openCells(moves, clicks) {
  const open = new Map();
  for (const move of candidates(moves, clicks)) {
    for (const cell of move.routes.flatMap((route) => nextCells(route, clicks))) {
      if (!open.has(cell)) open.set(cell, []);
      open.get(cell).push(move);
    }
  }
  return open;
}

// The move to play, once no other is left and its piece has landed.
export function settled(moves, clicks) {
  const left = candidates(moves, clicks);
  const hasLanded = (route) => clicks.length >= route.ordered.length;
  return left.length === 1 && left[0].routes.some(hasLanded) ? left[0] : undefined;
}

// The rows of buttons for many moves: one for each part, up to the first that is not yet picked.
export function partRows(moves, picks) {
  const rows = [];
  let left = moves;
  for (let at = 0; left.some((move) => at < move.parts.length); at++) {
    const groups = new Map();
    for (const move of left) {
      const value = move.parts[at]?.[1] ?? "";
      if (!groups.has(value)) groups.set(value, []);
      groups.get(value).push(move);
    }
    const name = left.find((move) => move.parts[at])?.parts[at][0];
    const isForced = groups.size === 1 && left.some((move) => at + 1 < move.parts.length);
    if (isForced && !name) continue;
    const picked = isForced ? [...groups.keys()][0] : picks[at];
    rows.push({ at, name, groups, picked });
    if (!groups.has(picked)) return { rows, left: [] };
    left = groups.get(picked);
  }
  return { rows, left };
}
