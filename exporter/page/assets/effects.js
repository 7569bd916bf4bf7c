// A what-if's answer: first what the change causes, and last, folded, what it leaves as it is.

import { after, exact } from "./clock.js";
import { h } from "./dom.js";
import { drainSummary, holders, rollSteps } from "./drain.js";
import { finalList } from "./list.js";
import { badge, muted, named, nodeLink, notes, podLink, prose, scope, some, tile, workload } from "./parts.js";
import { phraseOf } from "./terms.js";
import { count, number, podName, sentence, workloadKey } from "./words.js";

const listed = (w, name) => ({ rows: w[name], total: w.totals[name] });

export const effects = (w) => [
  w.drain && drainSummary(w.drain, "The command that it stands for"),
  w.roll && drainSummary(w.roll, "Each step stands for"),
  w.loss && prose("loss", h("p.summary", null, w.loss.summary)),
  tiles(w),
  w.drain && holders(w.drain),
  w.roll && [holders(w.roll), rollSteps(w.roll, w.totals.steps)],
  w.loss && loss(w),
  workloads(w),
  notes(w),
  pods(w),
];

const OTHER_REPLACEMENTS = {
  unmanaged: "with no controller",
  not_replaced: "not replaced",
  volume_held: "kept from a volume",
  needs_node: "in need of a new node",
  unknown: "not known",
  job_fails: "whose Job fails",
};

const sum = (counts, names) => names.reduce((total, name) => total + (counts[name] ?? 0), 0);

function tiles(w) {
  const { outcomes, replacements } = w.caused;
  // A pending pod that gets past the taints may still find no node, just as a replacement may.
  const endingAs = (...names) => sum(replacements, names) + sum(w.freedReplacements, names);
  const others = Object.entries(OTHER_REPLACEMENTS).map(([name, text]) => endingAs(name) > 0 && `and ${number(endingAs(name))} ${text}`);
  const freed = sum(w.freedReplacements, ["fits", "preempts"]);
  const finished = w.totals.finishedPods > 0 && `and ${count(w.totals.finishedPods, "finished pod")} deleted`;
  const only = scope(w).trim();
  return h("dl.tiles", null,
    w.roll
      ? [tile("Steps", w.totals.steps, ""), tile("Evicted, step by step", sum(outcomes, ["evicted_now", "evicted_later"]), "", finished, only)]
      : [tile("Evicted at once", outcomes.evicted_now, "bad", finished, only), tile("Evicted later", outcomes.evicted_later, "warn", only)],
    tile("With nowhere to go", endingAs("nowhere", "evicted_again"), "bad", ...others, only),
    w.loss
      ? tile("Stranded", w.findingKinds.stranded ?? 0, "bad", only)
      : tile("Pending pods freed", freed, "good", w.totals.blockedPods > 0 && `and ${number(w.totals.blockedPods)} newly blocked`, only));
}

function comesBack(down) {
  if (down.comesBack) return `${after(down.afterSeconds)} or later`;
  // Only a workload that may come back has a time.
  return down.afterSeconds ? `perhaps ${after(down.afterSeconds)}` : badge("Not by itself", "bad");
}

const loss = (w) => [
  finalList({
    title: "Workloads that would be down", hint: "No replica serves meanwhile.", tone: "bad", rows: w.loss.down, total: w.totals.down, key: workloadKey,
    columns: {
      Workload: workload,
      "Comes back": comesBack,
      Replacement: (d) => !d.comesBack && replacement(d),
      Replicas: (d) => number(d.replicas),
    },
  }),
  finalList({
    title: "The pace of evictions, by zone", rows: w.loss.zones, key: (z) => z.zone,
    columns: {
      Zone: (z) => z.zone || muted("none"),
      Pace: (z) => [named("paces", z.pace), " ", z.intervalSeconds > 0 && muted(`one node every ${exact(z.intervalSeconds)}`)],
      "Nodes down": (z) => `${number(z.down)} of ${number(z.nodes)}`,
    },
  }),
];

