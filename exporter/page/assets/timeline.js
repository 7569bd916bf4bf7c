// Recent taint changes and evictions, and the times from which some may be missing.

import { get } from "./api.js";
import { stamp } from "./clock.js";
import { h } from "./dom.js";
import { limit, list } from "./list.js";
import { ago, badge, excuses, heading, muted, named, nodeLink, notice, podLink, taint } from "./parts.js";
import { count, spec } from "./words.js";

export const timeline = {
  title: "Timeline",
  head: () => heading("Timeline", "The latest changes that this exporter has seen since it started, newest first."),
  load: (_, signal) => get(["changes"], { limit: limit() }, signal),

  render: (t) => list({
    title: "Changes", hint: t.dropped > 0 && `Only the latest are kept: ${count(t.dropped, "older change")} left out.`,
    rows: withGaps(t), total: t.totals.changes + t.gaps.length, first: 100,
    key: (c) => `${c.at} ${c.kind} ${c.node} ${spec(c)} ${c.namespace}/${c.pod}`,
    columns: {
      When: (c) => [h("span.nowrap", null, c.late && "by ", stamp(c.at)), " ", h("span.nowrap", null, muted(c.late ? "noticed late" : ago(c.at)))],
      Change: (c) => [c.kind === "gap" ? badge("Not watching", "warn") : named("changes", c.kind), excuses(c)],
      Node: (c) => c.node && nodeLink(c.node),
      Taint: (c) => c.key && [taint(c), c.class === "device" && muted(" on a device")],
      Pod: (c) => c.pod && podLink({ namespace: c.namespace, name: c.pod }),
      By: (c) => c.manager,
    },
    detail: (c) => c.from && muted(`Since ${stamp(c.from)}. Evictions, and taints that came and went, may be missing.`),
  }) ?? notice("No changes seen", t.source === "file" ? "Saved files hold one moment, and no history." : "The history is kept in memory, and begins when the exporter starts."),
};

// A gap stands at its end. The sort is stable, so changes of one second keep their order.
const withGaps = (t) => [...t.changes, ...t.gaps.map((gap) => ({ kind: "gap", at: gap.to, from: gap.from }))]
  .sort((a, b) => Date.parse(b.at) - Date.parse(a.at));
