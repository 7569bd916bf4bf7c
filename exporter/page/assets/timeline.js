// Recent taint changes and evictions.

import { get } from "./api.js";
import { since, stamp } from "./clock.js";
import { h } from "./dom.js";
import { limit, list } from "./list.js";
import { heading, muted, named, nodeLink, notice, planned, taint } from "./parts.js";
import { changes, spec } from "./words.js";

export const timeline = {
  title: "Timeline",
  head: () => heading("Timeline", "The latest changes that this exporter has seen since it started, newest first."),
  load: (_, signal) => get(["changes"], { limit: limit() }, signal),

  render: (t) => list({
    title: "Changes", rows: t.changes, total: t.totals.changes, first: 100,
    key: (c) => `${c.at} ${c.kind} ${c.node} ${spec(c)} ${c.namespace}/${c.pod}`,
    columns: {
      When: (c) => [h("span.nowrap", null, stamp(c.at)), " ", h("span.nowrap", null, muted(since(c.at), " ago"))],
      Change: (c) => [named(changes, c.kind), planned(c)],
      Node: (c) => nodeLink(c.node),
      Taint: (c) => c.key && taint(c),
      Pod: (c) => c.pod && `${c.namespace}/${c.pod}`,
    },
  }) ?? notice("No changes seen", t.source === "file" ? "Saved files hold one moment, and no history." : "The history is kept in memory, and begins when the exporter starts."),
};
