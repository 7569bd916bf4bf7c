// Where the page's facts come from, and how far they can be trusted.

import { stamp } from "./clock.js";
import { h } from "./dom.js";
import { sentence } from "./words.js";

/**
 * Judges the latest answer, the failure since then if there was one, and whether the next answer is overdue.
 * Only a state that is current may look healthy.
 */
export function judge(answer, failure, overdue) {
  const last = answer?.source === "file" || !answer ? "" : ` The last answer was at ${stamp(answer.at)} UTC; anything below is from then.`;
  const doubt = (state, tone, label, text) => ({ state, tone, label, text, current: false });
  if (failure?.status === 503) return doubt("unsynced", "bad", "Not synced", sentence(failure.message));
  if (failure?.status === 429) return doubt("busy", "warn", "Out of date", `The exporter is too busy to answer.${last}`);
  if (failure?.status === 401) return doubt("signed-out", "warn", "Signed out", `Your login has expired or was refused. Reload the page to sign in.${last}`);
  if (failure) return doubt("unreachable", "bad", "Cannot reach the exporter", sentence(failure.message) + last);
  if (overdue) return doubt("overdue", "warn", "Out of date", `Waiting for the exporter.${last}`);
  if (!answer) return doubt("loading", "", "Loading", "");
  if (!answer.synced) {
    const from = answer.lastContact ? `its state at ${stamp(answer.lastContact)} UTC` : "the last known state";
    return doubt("stale", "warn", "Stale", `The exporter has lost contact with the cluster, so this is ${from}. ${sentence(answer.problem ?? "")}`);
  }
  const [tone, label, text] = {
    demo: ["info", "Demo", "This cluster is made up, and starts over every few minutes."],
    file: ["info", "Saved files", `This is not the live cluster. Time stands still at ${stamp(answer.at)} UTC.`],
  }[answer.source] ?? ["good", "Live", ""];
  return { state: answer.source, tone, label, text, current: true };
}

export const pill = (trust) => h(`span.pill.${trust.tone}`, null, trust.label);

export function banner(trust, answer) {
  const gap = answer?.recentGap;
  const limits = [
    gap && `The exporter was not watching from ${stamp(gap.from)} to ${stamp(gap.to)} UTC.`,
    answer?.filtered && (answer.namespaces?.length ? `Only pods in ${answer.namespaces.join(", ")} are shown.` : "Pods in some namespaces are left out."),
    answer?.redacted && "Taint values are redacted, and with them label values and pools.",
  ].filter(Boolean);
  return [
    trust.text !== "" && h(`p.${trust.tone}`, null, h("strong", null, `${trust.label}. `), trust.text),
    limits.length > 0 && h("p", null, limits.join(" ")),
  ];
}
