// Every taint by class, and how much of the cluster each class closes.

import { get } from "./api.js";
import { h } from "./dom.js";
import { limit, list } from "./list.js";
import { age, badge, className, heading, muted, notice, taint } from "./parts.js";
import { to } from "./route.js";
import { classes, count, number, spec } from "./words.js";

export const taints = {
  title: "Taints",
  head: () => heading("Taints"),
  load: (_, signal) => get(["report"], { limit: limit() }, signal),

  render: (r) => [
    capacity(r.capacity),
    list({
      title: "Taints by class", rows: r.taints, total: r.totals.taints, first: 100, key: spec,
      group: (t) => [t.class, [className(t.class), " ", muted(classes[t.class])]],
      columns: {
        Taint: taint,
        Nodes: (t) => h("a.nowrap", { href: to(["nodes"], { search: spec(t) }) }, count(t.nodes, "node")),
        Oldest: age,
        Blocks: (t) => t.blockedPods > 0 && badge(count(t.blockedPods, "pod"), "bad"),
        "Tolerated by": (t) => [count(t.toleratingPods, "pod"), t.wildcardPods > 0 && muted(` + ${number(t.wildcardPods)} by wildcard`)],
      },
    }) ?? notice("No taints", `None of the ${count(r.nodes, "node")} has one.`),
  ],
};

function capacity(amounts) {
  const bars = Array.from(Map.groupBy(amounts.filter((a) => a.amount > 0), (a) => a.resource), ([resource, parts]) => bar(resource, parts));
  return bars.length > 0 && h("section.card", { "data-key": "capacity" },
    h("header", null, h("h2", null, "Capacity by class"), h("p", null, "Each node counts once, under the first class that closes it.")),
    h("div.bars", null, bars, h("p.legend", null, Object.keys(classes).map(className))));
}

function bar(resource, parts) {
  const total = parts.reduce((sum, part) => sum + part.amount, 0);
  const share = (name) => (100 * (parts.find((part) => part.class === name)?.amount ?? 0)) / total;
  const present = Object.keys(classes).filter(share);
  let x = 0;
  const rects = present.map((name) => {
    const rect = h("rect", { "data-class": name, x: `${x}%`, width: `${share(name)}%`, height: "100%" });
    x += share(name);
    return rect;
  });
  return [
    h("span", null, resource),
    h("svg", { role: "img", "aria-label": present.map((name) => `${name} ${Math.round(share(name))}%`).join(", ") }, rects),
    muted(`${Math.floor(share("open"))}% open`),
  ];
}
