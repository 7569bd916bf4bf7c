// The search for nodes, and one node. The exporter does the searching, so the page never holds every node.

import { get } from "./api.js";
import { classBar, classLegend } from "./bar.js";
import { deviceTaints } from "./devices.js";
import { h } from "./dom.js";
import { relatedFindings } from "./findings.js";
import { limit, list } from "./list.js";
import {
  age, badge, className, countdown, heading, input, muted, nodeAndPlace, notes, notice, podLink, prose, removedBy, scope, searchLink, taint, verdict,
} from "./parts.js";
import { to } from "./route.js";
import { snippet } from "./snippet.js";
import { labelOf } from "./terms.js";
import { count, number, podName, spec } from "./words.js";

const place = (label, name) => name && searchLink(`${label}=${name}`, name);

export const nodes = {
  title: "Nodes",
  head: ({ query }) => h("header.heading.split", null,
    h("h1", null, "Nodes"),
    h("form.inline.wide", { role: "search" },
      input({ type: "search", name: "search", value: query.get("search"), placeholder: "A label selector, or a name, taint or class", "aria-label": "Search nodes" }))),
  submit: (form) => to(["nodes"], form.get("search") ? form : {}),
  load: ({ query }, signal) => get(["nodes"], { search: query.get("search") ?? "", limit: limit() }, signal),

  render: (found, _, { query }) => [
    // One zone or pool says no more than the list does.
    Math.max(found.totals.zones, found.totals.pools) > 1 && h("div.tallies", { "data-key": "tallies" },
      tallies("Zone", found.zones, found.totals.zones), tallies("Pool", found.pools, found.totals.pools), classLegend()),
    list({
      title: "Nodes found", hint: [howFound(found, query), "Tainted nodes come first.", found.filtered && ` Pods are counted${scope(found)}.`],
      rows: found.nodes, total: found.totals.nodes, first: 100, key: (n) => n.name,
      columns: {
        Node: (n) => nodeAndPlace(n.name, n),
        Class: (n) => className(n.class),
        Taints: (n) => n.taints.map(taint),
        Pods: (n) => [number(n.pods), " ", n.countingDownPods > 0 && badge(`${number(n.countingDownPods)} counting down`, "bad")],
      },
    }) ?? notice("No node matches", "A label selector works as in kubectl. Otherwise every word must occur in a node’s name, its class, a taint or a label. In double quotes it must be the whole of one."),
  ],
};

function howFound({ selector }, query) {
  if (selector) return ["Picked as by ", h("code", null, "kubectl get nodes -l"), ". ", h("a", { href: to(["what-if"], { selector }) }, "Try a what-if on them"), ". "];
  return /^[^"]*=/.test(query.get("search") ?? "") && "As a label selector it picks no node, so these are found by their zone, pool or taints. ";
}

const tallies = (label, rows, total) => list({
  title: `${label}s`, rows, total, first: 4, key: (t) => t.name,
  columns: {
    [label]: (t) => place(label.toLowerCase(), t.name),
    Classes: (t) => classBar(t.classes, t.nodes),
    Open: (t) => h("span.nowrap", null, `${number(t.classes.open ?? 0)} of ${number(t.nodes)}`),
  },
});

const drainUnderWay = (drain) => prose("drain",
  h("p.summary", null, drain.summary),
  drain.heldBy.map((holder) => h("div", null,
    h("p", null, holder.message, " ", holder.fix.description),
    holder.fix.text && snippet(holder.fix.text))));

export const node = {
  title: "Node",
  head: ({ path }) => heading([muted("Node "), path[1]], h("a", { href: to(["what-if"], { node: path[1] }) }, "What if it were tainted, drained or lost?")),
  load: ({ path }, signal) => get(path, { limit: limit() }, signal),
  nearest: (name) => to(["nodes", name]),

  render: (n) => [
    (n.zone || n.pool) && h("p.places", { "data-key": "places" },
      n.zone && h("span", null, muted("Zone "), place("zone", n.zone)), n.pool && h("span", null, muted("Pool "), place("pool", n.pool))),
    relatedFindings(n),
    n.drain && drainUnderWay(n.drain),
    list({
      title: "Taints", hint: n.planned && "Someone has lately cordoned it or is taking it away, so its evictions are planned.",
      rows: n.taints, first: 100, key: spec,
      columns: {
        Taint: taint,
        Class: (t) => className(t.class),
        Age: age,
        "Tolerated by": (t) => `${number(t.toleratingPods)} of ${count(t.toleratingPods + t.notToleratingPods, "pod")}${scope(n)}`,
        "Removed by": removedBy,
        "What if": (t) => h("a.nowrap", { href: to(["what-if"], { node: n.name, taint: `${t.key}:${t.effect}-` }) }, "Try removing"),
      },
    }) ?? h("p.muted", null, "The node has no taints."),
    deviceTaints(n, { oneNode: true }),
    notes(n),
    list({
      title: "Pods", hint: n.filtered && `Only those${scope(n)}.`, rows: n.pods, total: n.totals.pods, first: 100, key: podName,
      columns: {
        Pod: podLink,
        Fate: (p) => [verdict(p), " ", p.eviction && countdown(p.eviction), p.strandedReason && muted(labelOf("strandReasons", p.strandedReason))],
        "Does not tolerate": (p) => p.untolerated.map(taint),
      },
    }) ?? h("p.muted", null, `It has no pods${scope(n)}.`),
    list({
      title: "DaemonSets kept off it", runbook: "TaintDaemonSetExcluded", rows: n.excludedDaemonSets, total: n.totals.excludedDaemonSets, key: podName,
      columns: { DaemonSet: podName, "Does not tolerate": (d) => d.taints.map(taint) },
    }),
    list({
      title: "Labels", rows: Object.entries(n.labels), first: 100, key: ([key]) => key,
      columns: { Key: ([key]) => h("code", null, key), Value: ([key, value]) => value && searchLink(`${key}=${value}`, h("code", null, value)) },
    }),
  ],
};
