// A titled table that shows its first rows, and more on request. What is open lives here, so that no refresh closes it.

import { MAX_LIMIT } from "./api.js";
import { h } from "./dom.js";
import { runbookLink } from "./parts.js";
import { number } from "./words.js";

const STEP = 100;
let extra; // rows asked for, by title
let opened;

export const listState = () => ({ extra, opened });

/** Sets the lists to what listState returned, or starts them afresh. */
export function setLists(state) {
  extra = new Map(state?.extra);
  opened = new Set(state?.opened);
}

export const showMore = (title) => extra.set(title, (extra.get(title) ?? 0) + STEP);
export const toggleRow = (row) => opened.delete(row) || opened.add(row);
export const isOpen = (row) => opened.has(row);

/** For an answer that was asked for once, with the highest limit. */
export const finalList = (options) => list({ ...options, final: true });

/** The limit that fills every list on the page. */
export const limit = () => Math.min(MAX_LIMIT, STEP + Math.max(0, ...extra.values()));

/**
 * Leaves out an empty list, and an empty column. columns maps headings to functions of a row, and key identifies a row.
 * With first: 0 it starts folded. With final, a higher limit would bring no more rows.
 * Optionally: group gives a row's group as [key, heading], detail what stands below a row,
 * and pinned whether a row is shown however far down it is.
 */
export function list({ title, hint, runbook, tone = "", rows, total = rows.length, first = 10, final, key, columns, group, detail, pinned }) {
  if (total === 0) return null;
  const wanted = first + (extra.get(title) ?? 0);
  // A row that is open stays, even when others push it down the list.
  const shown = rows.filter((row, i) => i < wanted || detail?.(row) || pinned?.(row));
  const cells = shown.map((row) => Object.fromEntries(Object.entries(columns).map(([name, column]) => [name, cell(column(row))])));
  const headings = Object.keys(columns).filter((name) => cells.some((row) => row[name]));
  const across = (kind, tag, id, content) => h(`tr.${kind}`, { "data-key": `${kind} ${id}` }, h(tag, { colspan: headings.length }, content));
  const body = shown.map((row, i) => {
    const [groupKey, heading] = group?.(row) ?? [];
    const below = detail?.(row);
    return [
      group && (i === 0 || group(shown[i - 1])[0] !== groupKey) && across("group", "th", groupKey, heading),
      h("tr", { "data-key": key(row) }, headings.map((name) => h("td", { "data-key": name }, cells[i][name]))),
      below && across("detail", "td", key(row), below),
    ];
  });
  const canAskForMore = !final && limit() < MAX_LIMIT;
  return h("section.card", { "data-key": title, "aria-label": title, tabindex: -1 },
    h("header", null,
      h("h2", null, title, " ", h(`span.badge.${tone}`, null, number(total))),
      hint && h("p", null, hint),
      runbook && runbookLink(runbook)),
    shown.length > 0 && h("table", null, h("thead", null, h("tr", null, headings.map((name) => h("th", { scope: "col" }, name)))), h("tbody", null, body)),
    shown.length < total && more(title, shown.length, total, shown.length < rows.length || canAskForMore));
}

function more(title, shown, total, available) {
  return h("p.more", null,
    shown > 0 && `Showing ${number(shown)} of ${number(total)}. `,
    available
      ? h("button", { "data-action": "more", "data-list": title }, shown ? "Show more" : "Show")
      : h("span", null, `The answer is cut at ${number(MAX_LIMIT)} rows. The command has no such limit.`));
}

// On a narrow screen a cell is its label and one box, or hidden if empty.
function cell(content) {
  const box = h("div", null, content);
  return box.hasChildNodes() && box;
}
