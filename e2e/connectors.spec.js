import { expect, stored, test } from "./support/fixtures.js";
import { COMMIT } from "./support/github.js";
import { ADDRESS, entered } from "./support/google.js";

const day = (value) => ({ value, format: { type: "DATE", pattern: "dd/mm/yyyy" } });
const twice = (value) => ({ value, formula: "=C#*2" });
const REMOVE_BEN = { op: "remove_rows", where: [{ column: "Name", test: "equals", value: "Ben" }] };
const writes = (services) => services.requests.filter((request) => request.method === "POST");

async function give(app, address) {
  await app.press("From the web");
  await app.field("Address").fill(address);
  await app.press("Continue");
}

async function outcomes(app) {
  await app.press("Ledger");
  await app.field("Action").selectOption("write back");
  return app.page.locator("tbody td:nth-child(3)").allTextContents();
}

test.describe("Google Sheets", () => {
  test.beforeEach(async ({ app, services }) => {
    services.sheet = [
      ["Orders, 2026"],
      [],
      ["Name", "Due", "Qty", "Twice", "Note"],
      ["Cy", day(46_023), 3, twice(6), "=not a formula"],
      ["Ben", day(46_024), 2, twice(4)],
      ["Ada", day(46_025), 1, twice(2)],
    ];
    await give(app, ADDRESS);
    await app.field("Google client ID").fill("test-client");
    expect(services.requests).toEqual([]);
    await app.press("Sign in with Google", "Approve and read", "Approve import");
  });

  const preview = (app) => app.press("Write back", "Approve and read", "Sign in to allow writing");

  test("a sheet is read like a workbook, with a token that only reads and is stored nowhere", async ({
    app,
    services,
  }) => {
    expect(await app.rows()).toEqual([
      "Cy|01/01/2026|3|6|=not a formula",
      "Ben|02/01/2026|2|4|",
      "Ada|03/01/2026|1|2|",
    ]);
    await expect(app.page.locator(".formula")).toHaveCount(3);
    expect(Object.values(services.tokens)).toEqual([
      "https://www.googleapis.com/auth/spreadsheets.readonly",
    ]);
    expect(await stored(app.page)).not.toContain("ya29");
    await give(app, `${ADDRESS}&range=A3:C5`);
    await app.press("Approve and read");
    expect(await app.rows()).toEqual(["Cy|01/01/2026|3", "Ben|02/01/2026|2"]);
  });

  test("a refused account can be changed for another", async ({ app, services }) => {
    services.isWrongAccount = true;
    await app.press("Refresh", "Approve and read");
    await expect(app.alert).toContainText("Sign in with another account");
    await app.press("Sign in with Google", "Approve and read");
    await expect(app.alert).toHaveCount(0);
    const asked = services.requests.filter(({ url }) => url.host === "sheets.googleapis.com");
    expect(new Set(asked.map(({ url }) => url.searchParams.get("prettyPrint")))).toEqual(
      new Set(["false"]),
    );
  });

  test("a formula with an empty result is read, and every row can be replaced", async ({
    app,
    services,
  }) => {
    services.sheet = [
      ["Name", "Note"],
      ["Ben", { formula: "=Z9" }],
    ];
    await give(app, ADDRESS);
    await app.press("Approve and read", "Approve import");
    expect(await app.rows()).toEqual(["Ben|"]);
    await app.edit(
      { op: "remove_columns", columns: ["Note"] },
      { op: "append", table: "Orders" },
      { op: "keep_columns", columns: ["Name"] },
      REMOVE_BEN,
    );
    await preview(app);
    await app.press("Approve and write");
    expect(entered(services)).toEqual(['"Name"', '"Cy"', '"Ada"']);
  });

  test("an answer with another state signs nobody in", async ({ app, services, context }) => {
    await app.reload();
    services.forgedState = "guess";
    await app.press("Refresh");
    const [popup] = await Promise.all([
      context.waitForEvent("page"),
      app.press("Sign in with Google"),
    ]);
    await expect.poll(() => popup.isClosed()).toBe(true);
    await app.settled();
    await expect(app.button("Approve and read")).toHaveCount(0);
  });

  test("rows, columns, a sort and literal values go in one batch, and a second write follows", async ({
    app,
    services,
  }) => {
    await app.edit(
      REMOVE_BEN,
      { op: "sort", by: [{ column: "Name" }] },
      { op: "calculate", column: "Code", formula: '"=" & [Name]' },
      { op: "reorder", columns: ["Note"] },
    );
    await preview(app);
    await expect(app.panel).toContainText("same instant");
    await app.press("Approve and write");
    expect(entered(services)).toEqual([
      '|"Orders, 2026"',
      "",
      '"Note"|"Name"|"Due"|"Qty"|"Twice"|"Code"',
      '|"Ada"|46025|1|=C#*2|"=Ada"',
      '"=not a formula"|"Cy"|46023|3|=C#*2|"=Cy"',
    ]);
    expect(writes(services)).toHaveLength(1);
    await app.edit({
      op: "script",
      js: 'rows => [...rows, {Name: "Di", Due: "2026-02-01", Qty: 9}]',
    });
    await app.press("Write back", "Approve and read", "Approve and write");
    expect(entered(services).at(-1)).toBe('|"Di"|46054|9');
    expect(services.metadata).toHaveLength(1);
    expect(await outcomes(app)).toEqual(["committed", "committed"]);
  });

  test("a formula is never overwritten unannounced", async ({ app, services }) => {
    await app.edit({ op: "map", column: "Twice", values: [{ from: 4, to: 5 }] });
    await preview(app);
    await expect(app.panel).toContainText("1 formula will be replaced by plain values: D5 =C5*2");
    await app.press("Approve and write");
    expect(
      entered(services)
        .slice(3)
        .map((row) => row.split("|")[3]),
    ).toEqual(["=C#*2", "5", "=C#*2"]);
  });

  test("an edit between preview and approval is a conflict, and a refresh keeps both sides' changes", async ({
    app,
    services,
  }) => {
    await app.edit(REMOVE_BEN);
    await preview(app);
    services.sheet[5][4] = "rang";
    services.sheet.splice(3, 0, ["Eve", day(46_030), 5]);
    await app.press("Approve and write");
    await expect(app.alert).toContainText("The sheet has changed");
    expect(writes(services)).toEqual([]);
    await app.press("Approve and read");
    await expect(app.sentence).toHaveText("Changes 1 cell in “Note”, adds 1 row.");
    await app.press("Approve refresh", "Write back", "Approve and read", "Approve and write");
    expect(entered(services).slice(3)).toEqual([
      '"Eve"|46030|5',
      '"Cy"|46023|3|=C#*2|"=not a formula"',
      '"Ada"|46025|1|=C#*2|"rang"',
    ]);
    expect(await outcomes(app)).toEqual(["committed", "conflict"]);
  });

  test("a cell that both sides changed is shown with both values, and the one that is picked is written", async ({
    app,
    services,
  }) => {
    await app.edit({ op: "replace", columns: ["Name"], find: "Ben", with: "Benno" });
    services.sheet[4][0] = "Benedict";
    await app.press("Refresh", "Approve and read");
    await expect(app.field("The sheet's: “Benedict”")).toBeChecked();
    await app.field("Mine: “Benno”").check();
    await app.settled();
    await app.press("Approve refresh");
    await preview(app);
    await app.press("Approve and write");
    expect(entered(services)[4]).toMatch(/^"Benno"/);
  });

  test("an expired token and a spent quota both keep the proposal", async ({ app, services }) => {
    await app.edit(REMOVE_BEN);
    await preview(app);
    await app.button("Approve and write").waitFor();
    services.tokens = {};
    await app.press("Approve and write");
    await expect(app.alert).toContainText("sign-in has expired");
    services.faults.push({
      when: "^POST",
      answer: (reply) => reply.json(429, { error: { code: 429, status: "RESOURCE_EXHAUSTED" } }),
    });
    await app.press("Sign in to allow writing", "Approve and write");
    await expect(app.alert).toContainText("60 writes a minute");
    await expect(app.sentence).toHaveText("Removes 1 row.");
    await app.press("Approve and write");
    expect(services.sheet).toHaveLength(5);
  });

  test("a reply lost after the write is uncertain, is not resent, and a comparison settles it", async ({
    app,
    services,
  }) => {
    await app.edit(REMOVE_BEN);
    await preview(app);
    services.faults.push({
      when: "^POST",
      answer: (reply, usual) =>
        usual({
          json: () =>
            reply.writeHead(200, { "content-length": 99 }).write("{", () => reply.destroy()),
        }),
    });
    await app.press("Approve and write");
    await expect(app.alert).toContainText("not certain whether");
    await app.press("Approve and read");
    await expect(app.sentence).toContainText("the sheet already holds these changes");
    await app.press("Approve refresh", "Write back", "Approve and read");
    await expect(app.page.getByRole("status")).toContainText("already matches");
    expect(writes(services)).toHaveLength(1);
    expect(await outcomes(app)).toEqual(["uncertain"]);
  });

  test("a write that the browser repeats by itself deletes its row once", async ({
    app,
    services,
  }) => {
    await app.edit(REMOVE_BEN);
    await preview(app);
    services.faults.push({
      when: "^POST",
      answer: (reply, usual) => usual({ json: () => reply.destroy() }),
    });
    await app.press("Approve and write");
    expect(
      entered(services)
        .slice(3)
        .map((row) => row.split("|")[0]),
    ).toEqual(['"Cy"', '"Ada"']);
  });

  test("a change too large for one request is refused with its size", async ({ app, services }) => {
    await app.edit({ op: "compute", column: "Note", js: 'row => "x".repeat(700000)' });
    await app.press("Write back", "Approve and read");
    await expect(app.alert).toContainText(
      /takes 2,10\d KB, and the limit for one request is 2,000 KB/,
    );
    expect(writes(services)).toEqual([]);
  });
});

