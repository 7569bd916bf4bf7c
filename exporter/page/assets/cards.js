// The overview's lists.

import { stamp } from "./clock.js";
import { deviceRules, rehearsedEvictions } from "./devices.js";
import { h } from "./dom.js";
import { evictionRunbook, listed, losing, podOf, RISKS, runbookOf, titleOf, toneOf } from "./findings.js";
import { isOpen, list } from "./list.js";
import { downWorkloads, downZones, lostQuorums } from "./outages.js";
import {
  age, ago, countdown, excused, excuses, muted, nodeLink, nodeLinks, nodesAndPools, pendingColumns, podLink, removedBy, runbookLink, taint, workload,
  workloadLink,
} from "./parts.js";
import { explanation } from "./pod.js";
import { to } from "./route.js";
import { labelOf, term } from "./terms.js";
import { count, number, podName, sentence, spec, workloadKey } from "./words.js";

export const COUNTDOWNS = ["counting_down", "eviction_overdue"];
export const BLOCKED = ["blocked", "partly_blocked"];
export const STUCK = ["startup_stuck", "disruption_stuck", "cordoned_long"];

const node = (row) => [nodeLink(row.node), excuses(row)];

/** Each card has the details for some kinds of findings, and takes the tone of the most urgent. */
export const cards = [
  { kinds: ["zone_down"], render: downZones },
  { kinds: ["workload_down"], render: downWorkloads },
  { kinds: ["quorum_lost"], render: lostQuorums },
  { kinds: ["losing_all_replicas"], render: lastReplicas },
  { kinds: COUNTDOWNS, render: countdowns },
  { kinds: BLOCKED, render: pending },
  { kinds: ["stranded"], render: stranded },
  { kinds: ["evicted"], render: evicted },
  { kinds: ["rejected"], render: rejected },
  { kinds: ["taints_every_device"], render: (r, tone) => tone && deviceRules(r, tone) },
  { kinds: STUCK, render: stuck },
  { kinds: RISKS, render: risky },
];

function lastReplicas(r, tone) {
  return list({
    title: "Workloads losing every replica", hint: "Disruption budgets do not protect against taints.", runbook: runbookOf("losing_all_replicas"),
    tone, ...losing(r), key: workloadKey,
    columns: {
      Workload: (w) => [workload(w), excuses(w)],
      "Last one goes": (w) => (w.gone ? ["went ", ago(w.deadline)] : countdown(w, excused(w) ? "" : toneOf(w))),
      Replicas: (w) => w.replicas && number(w.replicas),
    },
  });
}

function countdowns(r, tone) {
  return list({
    title: "Eviction countdowns", runbook: evictionRunbook(r.countdowns[0]), tone, rows: r.countdowns, total: r.totals.countdowns, key: podName,
    columns: {
      Pod: podLink,
      Eviction: (c) => countdown(c, excused(c) ? "" : toneOf(c)),
      Node: node,
      Taint: (c) => [taint(c), c.device && [" ", h("span.muted.nowrap", { title: c.device }, "on a device")]],
    },
  });
}

function pending(r, tone) {
  const blocked = r.verdicts.blocked + r.verdicts.partly_blocked;
  return list({
    title: "Pending pods", runbook: blocked > 0 && runbookOf("blocked"), hint: `Taints block ${blocked ? number(blocked) : "none"} of them.`,
    tone, rows: r.pendingPods, total: r.totals.pendingPods, key: podName,
    columns: {
      Pod: (p) => h("button.toggle", { "data-action": "toggle", "data-row": podName(p), "aria-expanded": String(isOpen(podName(p))) }, podName(p)),
      ...pendingColumns,
    },
    detail(p) {
      if (!isOpen(podName(p))) return null;
      if (!p.explained) return muted("Loading…");
      if (p.explained.failure) return sentence(p.explained.failure.message);
      return [explanation(p.explained), h("p", null, h("a", { href: to(["pods", p.namespace, p.name]) }, "The whole explanation"))];
    },
  });
}

function stranded(r, tone) {
  return list({
    title: "Pods stranded on dead nodes", hint: "They will not leave by themselves.", runbook: runbookOf("stranded"),
    tone, rows: r.strandedPods, total: r.totals.strandedPods, key: podName,
    columns: { Pod: podLink, Reason: (p) => labelOf("strandReasons", p.reason), Node: node },
  });
}

