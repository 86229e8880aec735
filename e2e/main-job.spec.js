import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { csv, rows } from "../tools/data.ts";
import { caseFile, expect, PEOPLE, stored, test, TIDY } from "./support/fixtures.js";
import { KEY, plan } from "./support/models.js";

async function ask(app, provider, words) {
  await app.field("Who to ask").selectOption(provider);
  await app.field("API key").fill(KEY);
  await app.field("What should change?").fill(words);
}

for (const provider of ["anthropic", "openai"]) {
  test(`from a file to its download, planned by ${provider}`, async ({ app, services }) => {
    await app.attach(PEOPLE);
    await expect(app.sentence).toHaveText("people: 3 rows, 4 columns.");
    await app.press("Approve import");
    services.calls.push(plan(TIDY));
    await ask(app, provider, "tidy the emails and drop the void orders");
    await expect(app.field("What will be sent")).toContainText("email");
    const shown = await app.page.getByLabel("The whole request", { exact: true }).textContent();
    expect(services.requests).toEqual([]);
    await app.press("Approve and send");
    expect(services.requests.map((request) => request.body)).toEqual([shown]);
    expect(await app.rows()).toContain("Ben|ben@example.com|2|void");
    await expect(app.button("Approve changes")).toHaveCount(0);
    await app.press("Preview");
    await expect(app.sentence).toHaveText("Tidies 1 cell in “email”, removes 1 row.");
    await app.field("Changes only").check();
    await expect
      .poll(() => app.rows())
      .toEqual([
        "Ada| ADA@canary.example  → ada@canary.example|1|paid",
        "Ben|ben@example.com|2|void",
      ]);
    await app.press("Approve changes");
    await app.reload();
    expect(await app.csv()).toBe(
      "name,email,qty,status\nAda,ada@canary.example,1,paid\nCy,cy@example.com,3,paid\n",
    );
    const workbook = await app.download("Excel");
    await app.attach({ name: workbook.name, text: workbook.bytes });
    expect(await app.rows()).toEqual(["Ada|ada@canary.example|1|paid", "Cy|cy@example.com|3|paid"]);
  });
}

test("the same on a million rows", async ({ app, services, onDisk }) => {
  test.slow();
  const table = [...rows("mixed", 1_000_000)];
  await app.import(onDisk("orders.csv", csv(table)));
  services.calls.push(plan(TIDY));
  await ask(app, "anthropic", "tidy the emails and drop the void orders");
  await app.press("Approve and send", "Preview");
  const kept = table
    .filter((row) => row[7] !== "void")
    .map((row) => row.with(1, row[1].trim().toLowerCase()));
  await expect(app.sentence).toContainText(
    `removes ${(table.length - kept.length).toLocaleString("en")} rows`,
  );
  await app.scrollTo(1);
  await expect.poll(async () => (await app.rows()).at(-1)).toMatch(/^1000000\|/);
  await app.press("Approve changes");
  await app.reload();
  expect((await app.download()).bytes.equals(csv(kept))).toBe(true);
});

test("the sample is finished with no key, by JavaScript steps added by hand", async ({
  app,
  services,
}) => {
  await app.press(
    "Try a messy sample",
    "Approve import",
    "Add a step",
    "Calculate with JavaScript",
  );
  await app.field("Column to fill").fill("Total");
  await app.page.getByLabel(/^Function, such as/).fill("row => row.Qty * row.Prise");
  await app.press("Preview");
  await expect(app.alert).toContainText("There is no column “Prise”");
  await app.page.getByLabel(/^Function, such as/).fill("row => row.Qty * row.Price");
  await app.press("Preview", "Add a step", "Keep rows with JavaScript");
  await app.page.getByLabel(/^Function, such as/).fill('row => row.City === "Cork"');
  await app.press("Preview", "Approve changes");
  const lines = (await app.csv()).trim().split("\n");
  expect(lines[1]).toBe(
    "01005,21/01/2026,Kestrel Foods,jo.murphy@example.com,Cork,10,120.00,paid,1200",
  );
  expect(lines.slice(1).every((line) => line.includes(",Cork,"))).toBe(true);
  expect(services.requests).toEqual([]);
});

test("invoices are reconciled with payments, and the recipe runs on next month's files", async ({
  app,
}) => {
  await app.import(caseFile("payments.csv"));
  await app.import(caseFile("invoices.csv"));
  await app.press("Add a step", "Reconcile with another table");
  await app.page
    .getByRole("group", { name: "Match rows on" })
    .getByLabel("In this table")
    .selectOption("Invoice");
  await app.press("Add to Compare");
  const compare = app.page.getByRole("group", { name: "Compare" });
  await compare.getByLabel("In this table").selectOption("Amount");
  await compare.getByLabel("In the other, if named differently").selectOption("Paid");
  await app.press("Preview", "Approve changes");
  expect((await app.rows()).slice(0, 2)).toEqual([
    "INV-001|Beta|110.10|2|50.00|60.10|Differs",
    "INV-002|Cygnus|120.20|3|120.20|0.00|Matched",
  ]);
  await app.press("Save as recipe");
  await app.field("Recipe name").fill("monthly");
  await app.press("Review recipe", "Approve recipe", /^monthly\.recipe/);
  await expect(app.page.getByRole("main").getByRole("listitem").last()).toContainText("Reconcile");
  await app.press("Close");

  await app.import({ name: "paid in May.csv", text: "Invoice;Paid\ninv-7;5,50\nINV-9;1,00\n" });
  await app.import({ name: "May.csv", text: "Invoice,Total\nINV-7,5.50\nINV-8,2.25\n" });
  await app.press("Run monthly", "paid in May", "Total", "Approve changes");
  expect(await app.csv()).toBe(
    "Invoice,Total,Paid,Difference,Status\nINV-7,5.50,5.50,0.00,Matched\nINV-8,2.25,,,Only in May\nINV-9,,1.00,,Only in paid in May\n",
  );
});

