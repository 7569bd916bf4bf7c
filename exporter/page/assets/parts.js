// Small pieces that several views share.

import { now, since, stamp, until } from "./clock.js";
import { h } from "./dom.js";
import { to } from "./route.js";
import { term } from "./terms.js";
import { count, number, podName, spec } from "./words.js";

export const FEW = 3;

export const muted = (...text) => h("span.muted", null, text);
export const badge = (text, tone) => h(`span.badge.${tone || ""}`, null, text);

/** The badge for a name from the API, by its table of terms. */
export function named(table, name, { colourless } = {}) {
  const { label, tone = "", meaning } = term(table, name);
  return h(`span.badge.${colourless ? "" : tone}`, { title: meaning }, label);
}

/** The badges that say why something is no finding. */
export const excuses = (thing) => [thing.planned && [" ", badge("Planned")], thing.accepted && [" ", badge("Accepted")]];
export const excused = (thing) => thing.planned || thing.accepted;

/** A pod's verdict. It has no colour if it is excused. */
export const verdict = (pod) => [named("verdicts", pod.verdict, { colourless: excused(pod) }), excuses(pod)];

export const runbookLink = (alert) => h("a.nowrap", { href: `runbooks/${alert}`, "aria-label": `Runbook for ${alert}` }, "Runbook");
export const podLink = (pod) => h("a", { href: to(["pods", pod.namespace, pod.name]) }, podName(pod));
export const nodeLink = (name) => h("a", { href: to(["nodes", name]) }, name);
export const searchLink = (part, text) => h("a", { href: to(["nodes"], { search: `"${part}"` }) }, text);
export const workload = (w) => [`${w.namespace}/${w.workload} `, muted(w.workloadType)];

/** A workload leads to one of its pods, and a bare pod stands for itself. */
export function workloadLink(w) {
  const name = (w.workload || w.pod) && workload(w.workload ? w : { ...w, workload: w.pod, workloadType: "pod" });
  return w.pod ? h("a", { href: to(["pods", w.namespace, w.pod]) }, name) : name;
}

export const className = (name) => h("span.class", { "data-class": name }, name);
// A long one breaks between its parts.
const breakable = (text) => text.split(/(?=[=:])|(?<=\/)/).map((part) => [part, h("wbr")]);
export const taint = (t) => h("a.taint", { href: to(["taints", spec(t)]), "data-class": t.class, title: t.class }, h("code", null, breakable(spec(t))));
export const andMore = (n) => n > 0 && muted(` and ${number(n)} more`);

export const commas = (items) => items.map((item, i) => [i > 0 && ", ", item]);
/** Shows the first few, and counts the rest of the total. */
export const some = (items, show, total = items.length) => [commas(items.slice(0, FEW).map(show)), andMore(total - Math.min(FEW, items.length))];
export const nodeLinks = (names, total) => some(names, nodeLink, total);
export const pools = (names) => names?.length > 0 && [" ", h("span.muted.whole", null, names.length > 1 ? "pools " : "pool ", names.join(", "))];
export const nodesAndPools = (thing) => [thing.nodes > 0 && count(thing.nodes, "node"), pools(thing.pools)];
// A kubelet never removes the taints that it registered its node with.
export const removedBy = (t) => t.removedBy || (t.setBy && t.setBy !== "kubelet" && `${t.setBy}, which set it`);
export const ago = (time) => [since(time), " ago"];

/** For an answer that is not refreshed. */
export const asOf = (answer) => muted(`as of ${stamp(answer.at)} UTC`, !answer.synced && ", from a stale state");

/** What must stand beside a count of pods if the exporter leaves some out. */
export const scope = (answer) => (answer.filtered ? " in the namespaces shown" : "");

/** A taint's age. Some sources give only a lower bound, and "just looked" is no age at all. */
export function age(t) {
  if (t.ageSource === "unknown" || t.ageSource === "first_seen" && now() - Date.parse(t.since) < 60_000) return muted("unknown");
  return [["first_seen", "managed_fields"].includes(t.ageSource) && muted("at least "), since(t.since)];
}

export const countdown = (eviction, tone = "") => [
  h(`strong.countdown.${tone}`, null, until(eviction.deadline)),
  eviction.basis === "estimated" && [" ", muted("estimated")],
];

export const notice = (title, ...text) => h("section.card.notice", { "data-key": "notice" }, h("h2", null, title), h("p", null, text));

export const heading = (title, ...text) => h("header.heading", null, h("h1", null, title), text.length > 0 && h("p", null, text));

export const tile = (label, n, tone, ...remarks) => h(`div.tile.${n > 0 ? tone : ""}`, null,
  h("dt", null, label), h("dd", null, number(n)), remarks.filter(Boolean).map((remark) => h("dd.muted", null, remark)));

export const fact = (label, value) => value && h("div", { "data-key": label }, h("dt", null, label), h("dd", null, value));
export const prose = (key, ...content) => h("section.card.prose", { "data-key": key }, content);

export const bullets = (title, items) =>
  items.length > 0 && h("div", { "data-key": title }, h("h3", null, title), h("ul", null, items.map((item) => h("li", null, item))));

/** A text box that phones leave alone: names are neither capitalised nor corrected. */
export const input = (attributes) => h("input", { autocomplete: "off", autocapitalize: "none", spellcheck: "false", ...attributes });

/** A node, above its zone and its pool. */
export const nodeAndPlace = (name, { zone, pool }) => [nodeLink(name), h("div.muted", null, [zone, pool].filter(Boolean).join(" · "))];

/** How many pending pods blame a taint. */
export const blockedPods = (t) => t.blockedPods > 0 && badge(count(t.blockedPods, "pod"), "bad");

export const toleratedBy = (byKey, byWildcard, noun) => [count(byKey, noun), byWildcard > 0 && muted(` + ${number(byWildcard)} by wildcard`)];

export const notes = (answer) => answer.notes.length > 0 && prose("notes", bullets("Notes", answer.notes));

export const pendingColumns = {
  Verdict: verdict,
  Waiting: (p) => p.since && since(p.since),
  "Blocked by": (p) => [p.taints.map(taint), andMore(p.moreTaints), pools(p.pools)],
};