function evicted(r, tone) {
  return list({
    title: `Evicted in the last ${count(Math.ceil(r.evictedWithinSeconds / 60), "minute")}`, runbook: runbookOf("evicted"),
    tone, rows: r.evictedPods, total: r.totals.evictedPods, key: (e) => `${e.at} ${podName(e)}`,
    columns: { Pod: podLink, When: (e) => ago(e.at), Node: node, Taint: (e) => e.key && taint(e) },
  });
}

function rejected(r, tone) {
  return list({
    title: "Pods that a kubelet rejected", hint: "They were put on a node whose NoExecute taint they do not tolerate.",
    tone, rows: r.rejectedPods, total: r.totals.rejectedPods, key: podName,
    columns: { Pod: podLink, Node: node, Taint: (p) => (p.taints.length ? p.taints.map(taint) : muted("has gone since")) },
  });
}

function stuck(r, tone) {
  return list({
    title: "Taints that should have gone by now", tone, rows: r.stuckTaints, total: r.totals.stuckTaints, key: (t) => `${t.node} ${spec(t)}`,
    columns: { Node: node, Taint: taint, Age: age, "Removed by": removedBy, Help: (t) => runbookLink(term("classes", t.class).runbook ?? "") },
  });
}

function risky(r, tone) {
  return list({
    title: "Risky tolerations", hint: "Those that are meant can be accepted in the configuration.",
    tone, rows: r.riskyTolerations, total: r.totals.riskyTolerations, first: 5, key: (w) => `${workloadKey(w)} ${w.examplePod} ${w.risk}`,
    columns: {
      Workload: (w) => [workloadLink({ ...w, pod: w.examplePod }), excuses(w)],
      Risk: (w) => titleOf(w.risk),
      Pods: (w) => number(w.pods),
    },
  });
}

const findingKey = (f) => `${f.kind} ${f.severity} ${workloadKey(f.subject)} ${podName(podOf(f.subject))} ${f.subject.node} ${f.subject.key}`;

const findingColumns = {
  Workload: (f) => workloadLink(f.subject),
  Node: (f) => f.subject.node && nodeLink(f.subject.node),
  Taint: (f) => f.subject.key && taint(f.subject),
  When: (f) => f.at && h("span.nowrap", null, stamp(f.at)),
  Count: (f) => f.count > 1 && number(f.count),
};

/** The card for a kind that has none of its own, from its most urgent finding. */
export function findingCard(r, first) {
  const rows = listed(r, first.kind);
  const unlisted = r.findingKinds[first.kind] - rows.reduce((sum, f) => sum + f.count, 0);
  return list({
    title: titleOf(first.kind), runbook: runbookOf(first.kind), tone: toneOf(first), rows, total: rows.length + unlisted, key: findingKey,
    columns: { ...findingColumns, Detail: (f) => f.message },
  });
}

/** The lists that never hold a finding that counts. */
export const background = (r) => [
  list({
    title: "Conditions of unwell nodes", rows: r.taints.filter((t) => t.class === "condition"), key: spec,
    columns: { Taint: taint, Oldest: age, Nodes: (t) => nodeLinks(t.exampleNodes, t.nodes) },
  }),
  list({
    title: "DaemonSets kept off nodes", runbook: "TaintDaemonSetExcluded", rows: r.excludedDaemonSets, total: r.totals.excludedDaemonSets, first: 5,
    key: (d) => `${podName(d)} ${spec(d.taint)}`,
    columns: { DaemonSet: podName, Taint: (d) => taint(d.taint), "Kept off": nodesAndPools },
  }),
  list({
    title: "Taints that no pod tolerates by key", rows: r.untoleratedTaints, total: r.totals.untoleratedTaints, first: 5, key: spec,
    columns: { Taint: taint, Nodes: (t) => nodeLinks(t.exampleNodes, t.nodes) },
  }),
  rehearsedEvictions(r),
  list({
    title: "Accepted findings", hint: "The configuration says that these are known and meant.", rows: r.acceptedFindings, total: r.totals.acceptedFindings,
    first: 5, key: findingKey, columns: { Finding: (f) => titleOf(f.kind), ...findingColumns },
  }),
  list({
    title: "Entries of accept that match nothing", rows: r.unusedAccepts, first: 5, key: JSON.stringify,
    columns: { Entry: (a) => h("code", null, `{${Object.entries(a).map((pair) => pair.join(": ")).join(", ")}}`) },
  }),
];
