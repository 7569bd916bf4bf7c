// What the names in the answers are called, their tones and their runbooks. The exporter has the one table of each.

import { get } from "./api.js";
import { inWords } from "./words.js";

let tables;

/** Must be done before an answer is drawn. It asks only once. */
export async function loadTerms(signal) {
  tables ??= await get(["terms"], {}, signal);
}

/** A name's label, and any tone, meaning and runbook. One that came with a later version of the exporter has only a label. */
export const term = (table, name) => tables[table]?.find((t) => t.name === name) ?? { label: inWords(name) };

export const labelOf = (table, name) => term(table, name).label;

/** The label as it is written inside a sentence. */
export const phraseOf = (table, name) => labelOf(table, name).replace(/^./, (first) => first.toLowerCase());

/** A table's names, in the order in which they are shown. */
export const namesIn = (table) => tables[table].map((t) => t.name);
