// Requests to the exporter.

const TIMEOUT = 30_000;

/** The longest list that the API gives. */
export const MAX_LIMIT = 10_000;

/** A request that got no answer. Its status is 401 if a login is needed, and else 0 unless the API itself said why. */
export class Failure extends Error {
  constructor(message, status = 0, { nearest, lastEviction } = {}) {
    super(message);
    Object.assign(this, { status, nearest, lastEviction });
  }

  /** Whether the question was at fault, while the exporter is well. */
  get refused() {
    return this.status === 400 || this.status === 404;
  }
}

// Every answer has totals, and the terms have severities.
const isFromAPI = (body) => Boolean(body?.totals ?? body?.severities);

// The API itself sends neither redirects nor pages, so these come from a proxy or from basic auth.
function asksForLogin(response) {
  const isPage = response.ok && response.headers.get("Content-Type")?.includes("html");
  return isPage || response.type === "opaqueredirect" || response.status === 401 || response.status === 403;
}

/** Gets /api/v1/ and the segments of path. Parameters are whatever URLSearchParams takes. */
export async function get(path, parameters, signal) {
  // Not relative to the document: fetch refuses an address with a user name in it.
  const url = new URL(`${location.origin}${location.pathname}api/v1/${path.map(encodeURIComponent).join("/")}`);
  url.search = new URLSearchParams(parameters);
  let response;
  try {
    response = await fetch(url, { redirect: "manual", signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT)]) });
  } catch (error) {
    throw new Failure(error.name === "TimeoutError" ? "it does not answer" : "the connection failed");
  }
  const body = await response.json().catch(() => null);
  if (response.ok && isFromAPI(body)) return body;
  if (typeof body?.error === "string") throw new Failure(body.error, response.status, body);
  if (asksForLogin(response)) throw new Failure("a login is needed", 401);
  throw new Failure(`the reply was HTTP ${response.status}, and not from its API`);
}
