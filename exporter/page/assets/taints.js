// Every taint by class, and how much of the cluster each class closes.

import { get } from "./api.js";
import { classBar, classLegend } from "./bar.js";
import { deviceRules, deviceTaints, rehearsedEvictions } from "./devices.js";
import { h } from "./dom.js";
import { limit, list } from "./list.js";
import { age, blockedPods, className, heading, muted, notice, scope, searchLink, taint, toleratedBy } from "./parts.js";
import { labelOf } from "./terms.js";
import { count, spec } from "./words.js";

export const taints = {
  title: "Taints",
  head: () => heading("Taints"),
  load: (_, signal) => get(["report"], { limit: limit() }, signal),

  render: (r) => [
    capacity(r.capacity),
    list({
      title: "Taints by class", hint: r.filtered && `Pods are counted${scope(r)}.`,
      rows: r.taints, total: r.totals.taints, first: 100, key: spec,
      group: (t) => [t.class, [className(t.class), " ", muted(labelOf("classes", t.class))]],
      columns: {
        Taint: taint,
        Nodes: (t) => h("span.nowrap", null, searchLink(spec(t), count(t.nodes, "node"))),
        Oldest: age,
        Blocks: blockedPods,
        "Tolerated by": (t) => toleratedBy(t.toleratingPods, t.wildcardPods, "pod"),
      },
    }) ?? notice("No taints on nodes", `None of the ${count(r.nodes, "node")} has one.`),
    deviceTaints(r),
    deviceRules(r),
    rehearsedEvictions(r),
  ],
};

function capacity(amounts) {
  const bars = Array.from(Map.groupBy(amounts.filter((a) => a.amount > 0), (a) => a.resource), ([resource, parts]) => bar(resource, parts));
  return bars.length > 0 && h("section.card", { "data-key": "capacity" },
    h("header", null, h("h2", null, "Capacity by class"), h("p", null, "Each node counts once, under the first class that closes it.")),
    h("div.bars", null, bars, classLegend()));
}

function bar(resource, parts) {
  const amounts = Object.fromEntries(parts.map((part) => [part.class, part.amount]));
  const total = parts.reduce((sum, part) => sum + part.amount, 0);
  return [h("span", null, resource), classBar(amounts, total), muted(`${Math.floor((100 * (amounts.open ?? 0)) / total)}% open`)];
}
