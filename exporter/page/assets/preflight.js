// Before an upgrade: which nodes cannot be drained, and which node or zone cannot be lost.

import { get } from "./api.js";
import { h } from "./dom.js";
import { command, drainBadge, effectColumns, holder, holderColumns, holderKey, workloadNames } from "./drain.js";
import { choice, field } from "./form.js";
import { finalList } from "./list.js";
import { asOf, badge, bullets, heading, muted, nodeLink, nodeLinks, prose, scope, searchLink, some, tile } from "./parts.js";
import { to } from "./route.js";
import { term } from "./terms.js";
import { count } from "./words.js";

/** The parameters for the API, from the form or from the address. */
const question = (query) => [["selector", query.get("selector")?.trim()], ["force", query.get("force")]].filter(([, value]) => value);

export const preflight = {
  title: "Preflight",
  // As with a what-if, its answer is dear and should hold still while it is read.
  once: true,

  head: ({ query }) => [
    heading("Preflight", "See which nodes cannot be drained, and which node or zone cannot be lost. Nothing is changed."),
    h("form.card.proposal", null,
      field("Only the nodes with this label selector", { name: "selector", value: query.get("selector"), placeholder: "all nodes" }),
      choice("With --force", { type: "checkbox", name: "force", value: "true", checked: query.get("force") === "true" }),
      h("button.primary", null, "Work it out")),
  ],

  submit: (form) => to(["preflight"], question(form)),
  load: ({ query }, signal) => get(["preflight"], question(query), signal),

  render: (p, _, { query }) => [
    h("p.summary", { role: "status" }, p.summary, " ", muted("Worked out "), asOf(p)),
    tiles(p),
    finalList({
      title: "What is in the way", tone: "bad", rows: p.blockers, total: p.totals.blockers, key: holderKey,
      columns: { ...holderColumns, Nodes: (b) => nodeLinks(b.exampleNodes, b.nodes) },
    }),
    losses(`If a zone is lost${scope(p)}`, "Zone", p.zones, p.totals.zones),
    losses(`If the worst node of a pool is lost${scope(p)}`, "Pool", p.pools, p.totals.pools),
    nodes(p, question(query)),
    prose("notes", command("Each drain stands for", p.command), bullets("Notes", p.notes)),
  ],
};

const OUTCOMES = { completes: "Nodes that can be drained", hangs: "Would hang", refused: "Need --force" };

function tiles({ outcomes }) {
  // The rarer outcomes get a tile only if a node has them.
  const names = new Set([...Object.keys(OUTCOMES), ...Object.keys(outcomes)]);
  return h("dl.tiles", null, Array.from(names, (name) => {
    const { label, tone = "" } = term("drainOutcomes", name);
    return tile(OUTCOMES[name] ?? label, outcomes[name] ?? 0, tone);
  }));
}

function recovery(loss) {
  if (loss.survives) return badge("Recovers", "good");
  return loss.harms ? badge("Does not recover", "bad") : badge("Not known", "warn");
}

const losses = (title, place, rows, total) => finalList({
  title, rows, total, tone: rows.some((loss) => !loss.survives) ? "bad" : "", key: (loss) => `${loss.name} ${loss.node}`,
  columns: {
    [place]: (loss) => (loss.name ? searchLink(`${place.toLowerCase()}=${loss.name}`, loss.name) : muted("unnamed")),
    Lost: (loss) => (loss.node
      ? h("a", { href: to(["what-if"], { action: "lose", node: loss.node }) }, loss.node)
      : h("span.nowrap", null, count(loss.nodes, "node"))),
    Then: (loss) => [recovery(loss), " ", loss.summary],
    Down: (loss) => workloadNames(loss.down, loss.downWorkloads),
    "No quorum": (loss) => workloadNames(loss.lostQuorums),
  },
});

function nodes(p, parameters) {
  const force = parameters.filter(([name]) => name === "force");
  const roll = p.selector && h("a", { href: to(["what-if"], [["action", "roll"], ...parameters]) }, "Rehearse them one after another");
  return finalList({
    title: "Nodes, each drained by itself", hint: ["The worst come first. ", roll], rows: p.nodes, total: p.totals.nodes, first: 25, key: (n) => n.name,
    columns: {
      Node: (n) => nodeLink(n.name),
      Drain: (n) => drainBadge(n.drain, n),
      "Held by": (n) => some(n.heldBy, holder),
      ...effectColumns,
      "Need a new node": (n) => n.podsNeedingNode > 0 && count(n.podsNeedingNode, "pod"),
      "What if": (n) => h("a.nowrap", { href: to(["what-if"], [["action", "drain"], ["node", n.name], ...force]) }, "Details"),
    },
  });
}
