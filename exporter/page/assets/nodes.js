// The search for nodes, and one node. The exporter does the searching, so the page never holds every node.

import { get } from "./api.js";
import { h } from "./dom.js";
import { limit, list } from "./list.js";
import { age, badge, className, countdown, heading, input, muted, named, nodeLink, notice, podLink, taint } from "./parts.js";
import { to } from "./route.js";
import { count, number, podName, spec, strandings, verdicts } from "./words.js";

export const nodes = {
  title: "Nodes",
  head: ({ query }) => h("header.heading.split", null,
    h("h1", null, "Nodes"),
    h("form.inline.wide", { role: "search" },
      input({ type: "search", name: "search", value: query.get("search"), placeholder: "Search by name, taint or class", "aria-label": "Search nodes" }))),
  submit: (form) => to(["nodes"], form.get("search") ? form : {}),
  load: ({ query }, signal) => get(["nodes"], { search: query.get("search") ?? "", limit: limit() }, signal),

  render: (found) => list({
    title: "Nodes found", hint: "Tainted nodes come first.", rows: found.nodes, total: found.totals.nodes, first: 100, key: (n) => n.name,
    columns: {
      Node: (n) => nodeLink(n.name),
      Class: (n) => className(n.class),
      Taints: (n) => n.taints.map(taint),
      Pods: (n) => number(n.pods),
      "Counting down": (n) => n.countingDownPods > 0 && badge(count(n.countingDownPods, "pod"), "bad"),
    },
  }) ?? notice("No node matches", "Every word must occur in a node’s name, its class or one of its taints."),
};

export const node = {
  title: "Node",
  head: ({ path }) => heading([muted("Node "), path[1]], h("a", { href: to(["what-if"], { node: path[1] }) }, "What if its taints changed?")),
  load: ({ path }, signal) => get(path, { limit: limit() }, signal),
  nearest: (name) => to(["nodes", name]),

  render: (n) => [
    list({
      title: "Taints", hint: n.planned && "The node was lately cordoned or is being taken away, so its evictions count as planned.",
      rows: n.taints, first: 100, key: spec,
      columns: {
        Taint: taint,
        Class: (t) => className(t.class),
        Age: age,
        "Tolerated by": (t) => `${number(t.toleratingPods)} of ${count(t.toleratingPods + t.notToleratingPods, "pod")}`,
        "Removed by": (t) => t.removedBy,
        "What if": (t) => h("a.nowrap", { href: to(["what-if"], { node: n.name, taint: `${t.key}:${t.effect}-` }) }, "Try removing"),
      },
    }) ?? h("p.muted", null, "It has no taints."),
    list({
      title: "Pods", rows: n.pods, total: n.totals.pods, first: 100, key: podName,
      columns: {
        Pod: podLink,
        Fate: (p) => [named(verdicts, p.verdict), " ", p.eviction && countdown(p.eviction), p.strandedReason && muted(strandings[p.strandedReason])],
        "Does not tolerate": (p) => p.untolerated.map(taint),
      },
    }) ?? h("p.muted", null, "It has no pods."),
  ],
};
