// Findings in words. What is one, how severe and in which order is the exporter's to say.

import { h } from "./dom.js";
import { ago, countdown, excused, excuses, prose, runbookLink } from "./parts.js";
import { labelOf, phraseOf, term } from "./terms.js";
import { count, podName, workloadKey } from "./words.js";

export const RISKS = ["tolerates_all", "never_leaves_dead_node", "tolerates_cordon", "on_gpu_node_without_gpu"];

/** The colour of a finding, if there is one. */
export const toneOf = (finding) => (finding ? (term("severities", finding.severity).tone ?? "warn") : "");

/** How many findings of these kinds count, whatever the limit. */
export const counted = (r, kinds) => kinds.reduce((sum, kind) => sum + (r.findingKinds[kind] ?? 0), 0);
export const leading = (r, kinds) => r.leadingFindings.find((f) => kinds.includes(f.kind));

export const podOf = (subject) => ({ namespace: subject.namespace, name: subject.pod });
const nameOf = ({ subject: s }) => (s.namespace ? `${s.namespace}/${s.workload ?? s.pod}` : (s.node ?? s.key));
const are = (n, noun) => `${count(n, noun)} ${n === 1 ? "is" : "are"}`;
const passed = (f, r) => Date.parse(f.at) <= Date.parse(r.at);

/** The findings of a kind that count. The limit may cut off all but the first. */
export function listed(r, kind) {
  const found = r.findingList.filter((f) => f.kind === kind && !excused(f));
  return found.length ? found : r.leadingFindings.filter((f) => f.kind === kind);
}

const like = (workload) => (other) => workloadKey(other) === workloadKey(workload);

/** The workloads that lose every replica. Once some have gone, only a finding tells of one. */
export function losing(r) {
  const whole = r.workloadsLosingAllReplicas;
  const begun = listed(r, "losing_all_replicas").filter((f) => !whole.some(like(f.subject)))
    .map((f) => ({ ...f.subject, severity: f.severity, deadline: f.at, gone: passed(f, r) && !r.countdowns.some(like(f.subject)) }));
  return { rows: [...begun, ...whole], total: begun.length + r.totals.workloadsLosingAllReplicas };
}

// The row has the deadline as the table shows it, and says if it is an estimate.
function podDue(f, r) {
  return countdown(r.countdowns.find((c) => podName(c) === podName(podOf(f.subject))) ?? { deadline: f.at });
}

function lastReplica(f, n, r) {
  const row = losing(r).rows.find(like(f.subject)) ?? { deadline: f.at };
  const others = n > 1 && ` (1 of ${count(n, "workload")})`;
  if (row.gone) return [`${nameOf(f)} lost its last replica `, ago(f.at), others];
  return [`${nameOf(f)} loses its last replica${passed(f, r) ? ":" : ""} `, countdown(row), others];
}

const alsoDown = ({ findingKinds: { workload_down: n } }) => n > 0 && `, and so ${n === 1 ? "is" : "are"} ${count(n, "workload")}`;

function because(f, outages) {
  const outage = outages.find(like(f.subject));
  return outage && `: ${phraseOf("becauses", outage.because)}`;
}

const stuck = (what) => (f, n) => `${n > 1 ? count(n, what) : `The ${what} on ${f.subject.node}`} should have gone by now`;
const oneOf = (f, n) => (n > 1 ? `${nameOf(f)} and ${count(n - 1, "other")}` : nameOf(f));
const risk = (f, n) => `${oneOf(f, n)}: ${phraseOf("findingKinds", f.kind)}`;

// Each takes the most urgent finding of its kind, how many there are, and the report. Any other kind shows its label.
const headlines = {
  cluster_mostly_closed: () => "Most of the cluster is closed to new pods",
  zone_down: (f, n, r) => [n > 1 ? `${are(n, "zone")} down` : `Zone ${f.subject.zone} is down`, alsoDown(r)],
  workload_down: (f, n, r) => (n > 1 ? `${are(n, "workload")} down, ${nameOf(f)} among them` : [`${nameOf(f)} is down`, because(f, r.downWorkloads)]),
  quorum_lost: (f, n, r) => (n > 1 ? `${count(n, "set")} have lost their quorum, ${nameOf(f)} among them` : [`${nameOf(f)} has lost its quorum`, because(f, r.lostQuorums)]),
  losing_all_replicas: lastReplica,
  counting_down: (f, _, r) => ["Next eviction: ", podName(podOf(f.subject)), " ", podDue(f, r)],
  eviction_overdue: (f, _, r) => ["The eviction of ", podName(podOf(f.subject)), " is ", podDue(f, r)],
  blocked: (_, n) => `${are(n, "pod")} blocked by taints`,
  partly_blocked: (_, n) => `Taints keep ${count(n, "pod")} from the nodes that have room`,
  undetermined: (f, n) => [f.message, n > f.count && ` ${count(n - f.count, "more finding")} could not be checked.`],
  stranded: (_, n) => `${are(n, "pod")} stranded on dead nodes`,
  evicted: (_, n) => `Taints have lately evicted ${count(n, "pod")}`,
  rejected: (_, n) => `Kubelets have rejected ${count(n, "pod")} over taints`,
  taints_every_device: (f) => `A rule puts the taint ${f.subject.key} on every device`,
  startup_stuck: stuck("startup taint"),
  disruption_stuck: stuck("disruption taint"),
  cordoned_long: stuck("cordon"),
  drain_stuck: (f, n) => (n > 1 ? `The drains of ${count(n, "node")} are stuck` : `The drain of ${f.subject.node} is stuck`),
  blocks_drains: (f, n) => `${oneOf(f, n)} would hold up any drain`,
  unexpected_toleration: (f, n) => `${oneOf(f, n)} ${n > 1 ? "tolerate" : "tolerates"} a reserved taint`,
  ...Object.fromEntries(RISKS.map((kind) => [kind, risk])),
};

export const titleOf = (kind) => labelOf("findingKinds", kind);
export const runbookOf = (kind) => term("findingKinds", kind).runbook;

/** The runbook for a countdown, or for the first of several. */
export const evictionRunbook = (eviction) => runbookOf(eviction?.afterSeconds === 0 ? "eviction_overdue" : "counting_down");

/** The report's most urgent finding as a heading, or nothing. */
export function headline(r) {
  const [f] = r.leadingFindings;
  if (!f) return null;
  const text = headlines[f.kind]?.(f, r.findingKinds[f.kind], r) ?? [titleOf(f.kind), nameOf(f)].filter(Boolean).join(": ");
  return h(`h1.headline.${toneOf(f)}`, null, h("span", null, text));
}

/** What the report says about one pod or node, beyond its own verdict. */
export const relatedFindings = (answer) => answer.findingList.length > 0 && prose("findings",
  answer.findingList.map((f) => h("p", null,
    h(`span.badge.${excused(f) ? "" : toneOf(f)}`, null, titleOf(f.kind)), excuses(f), ` ${f.message} `, runbookOf(f.kind) && runbookLink(runbookOf(f.kind)))));
