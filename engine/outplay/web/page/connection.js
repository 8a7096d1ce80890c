// Talking to the server. The game lives there, so reloading loses nothing.

export function kept(name, value) {
  const key = `outplay ${location.pathname} ${name}`;
  try {
    if (value !== undefined) localStorage.setItem(key, value);
    return localStorage.getItem(key);
  } catch {
    return value; // a frame may have no storage
  }
}

// A seat in a game with secrets belongs to this name, which is in no address that could be shared.
const visitor = kept("visitor") ?? kept("visitor", crypto.getRandomValues(new Uint32Array(4)).join("-").padEnd(16, "-"));
let game;

export class Refusal extends Error {}

async function request(method, path, given = {}, signal = undefined) {
  const pairs = Object.entries(given).flatMap(([name, value]) => [value ?? []].flat().map((one) => [name, one]));
  const response = await fetch(`${path}?${new URLSearchParams(pairs)}`, { method, signal, headers: { "X-Visitor": visitor } });
  if (!response.ok) throw new Refusal(await response.text());
  return response;
}

export async function enter() {
  game = await (await request("POST", "games", { game: location.hash.slice(1) || kept("game") })).json();
  kept("game", game);
  history.replaceState(null, "", `#${game}`);
}

export const act = (action, given) => request("POST", `games/${game}/${action}`, given);
export const news = async (given, signal) => (await request("GET", `games/${game}`, given, signal)).json();

export async function save(name) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await (await request("GET", `games/${game}/saved`)).blob());
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}
