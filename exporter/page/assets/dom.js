// Building and updating elements. Strings only ever become text, never markup.

const SVG = new Set(["svg", "rect"]);

// Control characters, and those that reverse or hide text, would let one name pass for another.
const UNSEEN = /(?!\n)[\p{Cc}\p{Cf}]/gu;
const printable = (text) => text.replace(UNSEEN, (c) => `\\u{${c.codePointAt(0).toString(16)}}`);

const absent = (value) => value === undefined || value === null || value === false;

/** Makes an element: h("a.quiet", { href }, "text"). Attributes and children that are absent or false are left out. */
export function h(name, attributes, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = SVG.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  if (classes.length) element.classList.add(...classes.filter(Boolean));
  for (const [key, value] of Object.entries(attributes ?? {})) {
    if (!absent(value)) element.setAttribute(key, value === true ? "" : value);
  }
  for (const child of children.flat(Infinity)) {
    if (!absent(child) && child !== "") element.append(child instanceof Node ? child : printable(String(child)));
  }
  return element;
}

/** Makes parent hold these children while changing as little as it can, so that focus, typing and selections survive. */
export function update(parent, ...children) {
  const focused = document.activeElement;
  patchChildren(parent, h("div", null, children));
  if (document.activeElement !== focused && parent.contains(focused)) focused.focus({ preventScroll: true }); // it was moved
}

// An element stands for the same thing as an old one if it has the same data-key, or else the same place among its kind.
function identify(parent) {
  const seen = new Map();
  return new Map(Array.from(parent.childNodes, (node) => {
    const kind = `${node.nodeName} ${node.dataset?.key ?? ""}`;
    seen.set(kind, (seen.get(kind) ?? 0) + 1);
    return [`${seen.get(kind)} ${kind}`, node];
  }));
}

function patchChildren(parent, model) {
  const have = identify(parent);
  const want = identify(model);
  for (const [id, node] of have) {
    if (!want.has(id)) node.remove();
  }
  let place = parent.firstChild;
  for (const [id, wanted] of want) {
    const node = have.get(id) ?? wanted;
    if (node === place) place = place.nextSibling;
    else parent.insertBefore(node, place);
    if (!node.isEqualNode(wanted)) patch(node, wanted);
  }
}

function patch(node, model) {
  if (node.nodeType === Node.TEXT_NODE) {
    node.data = model.data;
    return;
  }
  for (const name of node.getAttributeNames()) {
    if (!model.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of model.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  patchChildren(node, model);
}
