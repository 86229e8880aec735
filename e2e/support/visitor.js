// Runs inside the page, as its user. `firefox.js` appends the call to `run`.

async function until(what, look) {
  for (const end = Date.now() + 40_000; Date.now() < end;) {
    await new Promise((later) => setTimeout(later, 50));
    const found = await look();
    if (found) return found;
  }
  throw new Error(
    `Waited in vain for ${what}. The page says:\n${document.body.innerText.slice(-1500)}`,
  );
}

const find = (path) =>
  until(
    path,
    () =>
      document.evaluate(
        `//*[@class="shell" and @aria-busy="false"]${path}`,
        document,
        null,
        XPathResult.FIRST_ORDERED_NODE_TYPE,
      ).singleNodeValue,
  );
const button = (name) => find(`//button[.="${name}" and not(@disabled)]`);
const rowsNow = () =>
  Array.from(document.querySelectorAll(".rows [role=row]"), (row) =>
    Array.from(row.children, (cell) => cell.textContent).join("|"),
  );
const bytesOf = (path) => fetch(`/files/${path}`).then((reply) => reply.blob());

// The page downloads through a link that is not in the document, so no event tells of it.
const downloads = [];
HTMLAnchorElement.prototype.click = function () {
  downloads.push(this.download);
  HTMLElement.prototype.click.call(this);
};

const user = {
  button,
  async press(...names) {
    for (const name of names) (await button(name)).click();
  },
  async attach(path) {
    const [input, chosen] = [await find('//input[@id="attach"]'), new DataTransfer()];
    chosen.items.add(new File([await bytesOf(path)], path.split("/").at(-1)));
    Object.assign(input, { files: chosen.files }).dispatchEvent(
      new Event("change", { bubbles: true }),
    );
  },
  async type(label, value) {
    Object.assign(await find(`//label[span="${label}"]/textarea`), { value }).dispatchEvent(
      new Event("input", { bubbles: true }),
    );
  },
  /** The rows on screen, once one of them holds `text`. */
  rows: (text) =>
    until(`a row with ${text}`, () => rowsNow().some((row) => row.includes(text)) && rowsNow()),
  /** The next download, once it is on disk. */
  async downloaded() {
    const path = `downloads/${await until("a download", () => downloads.shift())}`;
    return { path, text: await until(path, async () => (await bytesOf(path)).text()) };
  },
  settled: () => find("/."),
};

export async function run(visits, data) {
  const report = (outcome) => fetch(`/report?${encodeURIComponent(JSON.stringify(outcome))}`);
  const results = JSON.parse(sessionStorage.getItem("results") ?? "[]");
  try {
    results.push(await visits[results.length](user, data));
    await user.settled();
  } catch (error) {
    return report({ error: error.message });
  }
  sessionStorage.setItem("results", JSON.stringify(results));
  return results.length < visits.length ? location.reload() : report({ results });
}
