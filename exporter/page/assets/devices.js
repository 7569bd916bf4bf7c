// The taints on devices, and the rules that put them there.

import { after } from "./clock.js";
import { h } from "./dom.js";
import { list } from "./list.js";
import { age, badge, blockedPods, muted, nodeLink, nodeLinks, podLink, some, taint, toleratedBy } from "./parts.js";
import { count, number, podName, spec } from "./words.js";

/** For the cluster's report, or for one node. */
export const deviceTaints = (answer, { oneNode } = {}) => list({
  title: "Taints on devices", hint: "Only a claim can tolerate these, not a pod.",
  rows: answer.deviceTaints, total: answer.totals.deviceTaints, key: spec,
  columns: {
    Taint: taint,
    Devices: (t) => (oneNode
      ? some(t.exampleDevices, (name) => h("code", null, name), t.devices)
      : [number(t.devices), t.nodes > 0 && [" on ", nodeLinks(t.exampleNodes, t.nodes)]]),
    From: (t) => (t.rule ? [muted("rule "), t.rule] : "the driver"),
    Oldest: age,
    Blocks: blockedPods,
    "Tolerated by": (t) => !oneNode && toleratedBy(t.toleratingClaims, t.wildcardClaims, "claim"),
  },
});

export const deviceRules = (r, tone) => list({
  title: "Rules that taint devices", tone, rows: r.deviceTaintRules, total: r.totals.deviceTaintRules, first: 5, key: (rule) => rule.name,
  columns: {
    Rule: (rule) => rule.name,
    Taint: (rule) => taint(rule.taint),
    Selects: (rule) => [
      count(rule.devices, "device"), rule.undeterminedDevices > 0 && muted(` and perhaps ${number(rule.undeterminedDevices)} more`),
      rule.everyDevice && [" ", badge("Empty selector", "warn")],
    ],
    Age: (rule) => age(rule.taint),
  },
});

export const rehearsedEvictions = (r) => list({
  title: "Pods that a rule would evict", hint: "If its effect were NoExecute, and not None.",
  rows: r.rehearsedEvictions, total: r.totals.rehearsedEvictions, first: 5, key: (p) => `${p.rule} ${podName(p)}`,
  columns: { Pod: podLink, When: (p) => after(p.afterSeconds), Node: (p) => nodeLink(p.node), Rule: (p) => p.rule },
});
