// Why a pod waits, what its node's taints will do to it, or what they did.

import { get } from "./api.js";
import { since, stamp } from "./clock.js";
import { h } from "./dom.js";
import { evictionRunbook, relatedFindings, runbookOf } from "./findings.js";
import { limit, list } from "./list.js";
import {
  age, ago, badge, bullets, commas, countdown, excuses, fact, heading, muted, named, nodeLink, nodeLinks, nodesAndPools, podLink, prose, removedBy,
  runbookLink, taint, verdict,
} from "./parts.js";
import { to } from "./route.js";
import { snippet } from "./snippet.js";
import { labelOf, term } from "./terms.js";
import { count, number, spec } from "./words.js";

export const pod = {
  title: "Pod",
  head: ({ path }) => heading([muted("Pod "), `${path[1]}/${path[2]}`]),
  load: ({ path }, signal) => get(path, { limit: limit() }, signal),
  nearest: (name) => to(["pods", ...name.split("/")]),
  refused: ({ lastEviction }) => lastEviction && pastEviction("This pod is gone: a taint evicted it.", lastEviction),

  render: (e) => [
    relatedFindings(e),
    prose("explanation", facts(e), explanation(e)),
    e.lastEviction && pastEviction(e.lastEviction.earlier ? "A taint evicted an earlier pod of this name." : "A taint evicted it.", e.lastEviction),
    list({
      title: e.node ? `Taints on its node${e.taints.some((t) => t.device) ? " and devices" : ""}` : "Taints that block it",
      rows: e.taints, total: e.totals.taints, key: (t) => `${spec(t)} ${t.device}`,
      columns: {
        Taint: taint,
        Device: (t) => t.device && h("code", null, t.device),
        ...(e.node ? { Tolerated: tolerated } : { On: nodesAndPools }),
        Age: (t) => t.ageSource && age(t),
        "Removed by": removedBy,
      },
    }),
    // With one taint, this would only repeat the list above.
    e.taints.length > 1 && list({
      title: "What tolerating them would open", hint: "Each line is enough by itself.", rows: e.cures, total: e.totals.cures, key: (c) => c.taints.map(spec),
      columns: { Taints: (c) => c.taints.map(taint), Opens: nodesAndPools },
    }),
    list({
      title: "Nodes, by what rules them out", rows: e.nodeGroups, total: e.totals.nodeGroups,
      key: (g) => `${g.obstacle} ${g.reason} ${g.taints.map(spec)} ${g.lacks}`,
      columns: {
        Obstacle: (g) => [labelOf("obstacles", g.obstacle), g.blamed && [" ", badge("To blame", "bad")], g.parked && [" ", badge("Parked")]],
        Detail: (g) => [g.taints.map(taint), g.lacks.length > 0 ? ` too little ${g.lacks.join(", ")}` : g.reason],
        Nodes: (g) => nodeLinks(g.exampleNodes, g.nodes),
      },
    }),
    list({
      title: "Pools that suit it", rows: e.pools, total: e.totals.pools, key: (p) => `${p.kind} ${p.name}`,
      columns: {
        Pool: (p) => p.name,
        State: (p) => (p.taints.length ? badge("Refuses it", "bad") : named("poolStates", p.state)),
        "Not tolerated": (p) => p.taints.map(taint),
      },
    }),
    list({
      title: "What it asks of a node", rows: e.requirements, key: (r) => r.text,
      columns: { Requirement: (r) => h("code", null, r.text), "Met by": (r) => count(r.nodes, "node") },
    }),
  ],
};

function facts(e) {
  const runbook = e.eviction ? evictionRunbook(e.eviction) : term("verdicts", e.verdict).runbook;
  return h("dl.facts", null,
    fact("Verdict", verdict(e)),
    fact("Eviction", e.eviction && countdown(e.eviction)),
    fact("Node", e.node && nodeLink(e.node)),
    fact("Nominated node", e.nominatedNode && nodeLink(e.nominatedNode)),
    fact("Preempted", e.waitingFor.length > 0 && commas(e.waitingFor.map(podLink))),
    fact(e.node ? "There for" : "Waiting for", e.since && since(e.since)),
    fact("Workload", e.workload && [`${e.workload} `, muted(e.workloadType)]),
    fact("Requests", Object.entries(e.requests).map((request) => request.join(" ")).join(", ")),
    fact("Help", runbook && runbookLink(runbook)));
}

const pastEviction = (summary, e) => prose("evicted",
  h("p.summary", { role: "status" }, summary, excuses(e)),
  h("dl.facts", null,
    fact("When", [`${stamp(e.at)} UTC `, muted(ago(e.at))]),
    fact("Taint", e.key ? taint(e) : "not known"),
    fact("Node", nodeLink(e.node)),
    fact("Help", runbookLink(runbookOf("evicted")))));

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
    e.fixes.map((fix) => [h("p", null, fix.description), snippet(fix.text)])),
  e.schedulerMessage && h("div", { "data-key": "scheduler" }, h("h3", null, "The scheduler’s own message"), h("p.muted", null, e.schedulerMessage)),
];
