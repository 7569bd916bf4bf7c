// Small pieces that several views share.

import { now, since, until } from "./clock.js";
import { h } from "./dom.js";
import { to } from "./route.js";
import { number, podName, spec } from "./words.js";

export const muted = (...text) => h("span.muted", null, text);
export const badge = (text, tone = "") => h(`span.badge.${tone}`, null, text);

/** The badge for a name from the API, by one of the tables in words.js. */
export const named = (table, name) => badge(...(table[name] ?? [name]));

export const planned = (thing) => thing.planned && [" ", badge("Planned")];
export const podLink = (pod) => h("a", { href: to(["pods", pod.namespace, pod.name]) }, podName(pod));
export const nodeLink = (name) => h("a", { href: to(["nodes", name]) }, name);
export const workload = (w) => [`${w.namespace}/${w.workload} `, muted(w.workloadType)];
export const className = (name) => h("span.class", { "data-class": name }, name);
// A long one breaks between its parts.
export const taint = (t) => h("code.taint", { "data-class": t.class, title: t.class }, spec(t).split(/(?=[=:])|(?<=\/)/).map((part) => [part, h("wbr")]));
export const andMore = (n) => n > 0 && muted(` and ${number(n)} more`);

export const nodeLinks = (names, total) => [names.map((name, i) => [i > 0 && ", ", nodeLink(name)]), andMore(total - names.length)];

/** A taint's age. Some sources give only a lower bound, and "just looked" is no age at all. */
export function age(t) {
  if (t.ageSource === "first_seen" && now() - Date.parse(t.since) < 60_000) return muted("unknown");
  return [["first_seen", "managed_fields"].includes(t.ageSource) && muted("at least "), since(t.since)];
}

export const countdown = (eviction) => [
  h(`strong.countdown.${eviction.planned ? "" : "bad"}`, null, until(eviction.deadline)),
  eviction.basis === "estimated" && [" ", muted("estimated")],
];

export const notice = (title, ...text) => h("section.card.notice", { "data-key": "notice" }, h("h2", null, title), h("p", null, text));

export const heading = (title, ...text) => h("header.heading", null, h("h1", null, title), text.length > 0 && h("p", null, text));

export const tile = (label, n, tone, note) =>
  h(`div.tile.${n > 0 ? tone : ""}`, null, h("dt", null, label), h("dd", null, number(n)), note && h("dd.muted", null, note));

export const bullets = (title, items) =>
  items.length > 0 && h("div", { "data-key": title }, h("h3", null, title), h("ul", null, items.map((item) => h("li", null, item))));

/** A text box that phones leave alone: names are neither capitalised nor corrected. */
export const input = (attributes) => h("input", { autocomplete: "off", autocapitalize: "none", spellcheck: "false", ...attributes });
