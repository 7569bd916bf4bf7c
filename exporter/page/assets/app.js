// Shows the view that the address names, and keeps it fresh.
//
// A view has a title, and: load(route, signal), which returns an answer of the API; render(answer, trust, route),
// which returns its elements; and head(route), which returns what stands above them even while there is no answer.
// Its refused(failure) may show a refusal in its own way.

import { Failure, get } from "./api.js";
import { setClock, stamp, tick } from "./clock.js";
import { h, update } from "./dom.js";
import { focusedLink, refocus } from "./focus.js";
import { listState, setLists, showMore, toggleRow } from "./list.js";
import { node, nodes } from "./nodes.js";
import { overview } from "./overview.js";
import { notice, runbookLink } from "./parts.js";
import { pod } from "./pod.js";
import { preflight } from "./preflight.js";
import { here, to } from "./route.js";
import { copy } from "./snippet.js";
import { oneTaint } from "./taint.js";
import { taints } from "./taints.js";
import { loadTerms } from "./terms.js";
import { timeline } from "./timeline.js";
import { banner, judge, pill } from "./trust.js";
import { whatIf } from "./whatif.js";
import { sentence } from "./words.js";

const REFRESH = 5000;
const OVERDUE = 20_000;

// By the first segment of the path and the number of segments.
const views = {
  "/0": overview,
  "taints/1": taints,
  "taints/2": oneTaint,
  "nodes/1": nodes,
  "nodes/2": node,
  "pods/3": pod,
  "timeline/1": timeline,
  "what-if/1": whatIf,
  "preflight/1": preflight,
};
const unknown = { title: "Not found", head: () => h("h1", null, "There is no such view"), load: async () => null };

const main = document.querySelector("main");
let route, view;
let answer, refusal; // to the view's own question
let answeredAt; // the time of the view's last answer, which a refusal may have followed
let latest, failure; // of any request
let wayBack; // where to scroll to and what to focus, once there is an answer
let heardAt = performance.now();
let request, timer, typing;

const trust = () => judge(latest, failure, performance.now() - heardAt > OVERDUE);

function draw() {
  const judged = trust();
  document.body.dataset.state = judged.state;
  document.title = [judged.text && judged.label, view.title, "taint-exporter"].filter(Boolean).join(" · ");
  update(document.querySelector("#source"), pill(judged));
  update(document.querySelector("#banner"), banner(judged, latest));
  // If what has the focus goes, the keyboard stays nearby and does not start over at the top.
  const around = main.contains(document.activeElement) && (document.activeElement.closest("section[tabindex]") ?? main);
  update(main, view.head?.(route), h(`div.view.${judged.current ? "" : "doubtful"}`, { "data-key": "view" }, content(judged)));
  if (around && !main.contains(document.activeElement)) (around.isConnected ? around : main).focus({ preventScroll: true });
}

function content(judged) {
  if (judged.state === "unsynced") {
    return notice("Nothing is known about the cluster", "That does not mean that all is well. This page fills in once the exporter has synced. ",
      runbookLink("TaintExporterStale"));
  }
  if (refusal) return view.refused?.(refusal) || refused();
  if (answer) return render(judged);
  if (failure) return notice("Nothing is known about the cluster", "That does not mean that all is well. This page keeps trying.");
  return answer === undefined && h("p.muted", null, "Loading…");
}

// The last picture must not stay under a label that says Live.
function render(judged) {
  try {
    return view.render(answer, judged, route);
  } catch (error) {
    reportError(error);
    return notice("The answer cannot be shown", "That does not mean that all is well. If the exporter was upgraded, reload this page.");
  }
}

function refused() {
  if (refusal.status === 404 && answeredAt) return notice("It is gone", `It was last seen at ${stamp(answeredAt)} UTC.`);
  const meant = refusal.nearest && view.nearest?.(refusal.nearest);
  return h("p.refusal", { role: "alert" }, sentence(refusal.message), meant && [" ", h("a", { href: meant }, `Open ${refusal.nearest}`)]);
}

