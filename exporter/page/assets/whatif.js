// The effect of a change of taints, which is never made.

import { get } from "./api.js";
import { exact, stamp } from "./clock.js";
import { h } from "./dom.js";
import { list } from "./list.js";
import { badge, bullets, heading, input, muted, named, nodeLink, podLink, taint, tile, workload } from "./parts.js";
import { to } from "./route.js";
import { count, number, podName, replacements, verdicts } from "./words.js";

const FIELDS = ["node", "selector", "taint"];
const after = (seconds) => (seconds ? `after ${exact(seconds)}` : "at once");

const field = (label, attributes) => h("label", null, label, input(attributes));

export const whatIf = {
  title: "What if",
  // It is the dearest question, and its answer should hold still while it is read. So it is asked once, for whole lists.
  once: true,

  head: ({ query }) => [
    heading("What if", "See what a change of taints would do. Nothing is changed."),
    h("form.card.proposal", null,
      field("Node", { name: "node", value: query.get("node"), placeholder: "worker-1" }),
      field("or label selector", { name: "selector", value: query.get("selector"), placeholder: "pool=general" }),
      field("Taints", { name: "taint", value: query.getAll("taint").join(" "), required: true, placeholder: "key=value:NoExecute", "aria-describedby": "syntax" }),
      h("button.primary", null, "Work it out"),
      h("p.muted", { id: "syntax" }, "As for kubectl taint, with spaces between: ",
        h("code", null, "key=value:Effect"), " adds one, and ", h("code", null, "key:Effect-"), " or ", h("code", null, "key-"), " removes one.")),
  ],

  submit: (form) => to(["what-if"], [
    ["node", form.get("node").trim()],
    ["selector", form.get("selector").trim()],
    ...form.get("taint").split(/\s+/).map((text) => ["taint", text]),
  ].filter(([, value]) => value)),

  load: async ({ query }, signal) => (query.has("taint") ? get(["what-if"], [...query].filter(([name]) => FIELDS.includes(name)), signal) : null),

  render: (w) => [
    h("p.summary", { role: "status" },
      "If you ", w.add.length > 0 && ["add ", w.add.map(taint)], w.add.length > 0 && w.remove.length > 0 && " and ",
      w.remove.length > 0 && ["remove ", w.remove.map(taint)], ` on ${w.totals.nodes > 3 ? count(w.totals.nodes, "node") : w.nodes.join(", ")} `,
      muted(`as of ${stamp(w.at)} UTC`, !w.synced && ", from a stale state")),
    h("dl.tiles", null,
      tile("Evicted at once", w.outcomes.evicted_now, "bad"),
      tile("Evicted later", w.outcomes.evicted_later, "warn"),
      tile("With nowhere to go", (w.replacements.nowhere ?? 0) + (w.replacements.evicted_again ?? 0), "bad",
        w.replacements.unmanaged && `and ${count(w.replacements.unmanaged, "pod")} not recreated`),
      tile("Pending pods freed", w.totals.freedPods, "good", w.totals.blockedPods > 0 && `and ${number(w.totals.blockedPods)} newly blocked`)),
    w.notes.length > 0 && h("section.card.prose", { "data-key": "notes" }, bullets("Notes", w.notes)),
    list({
      title: "Workloads that would lose every replica", hint: "Disruption budgets do not protect against taints.", tone: "bad",
      rows: w.workloadsLosingAllReplicas, total: w.totals.workloadsLosingAllReplicas, key: (d) => `${d.namespace}/${d.workload} ${d.workloadType}`,
      columns: { Workload: workload, "Last one goes": (d) => after(d.afterSeconds), Replicas: (d) => number(d.replicas) },
    }),
    list({
      title: "Pods on the nodes", hint: "The evicted come first.", rows: w.pods, total: w.totals.pods, first: 25, key: podName,
      columns: { Pod: podLink, Outcome: outcome, Replacement: (p) => p.replacement && named(replacements, p.replacement), Node: (p) => nodeLink(p.node) },
    }),
    list({
      title: "Pending pods that would be blocked", tone: "bad", rows: w.blockedPods, total: w.totals.blockedPods, key: podName,
      columns: { Pod: podLink, Now: (p) => named(verdicts, p.before) },
    }),
    list({
      title: "Pending pods that would be freed", rows: w.freedPods, total: w.totals.freedPods, key: podName,
      columns: { Pod: podLink, Now: (p) => named(verdicts, p.before), Then: (p) => (p.hasRoom ? badge("Has room", "good") : badge("Still waits for room", "warn")) },
    }),
  ],
};

function outcome(p) {
  if (p.outcome === "stays") {
    return [badge("Stays"), " ", p.changed ? muted("its countdown ends") : !p.tolerates && muted("could not come back if deleted")];
  }
  return [
    badge(`Evicted ${after(p.afterSeconds)}`, p.outcome === "evicted_now" ? "bad" : "warn"), " ",
    muted(`by ${p.key}`, !p.changed && ", as before", p.basis === "estimated" && " (estimated)"),
  ];
}
