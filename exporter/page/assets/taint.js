// One taint: where it is, who tolerates it, and whom it keeps out.

import { get } from "./api.js";
import { after } from "./clock.js";
import { deviceRules, deviceTaints } from "./devices.js";
import { h } from "./dom.js";
import { relatedFindings } from "./findings.js";
import { limit, list } from "./list.js";
import {
  age, badge, bullets, className, fact, heading, muted, nodeAndPlace, nodesAndPools, pendingColumns, podLink, prose, taint, workloadLink,
} from "./parts.js";
import { to } from "./route.js";
import { number, podName, spec, workloadKey } from "./words.js";

const owner = (w) => workloadLink({ ...w, pod: w.examplePod });
const ownerKey = (w) => `${workloadKey(w)} ${w.workload ? "" : w.examplePod}`;

export const oneTaint = {
  title: "Taint",
  head: ({ path }) => heading([muted("Taint "), path[1]]),
  load: ({ path }, signal) => get(["taints"], { taint: path[1], limit: limit() }, signal),
  nearest: (key) => to(["taints", key]),

  render: (t) => [
    relatedFindings(t),
    prose("explanation",
      h("dl.facts", null,
        fact("Class", className(t.class)),
        fact("Removed by", t.removedBy),
        fact("Reserved for", t.reservedFor.join(", ")),
        fact("Other values and effects", t.taint !== t.key && taint({ key: t.key }))),
      h("p.summary", null, t.summary),
      bullets("Notes", t.notes)),
    tolerators(t),
    keptOut(t),
    carriers(t),
  ],
};

const tolerators = (t) => [
  list({
    title: "Workloads that tolerate it", rows: t.toleratingWorkloads, total: t.totals.toleratingWorkloads, first: 25,
    key: (w) => `${ownerKey(w)} ${JSON.stringify(w.toleration)}`,
    columns: {
      Workload: (w) => [owner(w), w.unexpected && [" ", badge("Unexpected", "warn")]],
      Toleration: (w) => toleration(w.toleration),
      Pods: (w) => number(w.pods),
      "On its nodes": (w) => number(w.podsThere),
    },
  }),
  list({
    title: "Device claims that tolerate it", rows: t.toleratingClaims, total: t.totals.toleratingClaims, key: (c) => `${c.kind} ${podName(c)}`,
    columns: { Claim: (c) => [podName(c), " ", muted(c.kind)], Toleration: (c) => toleration(c.toleration) },
  }),
  list({
    title: "On its nodes without tolerating it", hint: "Mostly because they were there first.", rows: t.residents, total: t.totals.residents, key: ownerKey,
    columns: { Workload: owner, Pods: (w) => number(w.pods) },
  }),
];

const OPERATORS = { Exists: "=*", Gt: ">", Lt: "<" };

function toleration({ key, operator, value = "", effect, tolerationSeconds }) {
  const covers = key ? `${key}${OPERATORS[operator] ?? "="}${value}` : "every key";
  return [
    h("code", null, covers, effect && `:${effect}`),
    tolerationSeconds !== undefined && muted(` evicted ${after(Math.max(0, tolerationSeconds))}`),
  ];
}

const keptOut = (t) => [
  list({
    title: "Pending pods that it keeps out", tone: "bad", rows: t.keptOutPods, total: t.totals.keptOutPods, key: podName,
    columns: { Pod: podLink, ...pendingColumns },
  }),
  list({
    title: "DaemonSets that it keeps off", runbook: "TaintDaemonSetExcluded", rows: t.excludedDaemonSets, total: t.totals.excludedDaemonSets,
    key: (d) => `${podName(d)} ${spec(d.taint)}`,
    columns: { DaemonSet: podName, Taint: (d) => taint(d.taint), "Kept off": nodesAndPools },
  }),
  list({
    title: "Near misses", hint: "These tolerations look meant for it, and do not count.", rows: t.nearMisses, total: t.totals.nearMisses,
    key: (miss) => `${ownerKey(miss)} ${miss.message}`,
    columns: { Workload: owner, Why: (miss) => miss.message },
  }),
];

const carriers = (t) => [
  list({
    title: "Nodes that have it", rows: t.nodes, total: t.totals.nodes, key: (n) => `${n.node} ${spec(n)}`,
    columns: {
      Node: (n) => nodeAndPlace(n.node, n),
      Taint: taint,
      Age: age,
      "Set by": (n) => n.setBy,
    },
  }),
  list({
    title: "Pools that give it to their nodes", rows: t.pools, total: t.totals.pools, key: (p) => `${p.kind} ${p.name} ${spec(p.taint)}`,
    columns: { Pool: (p) => [p.name, " ", muted(p.kind)], Taint: (p) => taint(p.taint), Until: (p) => p.startup && "the node has started" },
  }),
  deviceTaints(t),
  deviceRules(t),
];
