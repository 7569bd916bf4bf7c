// What needs attention, the most urgent first.

import { get } from "./api.js";
import { since } from "./clock.js";
import { h } from "./dom.js";
import { isOpen, limit, list } from "./list.js";
import { age, andMore, countdown, input, muted, named, nodeLink, nodeLinks, planned, podLink, taint, tile, workload } from "./parts.js";
import { explanation } from "./pod.js";
import { to } from "./route.js";
import { count, number, podName, risks, sentence, spec, strandings, verdicts } from "./words.js";

const RECENT = 10 * 60_000; // as long as TaintPodsEvicted fires
const POD_NAME = String.raw`\s*([^\/\s]+\/)?[^\/\s]+\s*`;
const STUCK_RUNBOOKS = { startup: "TaintStartupStuck", disruption: "TaintDisruptionStuck", cordon: "TaintNodeCordonedLong" };

const unplanned = (rows) => rows.filter((row) => !row.planned);
const unplannedFirst = (rows) => rows.toSorted((a, b) => a.planned - b.planned);
const toneOf = (rows, tone) => (unplanned(rows).length ? tone : "");
const blocked = (r) => r.verdicts.blocked + r.verdicts.partly_blocked;
const unwell = (r) => r.taints.filter((t) => t.class === "condition");

/** The eviction of a workload's last replica. It is an estimate unless every replica's timer is known to have been seen. */
function lastGoes(r, w) {
  const seen = r.countdowns.filter((c) => c.basis === "observed" && ["namespace", "workload", "workloadType"].every((part) => c[part] === w[part]));
  return { deadline: Date.parse(r.at) + w.afterSeconds * 1000, basis: seen.length < w.replicas ? "estimated" : "observed", planned: w.planned };
}

export const overview = {
  title: "Overview",

  async load(_, signal) {
    const { changes } = await get(["changes"], {}, signal);
    const report = await get(["report"], { limit: limit() }, signal);
    const evicted = unplanned(changes).filter((c) => c.kind === "evicted" && Date.parse(report.at) - Date.parse(c.at) < RECENT);
    for (const pod of report.pendingPods.filter((p) => isOpen(podName(p)))) {
      pod.explained = await get(["pods", pod.namespace, pod.name], { limit: limit() }, signal).catch((failure) => ({ failure }));
    }
    return { ...report, evicted };
  },

  submit(form) {
    const [name, namespace = "default"] = form.get("pod").trim().split("/").reverse();
    return to(["pods", namespace, name]);
  },

  render(r, trust) {
    const [tone, text] = headline(r, trust);
    return [
      h("header.heading.split", null,
        h("div", null,
          h(`h1.headline.${tone}`, null, h("span", null, text)),
          h("p", null, `${count(r.nodes, "node")}, ${number(r.taintedNodes)} tainted · ${count(r.pods, "pod")}`)),
        h("form.inline", null,
          input({ name: "pod", required: true, pattern: POD_NAME, title: "namespace/pod", placeholder: "namespace/pod", "aria-label": "Pod to explain" }),
          h("button", null, "Explain"))),
      h("dl.tiles", null,
        tile("Pods counting down", r.totals.countdowns, toneOf(r.countdowns, "bad")),
        tile("Pods blocked", blocked(r), "bad"),
        tile("Pods stranded", r.totals.strandedPods, toneOf(r.strandedPods, "warn")),
        tile("Taints stuck", r.totals.stuckTaints, "warn")),
      evictions(r), pending(r), troubledNodes(r), advice(r),
    ];
  },
};

function headline(r, trust) {
  const [doomed] = unplanned(r.workloadsLosingAllReplicas);
  const [next] = unplanned(r.countdowns);
  const are = (n, noun) => `${count(n, noun)} ${n === 1 ? "is" : "are"}`;
  if (doomed && r.totals.workloadsLosingAllReplicas > 1) {
    return ["bad", `${count(r.totals.workloadsLosingAllReplicas, "workload")} are losing every replica`];
  }
  if (doomed) return ["bad", [`${doomed.namespace}/${doomed.workload} loses its last replica `, countdown(lastGoes(r, doomed))]];
  if (next) return ["bad", ["Next eviction: ", podName(next), " ", countdown(next)]];
  if (blocked(r)) return ["bad", `${are(blocked(r), "pod")} blocked by taints`];
  if (unplanned(r.strandedPods).length) return ["warn", `${are(r.totals.strandedPods, "pod")} stranded on dead nodes`];
  if (r.evicted.length) return ["warn", "Taints have evicted pods in the last 10 minutes"];
  if (r.totals.stuckTaints) return ["warn", `${count(r.totals.stuckTaints, "taint")} should have gone by now`];
  // Planned countdowns can fill the list and hide the others. Risky tolerations are advice, and no incident.
  if (r.findings > r.totals.riskyTolerations) return ["bad", "Pods are counting down to eviction"];
  if (unwell(r).length) return ["warn", "Some nodes are unwell"];
  if (!trust.current) return ["", "The cluster’s present state is not known"];
  if (!r.nodes) return ["", "There are no nodes"];
  return r.source === "cluster" ? ["good", "No taint needs attention"] : ["", "No taint needed attention in this snapshot"];
}

