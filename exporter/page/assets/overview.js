// What needs attention, in the exporter's order.

import { get } from "./api.js";
import { background, BLOCKED, cards, COUNTDOWNS, findingCard, STUCK } from "./cards.js";
import { h } from "./dom.js";
import { counted, headline, leading, toneOf } from "./findings.js";
import { isOpen, limit } from "./list.js";
import { commas, input, muted, notes, scope, searchLink, tile } from "./parts.js";
import { to } from "./route.js";
import { count, number, podName } from "./words.js";

const POD_NAME = String.raw`\s*([^\/\s]+\/)?[^\/\s]+\s*`;
const PLACES = 3;

export const overview = {
  title: "Overview",

  async load(_, signal) {
    const report = await get(["report"], { limit: limit() }, signal);
    if (report.taints.some((t) => t.class === "condition")) report.places = await get(["nodes"], { limit: PLACES }, signal);
    for (const pod of report.pendingPods.filter((p) => isOpen(podName(p)))) {
      pod.explained = await get(["pods", pod.namespace, pod.name], { limit: limit() }, signal).catch((failure) => ({ failure }));
    }
    return report;
  },

  submit(form) {
    const [name, namespace = "default"] = form.get("pod").trim().split("/").reverse();
    return to(["pods", namespace, name]);
  },

  render: (r, trust) => [
    h("header.heading.split", null,
      h("div", null,
        headline(r) ?? calm(r, trust),
        h("p", null, `${count(r.nodes, "node")}, ${number(r.taintedNodes)} tainted · ${count(r.pods, "pod")}${scope(r)}`)),
      h("form.inline", null,
        input({ name: "pod", required: true, pattern: POD_NAME, title: "namespace/pod", placeholder: "namespace/pod", "aria-label": "Pod to explain" }),
        h("button", null, "Explain"))),
    h("dl.tiles", null,
      findingTile(r, "Workloads down", ["workload_down"], r.totals.downWorkloads),
      findingTile(r, "Pods counting down", COUNTDOWNS, r.totals.countdowns),
      findingTile(r, "Pods blocked", BLOCKED, r.verdicts.blocked + r.verdicts.partly_blocked),
      findingTile(r, "Pods stranded", ["stranded"], r.totals.strandedPods),
      findingTile(r, "Taints or drains stuck", [...STUCK, "drain_stuck"], r.totals.stuckTaints)),
    r.places && unwell(r.places),
    sections(r),
    notes(r),
  ],
};

function calm(r, trust) {
  const say = (text, tone = "") => h(`h1.headline.${tone}`, null, h("span", null, text));
  if (!trust.current) return say("The cluster’s present state is not known");
  if (r.recentGap) return say("No taint needs attention now, but evictions may have been missed");
  if (!r.nodes) return say("There are no nodes");
  return r.source === "cluster" ? say(`No taint needs attention${scope(r)}`, "good") : say("No taint needed attention in this snapshot");
}

function findingTile(r, label, kinds, all) {
  const n = counted(r, kinds);
  return tile(label, n, toneOf(leading(r, kinds)), all > n && `and ${number(all - n)} planned or accepted`);
}

function unwell({ zones, pools }) {
  const line = (label, tallies) => {
    const hit = tallies.filter((t) => t.classes.condition > 0);
    return hit.length > 0 && h("span", null, muted(`Unwell nodes by ${label}: `),
      commas(hit.map((t) => [searchLink(`${label}=${t.name}`, t.name), ` ${number(t.classes.condition)} of ${number(t.nodes)}`])),
      hit.length === PLACES && [" ", h("a", { href: to(["nodes"]) }, "See all")]);
  };
  const lines = [line("zone", zones), line("pool", pools)];
  return lines.some(Boolean) && h("p.places", { "data-key": "places" }, lines);
}

// Each card stands where its most urgent finding does. Those with none follow.
function sections(r) {
  const urgent = new Map();
  for (const f of r.leadingFindings) {
    const card = cards.find((c) => c.kinds.includes(f.kind));
    if (!urgent.has(card)) urgent.set(card ?? f, card ? card.render(r, toneOf(f)) : findingCard(r, f));
  }
  const rest = [...cards.filter((card) => !urgent.has(card)).map((card) => card.render(r, "")), ...background(r)];
  return [...urgent.values(), rest.some(Boolean) && h("p.divider", { "data-key": "divider" }, "Planned, accepted, or good to know"), rest];
}