async function ask(signal) {
  await loadTerms(signal);
  let own = answer;
  let denied = null;
  try {
    if (!(view.once && answer)) own = await view.load(route, signal);
  } catch (error) {
    if (!error.refused) throw error;
    own = null;
    denied = error;
  }
  // With no new answer of the view's own, the cheapest question tells how the exporter is.
  const isNew = own && own !== answer;
  const fresh = isNew ? own : await get(["changes"], { limit: 1 }, signal);
  return { own, denied, fresh };
}

async function refresh() {
  clearTimeout(timer);
  request?.abort();
  request = new AbortController();
  const { signal } = request;
  try {
    const { own, denied, fresh } = await ask(signal);
    if (signal.aborted) return;
    answer = own;
    refusal = denied;
    latest = fresh;
    failure = null;
    heardAt = performance.now();
    answeredAt = own?.at ?? answeredAt;
    setClock(fresh);
  } catch (error) {
    if (signal.aborted) return;
    failure = error instanceof Failure ? error : new Failure(`its answer cannot be read: ${error.message}`);
    if (failure.status === 503) {
      // Withdrawn, as the metrics are.
      answer = undefined;
      latest = undefined;
    }
  }
  timer = setTimeout(() => document.hidden || refresh(), REFRESH);
  draw();
  if (wayBack) {
    scrollTo(0, wayBack.scroll);
    refocus(wayBack.link);
    wayBack = null;
  }
}

// Each entry of the history keeps how its view was left. The browser would scroll back before there is anything to scroll.
function remember() {
  if (!wayBack) history.replaceState({ lists: listState(), scroll: scrollY, link: focusedLink() }, "");
}

function forgetAnswer() {
  answer = undefined;
  refusal = undefined;
  answeredAt = undefined;
}

function open() {
  clearTimeout(typing);
  route = here();
  view = views[`${route.path[0] ?? ""}/${route.path.length}`] ?? unknown;
  forgetAnswer();
  setLists(history.state?.lists);
  wayBack = history.state;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.getAttribute("href") === to(route.path.slice(0, 1)) ? "page" : null;
  }
  main.replaceChildren();
  draw();
  refresh();
}

// A form that leads to its own view leaves the page in place, and so the focus too.
function submit(form) {
  clearTimeout(typing);
  const address = view.submit(new FormData(form));
  if (address.split("?")[0] !== to(route.path)) {
    location.hash = address;
    return;
  }
  history[view.once && address !== location.hash ? "pushState" : "replaceState"](null, "", address);
  route = here();
  setLists();
  if (view.once) forgetAnswer();
  draw();
  refresh();
}

function reload() {
  draw();
  if (!view.once) refresh();
}

const actions = {
  skip: () => main.focus(),
  more(button) {
    showMore(button.dataset.list);
    reload();
  },
  toggle(button) {
    toggleRow(button.dataset.row);
    reload();
  },
  copy: (button) => copy(button, draw),
};

addEventListener("hashchange", () => {
  open();
  scrollTo(0, 0);
  main.focus({ preventScroll: true });
});
addEventListener("click", ({ target }) => {
  const button = target.closest("[data-action]");
  if (button) actions[button.dataset.action](button);
  remember();
});
addEventListener("scrollend", remember);
addEventListener("submit", (event) => {
  event.preventDefault();
  submit(event.target);
});
addEventListener("input", ({ target }) => {
  clearTimeout(typing);
  if (target.type === "search") typing = setTimeout(() => submit(target.form), 150);
});
document.addEventListener("visibilitychange", () => document.hidden || refresh());
setInterval(() => (trust().state === document.body.dataset.state ? tick() : draw()), 250);
// A page that the browser has kept in memory comes back without the focus.
addEventListener("pageshow", ({ persisted }) => persisted && refocus(history.state?.link));
history.scrollRestoration = "manual";
open();
