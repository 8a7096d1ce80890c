// Building the page. A game's words only ever become text nodes, and are never read as markup.

export function el(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (value === undefined || value === null || value === false) continue;
    if (name === "class") node.className = [value].flat().filter(Boolean).join(" ");
    else if (name === "style") for (const pair of Object.entries(value)) node.style.setProperty(...pair);
    else if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...present(children));
  return node;
}

function present(children) {
  return children.flat(Infinity).filter((child) => child instanceof Node || (child && typeof child === "string"));
}

export function button(key, label, onclick, more = {}) {
  return el("button", { type: "button", "data-key": key, onclick, ...more }, label);
}

const drawn = new Map();

// Redraws one part, if what it is made from has changed, and leaves the keyboard where it was.
export function draw(id, source, make) {
  const signature = JSON.stringify(source);
  if (drawn.get(id) === signature) return;
  drawn.set(id, signature);
  const part = document.getElementById(id);
  const focused = part.contains(document.activeElement) && document.activeElement.dataset.key;
  part.replaceChildren(...present([make()]));
  if (!focused) return;
  const usable = [...part.querySelectorAll("[data-key]:not(:disabled)")];
  const same = usable.find((node) => node.dataset.key === focused);
  (same ?? usable[0] ?? Object.assign(part, { tabIndex: -1 })).focus({ preventScroll: true });
}
