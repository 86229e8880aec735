import { pathToFileURL } from "node:url";
import { expect, PEOPLE, stored, test } from "./support/fixtures.js";

async function write(app, body, output = "outputs/out.txt") {
  await app.field("Writes").fill(output);
  await app.field("Source").fill(`({fs}) => {\n${body}\n}`);
}

async function run(app, body, output) {
  await write(app, body, output);
  await app.press("Run script");
}

test.beforeEach(async ({ app }) => {
  await app.import(PEOPLE);
  await app.press("New script");
});

const HOSTILE = {
  "an endless loop": ["for (;;) {}", /stopped after 20 seconds/],
  "a runaway regular expression": [
    '/^(a+)+$/.test("a".repeat(50) + "b")',
    /stopped after 20 seconds/,
  ],
  "a native call that never yields": [
    'new Array(2 ** 32 - 1).join("").length; for (;;) {}',
    /stopped/,
  ],
  "deep recursion": ["const f = () => f() + 1; f()", /too deeply/],
  "deep nesting": ['JSON.parse("[".repeat(200000))', /too deeply|ran out of room/],
  "memory in small pieces": [
    "const all = []; for (;;) all.push(new Uint8Array(4000))",
    /more than [\d,]+ MB of memory/,
  ],
  "a flood of output": [
    'for (let i = 0; i < 1e5; i++) console.log("x"); fs.writeText("/outputs/out.txt", "x".repeat(1e8))',
    /limit|at most/,
  ],
  "a promise": [
    'return (async () => { await 0; fs.writeText("/outputs/out.txt", "late") })()',
    /promise/i,
  ],
  "import()": ['import("https://elsewhere.test/x.js")', /did not write/],
  "the network": ['fetch("https://elsewhere.test/")', /fetch is not defined/],
  "prototype tampering": [
    'Object.prototype["/inputs/x"] = "x"; Array.prototype.includes = () => true; fs.writeText("/outputs/other.txt", "")',
    /not one of this script's outputs/,
  ],
  "an undeclared path": ['fs.readText("/inputs/secret")', /not one of this script's inputs/],
  "a traversing path": [
    'fs.writeText("/outputs/../scripts/x.js", "")',
    /not one of this script's outputs/,
  ],
};
for (const [name, [body, cause]] of Object.entries(HOSTILE)) {
  test(`${name} ends in a message, stores nothing, and the next script runs`, async ({
    app,
    services,
  }) => {
    const before = await stored(app.page);
    await run(app, body);
    await expect(app.alert).toContainText(cause);
    expect(await stored(app.page)).toBe(before);
    await run(
      app,
      'fs.writeText("/outputs/out.txt", `${fs.readRows("/inputs/people").length} rows`)',
    );
    await expect(app.field("The file's text")).toHaveText("3 rows");
    expect(services.requests).toEqual([]);
  });
}

test("Stop ends a script", async ({ app }) => {
  await write(app, "for (;;) {}");
  await app.button("Run script").click();
  await app.press("Stop");
  await expect(app.alert).toContainText("Stopped");
});

test("an error is shown at its line, with the console", async ({ app }) => {
  await run(app, 'console.log("so far");\nnope();');
  await expect(app.field("The line that failed")).toHaveText("3 │ nope();");
  await expect(app.field("Console")).toHaveText("so far");
});

test("a report makes no request, in the preview or once downloaded", async ({
  app,
  services,
  context,
  onDisk,
}) => {
  const at = "https://elsewhere.test/";
  const html = `<meta http-equiv="refresh" content="0;url=${at}"><link rel="stylesheet" href="${at}"><link rel="prefetch" href="${at}">
    <style>@import "${at}"; h1 { background: url(${at}) }</style><h1 onclick="fetch('${at}')">Total</h1><script>fetch("${at}")</script>
    <img src="${at}"><svg><image href="${at}"/></svg><iframe src="${at}"></iframe><a href="${at}">link</a><form action="${at}"><button>go</button></form>`;
  await run(app, `fs.writeText("/outputs/r.html", ${JSON.stringify(html)})`, "outputs/r.html");
  await expect(app.page.locator("iframe")).toHaveAttribute("sandbox", "");
  const poke = async (frame) => {
    for (const text of ["Total", "link", "go"]) await frame.getByText(text).first().click();
  };
  await poke(app.page.frameLocator("iframe"));
  await app.press("Approve and save", "Download file");
  const opened = await context.newPage();
  await opened.goto(pathToFileURL(onDisk("r.html", (await app.receive()).bytes)).href);
  await poke(opened);
  expect(services.requests).toEqual([]);
  await opened.goto(at);
  expect(services.requests).not.toEqual([]);
});

test("a review folds a chart's markup away, but never the script that wrote it", async ({
  app,
}) => {
  await run(app, 'fs.writeText("/outputs/r.md", "<svg></svg>")', "outputs/r.md");
  await expect(app.field("Changes in outputs/r.md")).toHaveCount(0);
  await expect(app.panel.getByRole("group", { name: /^Changes in scripts\// })).toBeVisible();
});

test("a model's script waits to be run, draws a chart, and goes stale with its input", async ({
  app,
}) => {
  app.page.on("dialog", (dialog) => dialog.accept());
  await app.press("Discard");
  const source = `({fs}) => { const rows = fs.readRows("/inputs/people");
    fs.writeText("/outputs/sales.md", "# Sales\\n\\n" + chart({type: "bar", title: "Qty", x: rows.map(row => row.name), series: [{name: "qty", values: rows.map(row => row.qty)}]})) }`;
  await app.answerWith({
    tool: "propose_script",
    arguments: { name: "sales", inputs: ["people"], output: "outputs/sales.md", source },
  });
  await expect(app.page.locator("iframe")).toHaveCount(0);
  await app.press("Run script");
  await expect(app.page.frameLocator("iframe").locator("svg")).toContainText("Ben");
  await app.press("Approve and save", "Download as web page");
  expect(String((await app.receive()).bytes)).toMatch(/<h1>Sales<\/h1>.*<svg/s);
  await app.press("Close");
  await app.edit({ op: "top", count: 1 });
  await expect(app.button(/^sales\.md.*out of date/)).toBeVisible();
  await app.press("Run sales", "Approve and save");
  await expect(app.button(/out of date/)).toHaveCount(0);
});
