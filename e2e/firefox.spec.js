import { FIREFOX, inFirefox } from "./support/firefox.js";
import { expect, PEOPLE, test, TIDY } from "./support/fixtures.js";

test.skip(!FIREFOX, "Firefox is not installed");

async function tidy({ attach, press, type }, plan) {
  await attach("people.csv");
  await press("Approve import");
  await type("What should change?", "tidy up");
  await press("Approve and copy");
  await type("The AI's answer", plan);
  await press("Use this answer", "Preview", "Approve changes");
}

async function download({ rows, press, downloaded }) {
  const shown = await rows("Cy");
  await press("Download", "Approve download");
  const csv = await downloaded();
  await press("Storage and backup", "Back up as a ZIP", "Approve download");
  return { shown, csv: csv.text, backup: (await downloaded()).path };
}

async function restore({ attach, press, rows }, backup) {
  await attach(backup);
  await press("Approve restore");
  return rows("Cy");
}

async function scrollToEnd({ attach, button, rows }) {
  await attach("tall.csv");
  await button("Approve import");
  const grid = document.querySelector("[role=grid]");
  grid.scrollTop = grid.scrollHeight;
  return (await rows("last")).at(-1);
}

test("in Firefox, the main job survives a reload, and its backup restores in a fresh profile", async ({
  onDisk,
}, info) => {
  const tidied = ["1|Ada|ada@canary.example|2|paid", "2|Cy|cy@example.com|6|paid"];
  const plan = JSON.stringify({
    version: 1,
    steps: [...TIDY, { op: "compute", column: "qty", js: "row => row.qty * 2" }],
  });
  onDisk(PEOPLE.name, PEOPLE.text);
  const [, { shown, csv, backup }] = await inFirefox(info.outputPath(), plan, tidy, download);
  expect(shown).toEqual(tidied);
  expect(csv).toBe(
    "name,email,qty,status\nAda,ada@canary.example,2,paid\nCy,cy@example.com,6,paid\n",
  );
  expect(await inFirefox(info.outputPath(), backup, restore)).toEqual([tidied]);
});

test("in Firefox, the scrollbar reaches row 5,000,000", async ({ onDisk }, info) => {
  onDisk("tall.csv", `n,x\n${"1,a\n".repeat(4_999_999)}2,last\n`);
  expect(await inFirefox(info.outputPath(), null, scrollToEnd)).toEqual(["5,000,000|2|last"]);
});