test("a workbook comes back whole, after it is asked for again", async ({ app }) => {
  await app.attach(caseFile("styled_receivables.xlsx"));
  await expect(app.button("Approve import")).toBeDisabled();
  await app.press("Leave hidden out", "Approve import");
  await app.edit({ op: "change_case", columns: ["Customer"], to: "upper" });
  await app.reload();
  await app.press("Download");
  await app.field("Your workbook, updated").check();
  await expect(app.panel).toContainText("never stores your workbook");
  await app.attach(caseFile("styled_receivables.xlsx"));
  const { name, bytes } = await app.receive();
  expect(name).toBe("styled_receivables.xlsx");
  await app.press("Download");
  await expect(app.field("Your workbook, updated")).toBeChecked();
  await app.press("Cancel");
  const before = await app.rows();
  await app.attach({ name, text: bytes });
  await expect(app.panel).toContainText("has hidden content");
  expect((await app.rows()).map((row) => row.split("|")[1])).toEqual(
    before.map((row) => row.split("|")[1]),
  );
});

for (const timezoneId of ["Asia/Shanghai", "America/Los_Angeles"]) {
  test.describe(timezoneId, () => {
    test.use({ timezoneId });
    test("dates are the workbook's own", async ({ app }) => {
      await app.import(caseFile("dates_any_timezone.xlsx"));
      const expected = JSON.parse(
        readFileSync(caseFile("dates_any_timezone.expected.json"), "utf8"),
      );
      const exported = JSON.parse((await app.download("JSON")).bytes);
      expect(exported.map(Object.values).map((row) => row.map(String))).toEqual(
        expected.rows.slice(1),
      );
    });
  });
}

test("a file that cannot be read names the cause and changes nothing", async ({ app }) => {
  await app.attach({ name: "scan.xlsx", text: "%PDF-1.7" });
  await expect(app.alert).toContainText("a PDF");
  await expect(app.button("Approve import")).toBeDisabled();
  await app.press("Discard");
  await expect(app.button("Try a messy sample")).toBeVisible();
});

test("how a file is read changes with one click, and a pasted range is a table", async ({
  app,
}) => {
  await app.attach({
    name: "report.csv",
    text: Buffer.from("Report\n\nname;sum\nZo\xeb;1,50\nBen;2,25\n", "latin1"),
  });
  expect(await app.rows()).toEqual(["Zoë|1,50", "Ben|2,25"]);
  await app.field("Header row").selectOption("4");
  await expect.poll(() => app.rows()).toEqual(["Ben|2,25"]);
  await app.press("Discard");
  await app.page.evaluate(() => navigator.clipboard.writeText("a\tb\r\n1\t<b>x</b>\r\n"));
  await app.page.keyboard.press("Control+v");
  await expect.poll(() => app.rows()).toEqual(["1|<b>x</b>"]);
});

for (const [kind, prepare] of [
  ["with", () => {}],
  ["without", () => delete self.ReadableStreamByobReader],
]) {
  test(`${kind} byte streams, a long Windows file whose first accent comes late is read and hashed whole`, async ({
    app,
    onDisk,
  }) => {
    await expect.poll(() => app.page.workers().length).toBe(3);
    for (const helper of app.page.workers().slice(1)) await helper.evaluate(prepare);
    const lines = Array.from(
      { length: 600_000 },
      (_, index) => `${index},"say ""${index * 7}"", then go"\r\n`,
    );
    const bytes = Buffer.from(`id,note\r\n${lines.join("")}0,Café crème à Besançon\r\n`, "latin1");
    await app.import(onDisk("late.csv", bytes));
    expect(
      (await stored(app.page)).includes(createHash("sha256").update(bytes).digest("hex")),
    ).toBe(true);
    expect((await app.download()).bytes.equals(bytes)).toBe(true);
  });
}

test("Stop ends a long import and its worker", async ({ app, onDisk }) => {
  const path = onDisk(
    "long.csv",
    Buffer.concat([
      Buffer.from("a,b,c,d\n"),
      Buffer.alloc(4_900_000 * 30, "12345,some text,2026-01-01,xy\n"),
    ]),
  );
  await app.choose(path);
  await app.press("Stop");
  await expect(app.page.getByRole("status")).toContainText("Stopped");
  await app.import(PEOPLE);
  expect(await app.rows()).toHaveLength(3);
});

test("a reader that makes no progress for eight seconds is ended", async ({ app }) => {
  await expect.poll(() => app.page.workers().length).toBe(3);
  for (const helper of app.page.workers().slice(1)) {
    await helper.evaluate(
      () =>
        void (FileReaderSync.prototype.readAsArrayBuffer = () => {
          for (;;);
        }),
    );
  }
  await app.attach(PEOPLE);
  await expect(app.alert).toContainText("no progress for eight seconds");
  await app.import(PEOPLE);
  expect(await app.rows()).toHaveLength(3);
});
