// One local HTTPS server that stands for every outside service. The browser is told to resolve their names to it.
import { execFileSync } from "node:child_process";
import { createServer } from "node:https";
import { text } from "node:stream/consumers";
import { github } from "./github.js";
import { google } from "./google.js";
import { anthropic, gemini, openai, openrouter } from "./models.js";

const HANDLERS = {
  "api.anthropic.com": anthropic,
  "api.openai.com": openai,
  "openrouter.ai": openrouter,
  "generativelanguage.googleapis.com": gemini,
  "accounts.google.com": google,
  "sheets.googleapis.com": google,
  "api.github.com": github,
  "raw.githubusercontent.com": github,
  "elsewhere.test": (_, reply) => reply.json(200, {}),
};
export const HOSTS = Object.keys(HANDLERS);

export async function startServices() {
  const pem = execFileSync(
    "openssl",
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout - -subj /CN=mock -days 1".split(
      " ",
    ),
    { stdio: "pipe" },
  );
  let state;
  const server = createServer({ key: pem, cert: pem }, async (incoming, response) => {
    const url = new URL(incoming.url, `https://${incoming.headers.host}`);
    const request = {
      url,
      method: incoming.method,
      headers: incoming.headers,
      body: await text(incoming),
    };
    response.setHeader("access-control-allow-origin", "*");
    response.json = (status, body, headers) =>
      response
        .writeHead(status, { "content-type": "application/json", ...headers })
        .end(JSON.stringify(body));
    if (request.method === "OPTIONS") {
      const allowed = {
        "access-control-allow-headers": request.headers["access-control-request-headers"] ?? "",
      };
      return response
        .writeHead(url.host === "raw.githubusercontent.com" ? 403 : 204, allowed)
        .end();
    }
    // Chromium asks this for itself.
    if (url.pathname === "/ListAccounts") return response.writeHead(404).end();
    state.requests.push(request);
    // A fault takes the next request that it matches, once.
    const index = state.faults.findIndex((fault) =>
      (request.method + url.href).match(fault.when ?? ""),
    );
    const [fault] = index < 0 ? [] : state.faults.splice(index, 1);
    const usual = (reply = response) => HANDLERS[url.host](request, reply, state);
    return fault ? fault.answer(response, usual) : usual();
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const reset = () => (state = { requests: [], faults: [], calls: [] });
  reset();
  return { port: server.address().port, reset, close: () => server.close().closeAllConnections() };
}