const evictions = (r) => [
  list({
    title: "Workloads losing every replica", hint: "Disruption budgets do not protect against taints.", runbook: "TaintWorkloadLosingAllReplicas",
    tone: toneOf(r.workloadsLosingAllReplicas, "bad"), rows: unplannedFirst(r.workloadsLosingAllReplicas), total: r.totals.workloadsLosingAllReplicas,
    key: (w) => `${w.namespace}/${w.workload} ${w.workloadType}`,
    columns: {
      Workload: (w) => [workload(w), planned(w)],
      "Last one goes": (w) => countdown(lastGoes(r, w)),
      Replicas: (w) => number(w.replicas),
    },
  }),
  list({
    title: "Eviction countdowns", runbook: "TaintEvictionImminent",
    tone: toneOf(r.countdowns, "bad"), rows: unplannedFirst(r.countdowns), total: r.totals.countdowns, key: podName,
    columns: { Pod: podLink, Evicted: countdown, Node: (c) => [nodeLink(c.node), planned(c)], Taint: taint },
  }),
];

const pending = (r) => list({
  title: "Pending pods", runbook: blocked(r) > 0 && "TaintPodsBlocked",
  hint: blocked(r) ? `Taints block ${number(blocked(r))} of them.` : "Taints block none of them.",
  tone: blocked(r) ? "bad" : "", rows: r.pendingPods, total: r.totals.pendingPods, key: podName,
  columns: {
    Pod: (p) => h("button.toggle", { "data-action": "toggle", "data-row": podName(p), "aria-expanded": String(isOpen(podName(p))) }, podName(p)),
    Verdict: (p) => named(verdicts, p.verdict),
    Waiting: (p) => p.since && since(p.since),
    "Blocked by": (p) => [p.taints.map(taint), andMore(p.moreTaints)],
  },
  detail(p) {
    if (!isOpen(podName(p))) return null;
    if (!p.explained) return muted("Loading…");
    if (p.explained.failure) return sentence(p.explained.failure.message);
    return [explanation(p.explained), h("p", null, h("a", { href: to(["pods", p.namespace, p.name]) }, "The whole explanation"))];
  },
});

const troubledNodes = (r) => [
  list({
    title: "Pods stranded on dead nodes", hint: "They will not leave by themselves.", runbook: "TaintPodsStranded",
    tone: toneOf(r.strandedPods, "warn"), rows: r.strandedPods, total: r.totals.strandedPods, key: podName,
    columns: { Pod: podLink, Reason: (p) => strandings[p.reason] ?? p.reason, Node: (p) => [nodeLink(p.node), planned(p)] },
  }),
  list({
    title: "Evicted in the last 10 minutes", runbook: "TaintPodsEvicted", tone: "warn", rows: r.evicted,
    key: (c) => `${c.at} ${c.namespace}/${c.pod}`,
    columns: { Pod: (c) => `${c.namespace}/${c.pod}`, When: (c) => [since(c.at), " ago"], Node: (c) => nodeLink(c.node), Taint: (c) => c.key && taint(c) },
  }),
  list({
    title: "Taints that should have gone by now", tone: "warn", rows: r.stuckTaints, total: r.totals.stuckTaints, key: (t) => `${t.node} ${spec(t)}`,
    columns: {
      Node: (t) => nodeLink(t.node),
      Taint: taint,
      Age: age,
      "Removed by": (t) => t.removedBy,
      Help: (t) => h("a.nowrap", { href: `runbooks/${STUCK_RUNBOOKS[t.class] ?? ""}` }, "Runbook"),
    },
  }),
  list({
    title: "Conditions of unwell nodes", tone: "warn", rows: unwell(r), key: spec,
    columns: { Taint: taint, Oldest: age, Nodes: (t) => nodeLinks(t.exampleNodes, t.nodes) },
  }),
];

function advice(r) {
  const lists = [
    list({
      title: "Risky tolerations", rows: r.riskyTolerations, total: r.totals.riskyTolerations, first: 5,
      key: (w) => `${w.namespace}/${w.workload || w.examplePod} ${w.risk}`,
      columns: {
        Workload: (w) => h("a", { href: to(["pods", w.namespace, w.examplePod]) },
          workload(w.workload ? w : { ...w, workload: w.examplePod, workloadType: "pod" })),
        Risk: (w) => risks[w.risk] ?? w.risk,
        Pods: (w) => number(w.pods),
      },
    }),
    list({
      title: "DaemonSets kept off nodes", runbook: "TaintDaemonSetExcluded", rows: r.excludedDaemonSets, total: r.totals.excludedDaemonSets, first: 5,
      key: (d) => `${podName(d)} ${spec(d.taint)}`,
      columns: { DaemonSet: podName, Taint: (d) => taint(d.taint), Nodes: (d) => number(d.nodes) },
    }),
    list({
      title: "Taints that no pod tolerates by key", rows: r.untoleratedTaints, total: r.totals.untoleratedTaints, first: 5, key: spec,
      columns: { Taint: taint, Nodes: (t) => nodeLinks(t.exampleNodes, t.nodes) },
    }),
  ];
  return lists.some(Boolean) && [h("p.divider", null, "Not urgent, and possibly meant"), lists];
}
