// Why a pod waits, or what its node's taints will do to it.

import { get } from "./api.js";
import { since } from "./clock.js";
import { h } from "./dom.js";
import { limit, list } from "./list.js";
import { age, badge, bullets, countdown, heading, muted, named, nodeLink, nodeLinks, taint } from "./parts.js";
import { to } from "./route.js";
import { count, number, obstacles, spec, verdicts } from "./words.js";

export const pod = {
  title: "Pod",
  head: ({ path }) => heading([muted("Pod "), `${path[1]}/${path[2]}`]),
  load: ({ path }, signal) => get(path, { limit: limit() }, signal),
  nearest: (name) => to(["pods", ...name.split("/")]),

  render: (e) => [
    h("section.card.prose", { "data-key": "explanation" },
      h("dl.facts", null,
        fact("Verdict", named(verdicts, e.verdict)),
        fact("Evicted", e.eviction && countdown(e.eviction)),
        fact("Node", e.node && nodeLink(e.node)),
        fact(e.node ? "There for" : "Waiting for", e.since && since(e.since)),
        fact("Workload", e.workload && [`${e.workload} `, muted(e.workloadType)]),
        fact("Requests", Object.entries(e.requests).map((request) => request.join(" ")).join(", "))),
      explanation(e)),
    list({
      title: e.node ? "Taints on its node" : "Taints that block it", rows: e.taints, total: e.totals.taints, key: spec,
      columns: {
        Taint: taint,
        ...(e.node ? { Tolerated: tolerated } : { Nodes: (t) => number(t.nodes) }),
        Age: age,
        "Removed by": (t) => t.removedBy,
      },
    }),
    list({
      title: "Nodes, by what rules them out", rows: e.nodeGroups, total: e.totals.nodeGroups,
      key: (g) => `${g.obstacle} ${g.taints.map(spec)} ${g.lacks}`,
      columns: {
        Obstacle: (g) => [obstacles[g.obstacle] ?? g.obstacle, g.blamed && [" ", badge("To blame", "bad")]],
        Detail: (g) => [g.taints.map(taint), g.lacks.length > 0 && ` too little ${g.lacks.join(", ")}`],
        Nodes: (g) => nodeLinks(g.exampleNodes, g.nodes),
      },
    }),
    list({
      title: "What it asks of a node", rows: e.requirements, key: (r) => r.text,
      columns: { Requirement: (r) => h("code", null, r.text), "Met by": (r) => count(r.nodes, "node") },
    }),
  ],
};

const fact = (label, value) => value && h("div", { "data-key": label }, h("dt", null, label), h("dd", null, value));

function tolerated(t) {
  if (!t.tolerated) return "No";
  const seconds = t.toleration?.tolerationSeconds;
  return t.effect === "NoExecute" && seconds !== undefined ? `For ${number(seconds)}s` : "Yes";
}

/** The verdict in words, and the ways out. */
export const explanation = (e) => [
  h("p.summary", null, e.summary),
  bullets("Near misses", e.nearMisses.map((miss) => miss.message)),
  bullets("Notes", e.notes),
  e.fixes.length > 0 && h("div", { "data-key": "fixes" },
    h("h3", null, e.fixes.length > 1 ? "Ways out, the most advisable first" : "The way out"),
    e.fixes.map((fix) => [
      h("p", null, fix.description),
      h("div.snippet", null, h("pre", null, fix.text.trimEnd()), h("button", { "data-action": "copy" }, navigator.clipboard ? "Copy" : "Select")),
    ])),
  bullets("Not checked, and may also be in the way", e.unchecked),
];
