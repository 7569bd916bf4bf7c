// The overview's lists of what is down: zones, workloads, and sets without a quorum.

import { since } from "./clock.js";
import { h } from "./dom.js";
import { runbookOf } from "./findings.js";
import { list } from "./list.js";
import { excuses, muted, nodeLink, nodeLinks, searchLink, taint, workloadLink } from "./parts.js";
import { term } from "./terms.js";
import { number, workloadKey } from "./words.js";

const duration = (outage) => (outage.since ? since(outage.since) : muted("unknown"));
const outOf = (part, whole) => h("span.nowrap", null, `${number(part)} of ${number(whole)}`);

function cause(outage) {
  const { label, meaning } = term("becauses", outage.because);
  return [h("span", { title: meaning }, label), outage.blockedBy && [" by ", taint({ key: outage.blockedBy })]];
}

const lostFrom = (outage) => [outage.node && [nodeLink(outage.node), " "], outage.lostTo && taint({ key: outage.lostTo })];
const named = (outage) => [workloadLink(outage), excuses(outage)];

export const downZones = (r, tone) => list({
  title: "Zones that are down", hint: "Over half of their nodes are unreachable or not ready.", runbook: runbookOf("zone_down"),
  tone, rows: r.downZones, total: r.totals.downZones, key: (z) => z.zone,
  columns: {
    Zone: (z) => [searchLink(`zone=${z.zone}`, z.zone), excuses(z)],
    "Down for": duration,
    "Nodes down": (z) => outOf(z.deadNodes, z.nodes),
    Nodes: (z) => nodeLinks(z.exampleNodes, z.deadNodes),
  },
});

export const downWorkloads = (r, tone) => list({
  title: "Workloads that are down", hint: "No pod serves, and they will not recover by themselves.", runbook: runbookOf("workload_down"),
  tone, rows: r.downWorkloads, total: r.totals.downWorkloads, key: workloadKey,
  columns: { Workload: named, "Down for": duration, Cause: cause, "Lost from": lostFrom },
});

export const lostQuorums = (r, tone) => list({
  title: "Sets without a quorum", hint: "Too few of their pods serve to form a majority.", runbook: runbookOf("quorum_lost"),
  tone, rows: r.lostQuorums, total: r.totals.lostQuorums, key: workloadKey,
  columns: { Workload: named, "Lost for": duration, Serving: (q) => outOf(q.serving, q.replicas), Cause: cause, "Lost from": lostFrom },
});
