// What a drain, a roll and a preflight all show.

import { h } from "./dom.js";
import { finalList } from "./list.js";
import { badge, bullets, muted, named, nodeLink, nodeLinks, podLink, prose, some } from "./parts.js";
import { snippet } from "./snippet.js";
import { count, number, podName } from "./words.js";

/** The badge for how a drain ends. */
export function drainBadge(outcome, { byChance, heldBy = [] } = {}) {
  if (byChance) return badge("May hang", "warn");
  // kubectl does not wait for a pod that is under two budgets.
  const endsWithError = heldBy.length > 0 && heldBy.every((hold) => hold.reason === "overlapping");
  return outcome === "hangs" && endsWithError ? badge("Ends with an error", "bad") : named("drainOutcomes", outcome);
}

export const command = (title, text) => h("div", { "data-key": "command" }, h("h3", null, title), snippet(text));

export const drainSummary = (drain, commandTitle) => prose("drain",
  h("p.summary", null, drainBadge(drain.outcome, drain), " ", drain.summary),
  bullets("Slowed by the budgets", drain.slowedBy.map(podName)),
  command(commandTitle, drain.command));

const holderLinks = { pod: podLink, node: (hold) => nodeLink(hold.name) };

export const holder = (hold) => [(holderLinks[hold.kind] ?? podName)(hold), " ", muted(hold.kind)];
export const holderKey = (hold) => `${hold.kind} ${podName(hold)} ${hold.reason}`;
export const holderColumns = { "Held by": holder, Why: (hold) => hold.message, "Way out": (hold) => hold.fix };

export const holders = (drain) => finalList({
  title: "What holds the drain", tone: "bad", rows: drain.heldBy, key: (hold) => `${holderKey(hold)} ${hold.node}`,
  columns: { ...holderColumns, Node: (hold) => hold.node && nodeLink(hold.node) },
});

export const workloadNames = (workloads, total) => some(workloads, (w) => `${w.namespace}/${w.workload}`, total);

/** For the rows that say what draining some nodes does to the pods. */
export const effectColumns = {
  Evicts: (row) => h("span.nowrap", null, count(row.evictedPods, "pod")),
  "Left Pending": (row) => row.pendingPods > 0 && badge(count(row.pendingPods, "pod"), "bad"),
  "No replica for a while": (row) => workloadNames(row.workloadsWithoutReplica),
  "Jobs that fail": (row) => workloadNames(row.failedJobs),
};

export const rollSteps = (roll, total) => finalList({
  title: "Steps of the roll",
  hint: `Surge ${number(roll.surge)}, ${number(roll.maxUnavailable)} unavailable${roll.cordonAll ? ", all cordoned at the start" : ""}.`,
  // The step at which it stalls is the last, and must not be behind "Show more".
  rows: roll.steps, total, first: 25, key: (step) => step.nodes[0], pinned: (step) => step.nodes.includes(roll.stallsAt),
  columns: {
    Nodes: (step) => nodeLinks(step.nodes),
    Drain: (step) => drainBadge(step.drain, step.nodes.includes(roll.stallsAt) ? roll : {}),
    ...effectColumns,
  },
});
