import { expect, PEOPLE, stored, test, TIDY } from "./support/fixtures.js";
import { KEY, plan } from "./support/models.js";

const VALUES = { name: "column_values", input: { table: "people", column: "email" } };
const bodies = (services) => services.requests.map((request) => request.body).join("");

async function send(app, provider, key = KEY) {
  await app.field("Who to ask").selectOption(provider);
  await app.field("API key").fill(key);
  await app.field("Model").fill("some-model");
  await app.field("What should change?").fill("tidy up");
  await app.press("Approve and send");
}

test.beforeEach(({ app }) => app.import(PEOPLE));

for (const provider of ["anthropic", "openai", "openrouter", "gemini"]) {
  test(`${provider} sees no value after a refusal, a script error and a repair, and the key is stored nowhere`, async ({
    app,
    services,
  }) => {
    services.calls.push(
      VALUES,
      plan([{ op: "compute", column: "x", js: "row => { throw new Error(row.email) }" }]),
      plan(TIDY),
    );
    await send(app, provider);
    await expect(app.field("What will be sent")).toContainText("canary");
    await app.press("Refuse, and let it go on", "Preview");
    await expect(app.alert).toContainText("canary");
    await app.press("Ask the AI to repair it", "Approve and send", "Preview", "Approve changes");
    expect(services.requests).toHaveLength(3);
    expect(bodies(services)).not.toMatch(/canary|Ada|sk-test/i);
    expect(await stored(app.page)).not.toContain(KEY);
    await app.press("What was sent");
    await expect(app.page.getByRole("article")).toHaveCount(3);
  });
}

test("values go only once they have been shown and allowed", async ({ app, services }) => {
  services.calls.push(VALUES, plan(TIDY));
  await send(app, "openai");
  expect(bodies(services)).not.toContain("canary");
  await app.press("Approve and send");
  expect(bodies(services)).toContain("canary");
  expect(JSON.parse(services.requests[1].body).store).toBe(false);
});

test("Gemini's calls are told apart by their ids", async ({ app, services }) => {
  services.calls.push([VALUES, { name: "list_files", input: {} }], plan(TIDY));
  await send(app, "gemini");
  await expect(app.button("Preview")).toBeVisible();
  expect(services.requests[1].body).toContain("one call at a time");
});

const FAILURES = {
  "a gateway's error page": [
    (reply) => reply.writeHead(502).end("<html>Bad Gateway</html>"),
    "(502): its server has a fault",
  ],
  "a dead network": [(reply) => reply.destroy(), "could not be reached"],
  "a spending limit": [
    (reply) =>
      reply.json(429, {
        error: {
          type: "rate_limit_error",
          details: { error_code: "enforced_spend_limit_reached" },
        },
      }),
    "spending limit",
  ],
  "a cut stream": [(reply) => reply.writeHead(200).end('data: {"type":"ping"}\n\n'), "cut off"],
  "a redirect": [
    (reply) => reply.writeHead(307, { location: "https://api.openai.com/v1/responses" }).end(),
    "could not be reached",
  ],
};
for (const [name, [answer, cause]] of Object.entries(FAILURES)) {
  test(`${name} is named, changes nothing and is not tried again`, async ({ app, services }) => {
    // Browsers themselves repeat a request that fails on a connection that they had kept open.
    services.faults.push({ answer }, { answer }, { answer });
    await send(app, "anthropic");
    await expect(app.alert).toContainText(cause);
    expect(new Set(services.requests.map((request) => request.url.host))).toEqual(
      new Set(["api.anthropic.com"]),
    );
    await app.press("Ledger");
    await expect(app.page.getByRole("cell", { name: "send", exact: true })).toHaveCount(1);
    await expect(app.page.locator(".history li")).toHaveCount(1);
  });
}

test("a wrong key is named and never shown", async ({ app }) => {
  await send(app, "openai", "sk-wrong-0123456789");
  await expect(app.alert).toContainText("did not accept the key");
  await expect(app.page.locator("body")).not.toContainText("sk-wrong");
});

test("an overloaded provider is tried again, and Stop ends a wait", async ({ app, services }) => {
  services.faults.push(
    { answer: (reply) => reply.json(529, { error: { type: "overloaded_error" } }) },
    { answer: (reply) => reply.writeHead(200).write(": wait\n\n") },
  );
  const sending = send(app, "anthropic");
  await expect.poll(() => services.requests.length).toBe(2);
  await app.press("Stop");
  await sending;
  await expect(app.page.getByRole("status")).toContainText("Stopped");
});

test("models are listed by their provider", async ({ app }) => {
  await app.field("Who to ask").selectOption("anthropic");
  await app.field("API key").fill(KEY);
  await app.press("List models", "Approve and list models");
  await expect(app.page.locator("#models option")).toHaveAttribute("value", "claude-listed");
});

test("your own chat gets a request with no value, and its answer may come with prose", async ({
  app,
}) => {
  await app.field("What should change?").fill("who ordered most?");
  await app.press("Approve and copy");
  const request = await app.page.evaluate(() => navigator.clipboard.readText());
  expect(request).toContain("who ordered most?");
  expect(request).not.toMatch(/canary/i);
  const answer = {
    version: 1,
    only_answer: true,
    steps: [
      { op: "sort", by: [{ column: "qty", descending: true }] },
      { op: "top", count: 1 },
    ],
  };
  await app
    .field("The AI's answer")
    .fill(`Here {it} is:\n\`\`\`json\n${JSON.stringify(answer)}\n\`\`\`\nAnything else?`);
  await app.press("Use this answer", "Preview");
  expect((await app.rows())[0]).toBe("Cy|cy@example.com|3|paid");
  await expect(app.button("Approve changes")).toHaveCount(0);
});

test("Chrome's model gets a short request with no value, bound by a schema", async ({ app }) => {
  await app.page.addInitScript((steps) => {
    const prompt = async (text, options) => {
      globalThis.asked = { text, schema: options.responseConstraint };
      return JSON.stringify({ version: 1, steps });
    };
    globalThis.LanguageModel = {
      availability: async () => "available",
      create: async () => ({ prompt, destroy() {} }),
    };
  }, TIDY);
  await app.reload();
  await app.field("Who to ask").selectOption("device");
  await app.field("What should change?").fill("tidy up");
  await app.press("Approve and ask", "Preview");
  await expect(app.sentence).toContainText("removes 1 row");
  const { text, schema } = await app.page.evaluate(() => globalThis.asked);
  expect(text).not.toMatch(/canary/i);
  expect(text.length).toBeLessThan(12_000);
  expect(schema.required).toContain("steps");
});