const workloads = (w) => [
  // A loss has named them as down.
  !w.loss && finalList({
    title: "Workloads that would lose every replica", hint: !w.drain && !w.roll && "Disruption budgets do not protect against taints.", tone: "bad",
    ...listed(w, "workloadsLosingAllReplicas"), key: workloadKey,
    columns: { Workload: workload, "Last one goes": (d) => after(d.afterSeconds), Replicas: (d) => number(d.replicas) },
  }),
  finalList({
    title: "Workloads that could not be rescheduled", hint: "They run on, until a pod has to be replaced.", tone: "warn",
    ...listed(w, "unschedulableWorkloads"), key: (d) => `${workloadKey(d)} ${d.pod}`,
    columns: { Workload: workload, Pods: (d) => number(d.pods), "A new pod": (d) => sentence(whyNoNode(d)) },
  }),
];

function pods(w) {
  const { hit = [], rest = [] } = Object.groupBy(w.pods, (p) => (p.changed || p.reason ? "hit" : "rest"));
  const hitTotal = Math.max(hit.length, Object.values(w.caused.outcomes).reduce((a, b) => a + b, 0));
  const columns = { Pod: podLink, Outcome: outcome, Replacement: replacement, Node: (p) => nodeLink(p.node) };
  const now = (p) => named("verdicts", p.before);
  return [
    finalList({ title: "Pods that it affects", rows: hit, total: hitTotal, first: 25, key: podName, columns }),
    finalList({
      title: "Pods that would be preempted", hint: "They make room for pods of a higher priority.", tone: "warn", ...listed(w, "preemptedPods"), key: podName,
      columns: { Pod: podLink, Replacement: replacement, Node: columns.Node },
    }),
    finalList({ title: "Pending pods that would be blocked", tone: "bad", ...listed(w, "blockedPods"), key: podName, columns: { Pod: podLink, Now: now } }),
    finalList({
      title: "Pending pods that would get past the taints", ...listed(w, "freedPods"), key: podName,
      columns: { Pod: podLink, Now: now, Then: (p) => replacement({ ...p, replacement: p.then }) },
    }),
    finalList({ title: "Finished pods that it deletes", hint: "Their logs go with them.", ...listed(w, "finishedPods"), key: podName, columns: { Pod: podLink } }),
    finalList({
      title: "DaemonSets that gain or lose nodes", ...listed(w, "daemonSets"), key: podName,
      columns: { DaemonSet: podName, Gains: (d) => d.gainedNodes > 0 && count(d.gainedNodes, "node"), Loses: (d) => d.lostNodes > 0 && count(d.lostNodes, "node") },
    }),
    finalList({ title: "Pods for which nothing changes", rows: rest, total: w.totals.pods - hitTotal, first: 0, key: podName, columns }),
  ];
}

function whyItStays(p) {
  if (p.reason) return phraseOf("stayReasons", p.reason);
  if (p.changed) return "its countdown ends";
  return !p.tolerates && "could not come back if deleted";
}

function outcome(p) {
  if (p.outcome === "stays") {
    return [badge("Stays", p.reason && "warn"), " ", muted(whyItStays(p), p.budget && `: ${p.budget}`)];
  }
  const when = p.budget ? "in its turn" : [after(p.afterSeconds), p.latestSeconds > p.afterSeconds && ` to ${exact(p.latestSeconds)}`];
  return [
    badge(["Evicted ", when], p.changed ? (p.outcome === "evicted_now" ? "bad" : "warn") : ""), " ",
    muted(p.budget ? `under the budget ${p.budget}` : p.key && `by ${p.key}`, !p.changed && ", as before", p.basis === "estimated" && " (estimated)"),
  ];
}

const whyNoNode = ({ why, pools }) => (pools ? `${why}; the pool ${pools.join(" or ")} may add one` : why);
const replacement = (p) => p.replacement && [named("replacements", p.replacement), " ", p.why && muted(whyNoNode(p)), some(p.victims ?? [], podLink)];