test.describe("GitHub", () => {
  test("a file is attached with its commit, through a branch with a slash", async ({
    app,
    services,
  }) => {
    await give(app, "https://github.com/acme/books/blob/year/2026/data/stock%20list.csv");
    await app.press("Approve and fetch", "Approve import");
    expect(await app.rows()).toEqual(["bolt|4"]);
    await expect(app.page.getByRole("navigation")).toContainText(
      `https://github.com/acme/books/blob/${COMMIT}/data/stock%20list.csv`,
    );
    expect(services.requests.filter((request) => request.headers.authorization)).toEqual([]);
  });

  test("a folder lists what can be attached, and says when the list is cut short", async ({
    app,
    services,
  }) => {
    services.truncated = true;
    await give(app, "github.com/acme/books/tree/year/2026/data");
    await app.press("Approve and fetch");
    await expect(app.panel).toContainText("too large for GitHub to list in full");
    await expect(app.panel.locator(".check")).toHaveText([/stock list/, /notes/, /large/]);
    await app.panel.getByLabel("large.csv").check();
    await app.press("Approve and fetch");
    await expect(app.alert).toContainText("Git LFS");
    await app.panel.getByLabel("large.csv").uncheck();
    await app.panel.getByLabel("notes.md").check();
    await app.press("Approve and fetch", "Approve import", /^notes\.md/);
    await expect(
      app.page.getByText(`From https://github.com/acme/books/blob/${COMMIT}/data/notes.md`),
    ).toBeVisible();
  });

  test("a renamed repository is followed", async ({ app }) => {
    await give(app, "https://github.com/acme/ledgers");
    await app.press("Approve and fetch");
    await app.panel.getByLabel("other.csv").check();
    await app.press("Approve and fetch", "Approve import");
    expect(await app.rows()).toEqual(["1"]);
  });

  test("a rate limit is explained", async ({ app, services }) => {
    services.faults.push({
      answer: (reply) => reply.json(403, { message: "API rate limit exceeded for 192.0.2.1." }),
    });
    await give(app, "https://github.com/acme/books");
    await app.press("Approve and fetch");
    await expect(app.alert).toContainText("60 requests an hour");
  });
});
