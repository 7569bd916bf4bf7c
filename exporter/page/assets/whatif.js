// The form for a change that is never made.

import { get, MAX_LIMIT } from "./api.js";
import { h } from "./dom.js";
import { effects } from "./effects.js";
import { choice, field } from "./form.js";
import { finalList } from "./list.js";
import { asOf, commas, FEW, heading, nodeLink, nodeLinks } from "./parts.js";
import { to } from "./route.js";
import { count, number } from "./words.js";

const ACTIONS = { taint: "Change taints", drain: "Drain", roll: "Roll", lose: "Lose" };
const ROLL_OPTIONS = ["surge", "maxUnavailable", "cordonAll"];

// Neither a node's name nor a taint can hold a comma.
const words = (query, name) => query.getAll(name).flatMap((text) => text.split(/[\s,]+/)).filter(Boolean);
const actionOf = (query) => query.get("action") ?? "taint";

/** The parameters for the API, from the form or from the address. */
function question(query) {
  const action = actionOf(query);
  const taints = action === "taint" ? words(query, "taint") : [];
  return [
    ["action", taints.length ? "" : action],
    ...words(query, "node").map((name) => ["node", name]),
    ["selector", query.get("selector")?.trim()],
    ...taints.map((text) => ["taint", text]),
    ["force", ["drain", "roll"].includes(action) && query.get("force")],
    ...ROLL_OPTIONS.map((name) => [name, action === "roll" && query.get(name)]),
  ].filter(([, value]) => value);
}

export const whatIf = {
  title: "What if",
  // It is the dearest question, and its answer should hold still while it is read. So it is asked once, for whole lists.
  once: true,

  head: ({ query }) => [
    heading("What if", "See what a change of taints, a drain, a roll or the loss of nodes would do. Nothing is changed."),
    h("form.card.proposal.actions", null,
      h("div.choices", { role: "radiogroup", "aria-label": "Action" },
        Object.entries(ACTIONS).map(([value, label]) => choice(label, { type: "radio", name: "action", value, checked: value === actionOf(query) }))),
      field("Nodes", { name: "node", value: query.getAll("node").join(" "), placeholder: "worker-1 worker-2" }),
      field("or label selector", { name: "selector", value: query.get("selector"), placeholder: "pool=general" }),
      field("Taints", { name: "taint", value: query.getAll("taint").join(" "), placeholder: "key=value:NoExecute", "aria-describedby": "syntax" }),
      field("Surge", { name: "surge", type: "number", min: 0, value: query.get("surge"), placeholder: "1" }),
      field("Max unavailable", { name: "maxUnavailable", type: "number", min: 0, value: query.get("maxUnavailable"), placeholder: "default" }),
      choice("Cordon all first", { type: "checkbox", name: "cordonAll", value: "true", checked: query.get("cordonAll") === "true" }),
      choice("With --force", { type: "checkbox", name: "force", value: "true", checked: query.get("force") === "true" }),
      h("button.primary", null, "Work it out"),
      h("p.muted", { id: "syntax" }, "As for kubectl taint: ",
        h("code", null, "key=value:Effect"), " adds one, and ", h("code", null, "key:Effect-"), " or ", h("code", null, "key-"), " removes one."),
      h("p.muted", { id: "rolling" }, "Each step brings up the surge nodes, and drains as many old ones plus the unavailable. ",
        "With a surge of 0 a drained node comes back as itself, one at a time by default.")),
  ],

  submit: (form) => to(["what-if"], question(form)),
  load: async ({ query }, signal) => (query.has("taint") || query.has("action") ? get(["what-if"], question(query), signal) : null),

  render(w, _, { query }) {
    const nodes = picked(w);
    const asked = w.action === "taint" ? [edits(words(query, "taint")), " on ", nodes] : [`${w.action} `, nodes];
    return [
      h("p.summary", { role: "status" }, "If you ", asked, " ", asOf(w)),
      w.truncated && h("p.refusal", { "data-key": "cut" }, `The answer is cut: no list has more than ${number(MAX_LIMIT)} rows. The counts are whole.`),
      effects(w),
      w.totals.nodes > FEW && finalList({
        title: "Nodes that it picked", rows: w.nodes, total: w.totals.nodes, first: 0, key: (name) => name, columns: { Node: nodeLink },
      }),
    ];
  },
};

function picked(w) {
  const nodes = w.totals.nodes > FEW ? count(w.totals.nodes, "node") : nodeLinks(w.nodes);
  if (!w.selector) return nodes;
  return [nodes, " with ", h("a", { href: to(["nodes"], { search: w.selector }) }, h("code.taint", null, w.selector))];
}

// As they were typed: an answer may leave values out.
function edits(typed) {
  const { add, remove } = Object.groupBy(typed, (text) => (text.endsWith("-") ? "remove" : "add"));
  const shown = (texts) => commas(texts.map((text) => h("code.taint", null, text.replace(/-$/, ""))));
  return [add && ["add ", shown(add)], add && remove && " and ", remove && ["remove ", shown(remove)]];
}
