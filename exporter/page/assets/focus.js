// Keeps the keyboard's place across a visit to another view, or to a runbook.

const keysAround = (element) => {
  const keyed = element.parentElement.closest("[data-key]");
  return keyed ? [...keysAround(keyed), keyed.dataset.key] : [];
};

/** Names a link by where it leads and by the card and the row that it is in. The name can be kept in the history. */
const nameOf = (link) => JSON.stringify([...keysAround(link), link.getAttribute("href")]);

export const focusedLink = () => (document.activeElement.matches("a[href]") ? nameOf(document.activeElement) : undefined);

/** Gives the focus to the link that focusedLink has named, if it is still there. */
export function refocus(name) {
  Array.from(document.links).find((link) => nameOf(link) === name)?.focus({ preventScroll: true });
}
