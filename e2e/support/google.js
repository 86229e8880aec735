// Google's sign-in and one spreadsheet. `state.sheet` is its rows: a cell is a value, or { value, formula, format }.
// In a formula, # stands for its own row.
export const ADDRESS = "https://docs.google.com/spreadsheets/d/abc_123/edit?gid=7#gid=7";
const [SHEET_ID, TITLE] = [7, "Q1 '26"];
const WRITE = "https://www.googleapis.com/auth/spreadsheets";

const whole = (cell) => (cell instanceof Object ? cell : { value: cell });
const extended = (value) => ({
  [{ number: "numberValue", string: "stringValue", boolean: "boolValue" }[typeof value]]: value,
});
const withoutTrailing = (items, isEmpty) =>
  items.slice(0, items.findLastIndex((item) => !isEmpty(item)) + 1);

function cellData(cell, row) {
  const { value, formula, format } = whole(cell);
  if (value === undefined && formula)
    return { userEnteredValue: { formulaValue: formula }, effectiveValue: {} };
  if (value === undefined) return {};
  const userEnteredValue = formula
    ? { formulaValue: formula.replace("#", row + 1) }
    : extended(value);
  return {
    userEnteredValue,
    effectiveValue: extended(value),
    formattedValue: String(value),
    effectiveFormat: format && { numberFormat: format },
  };
}

function read(url, state) {
  const properties = { sheetId: SHEET_ID, title: TITLE };
  if (!url.searchParams.has("ranges"))
    return {
      properties: { title: "Orders" },
      sheets: [{ properties: { title: "First" } }, { properties }],
    };
  if (url.searchParams.get("ranges") !== "'Q1 ''26'") throw new Error("Unable to parse range");
  const rows = state.sheet.map((row, index) =>
    withoutTrailing(
      Array.from(row, (cell) => cellData(cell, index)),
      (cell) => !cell.effectiveValue,
    ),
  );
  const rowData = withoutTrailing(rows, (row) => row.length === 0).map((values) =>
    values.length > 0 ? { values } : {},
  );
  return { sheets: [{ properties, developerMetadata: state.metadata, data: [{ rowData }] }] };
}

function lines(rows, { sheetId, dimension }) {
  if (sheetId !== SHEET_ID) throw new Error("No grid with that id");
  return dimension === "ROWS"
    ? [rows]
    : rows.map((row) => Object.assign(row, { length: Math.max(row.length, 26) }));
}

const REQUESTS = {
  createDeveloperMetadata({ metadata }, { developerMetadata: added }) {
    if (
      !(added.metadataId > 0 && added.metadataId < 2 ** 31) ||
      metadata.some((old) => old.metadataId === added.metadataId)
    )
      throw new Error("Cannot add developer metadata with that ID");
    metadata.push({ metadataId: added.metadataId, metadataKey: added.metadataKey });
  },
  deleteDeveloperMetadata(book, { dataFilter }) {
    book.metadata = book.metadata.filter(
      (old) => old.metadataId !== dataFilter.developerMetadataLookup.metadataId,
    );
  },
  deleteDimension({ sheet }, { range }) {
    // The grid ends with its last row, and the first one is frozen.
    const count = range.endIndex - range.startIndex;
    if (range.dimension === "ROWS" && sheet.length - count <= 1)
      throw new Error("Sorry, it is not possible to delete all non-frozen rows.");
    lines(sheet, range).forEach((line) => line.splice(range.startIndex, count));
  },
  insertDimension({ sheet }, { range, inheritFromBefore }) {
    if (inheritFromBefore && range.startIndex === 0)
      throw new Error("range.startIndex must not be 0 if inheritFromBefore is true");
    const added = () =>
      Array.from({ length: range.endIndex - range.startIndex }, () =>
        range.dimension === "ROWS" ? [] : undefined,
      );
    lines(sheet, range).forEach((line) => line.splice(range.startIndex, 0, ...added()));
  },
  moveDimension({ sheet }, { source, destinationIndex }) {
    const count = source.endIndex - source.startIndex;
    const to = destinationIndex > source.startIndex ? destinationIndex - count : destinationIndex;
    lines(sheet, source).forEach((line) =>
      line.splice(to, 0, ...line.splice(source.startIndex, count)),
    );
  },
  sortRange(
    { sheet },
    { range: { startRowIndex: start, endRowIndex: end }, sortSpecs: [{ dimensionIndex }] },
  ) {
    sheet.splice(
      start,
      end - start,
      ...sheet
        .slice(start, end)
        .toSorted((a, b) => whole(a[dimensionIndex]).value - whole(b[dimensionIndex]).value),
    );
  },
  updateCells({ sheet }, { start, rows, fields }) {
    rows.forEach(({ values: [{ userEnteredValue = {}, userEnteredFormat }] }, index) => {
      const row = sheet[start.rowIndex + index];
      const format = fields.includes("numberFormat")
        ? userEnteredFormat?.numberFormat
        : whole(row[start.columnIndex]).format;
      row[start.columnIndex] = {
        value: Object.values(userEnteredValue)[0],
        formula: userEnteredValue.formulaValue,
        format,
      };
    });
  },
};

function signIn({ searchParams: asked }, reply, state) {
  if (asked.get("client_id") !== "test-client" || asked.get("response_type") !== "token")
    return reply.writeHead(400).end("invalid_request");
  const token = `ya29.token-${state.requests.length}`;
  // Unless it is asked to offer a choice, Google goes on with the same account.
  if (state.isWrongAccount === "refused" && asked.get("prompt") === "select_account")
    state.isWrongAccount = false;
  state.tokens = { ...state.tokens, [token]: asked.get("scope") };
  const answer = new URLSearchParams({
    access_token: token,
    token_type: "Bearer",
    expires_in: "3599",
    scope: asked.get("scope"),
    state: state.forgedState ?? asked.get("state"),
  });
  return reply.writeHead(302, { location: `${asked.get("redirect_uri")}#${answer}` }).end();
}

export function google({ url, method, headers, body }, reply, state) {
  if (url.host === "accounts.google.com") return signIn(url, reply, state);
  const refuse = (code, message) => reply.json(code, { error: { code, message } });
  const scope = state.tokens?.[headers.authorization?.replace("Bearer ", "")];
  if (!scope) return refuse(401, "Request had invalid authentication credentials.");
  if (!url.pathname.startsWith("/v4/spreadsheets/abc_123"))
    return refuse(404, "Requested entity was not found.");
  if (state.isWrongAccount) {
    state.isWrongAccount = "refused";
    return refuse(403, "The caller does not have permission");
  }
  const indent = url.searchParams.get("prettyPrint") === "false" ? undefined : 2;
  if (method === "POST" && scope !== WRITE)
    return refuse(403, "Request had insufficient authentication scopes.");
  try {
    if (method === "GET") return reply.end(JSON.stringify(read(url, state), undefined, indent));
    // A batch is applied whole or not at all.
    const book = structuredClone({ sheet: state.sheet, metadata: state.metadata ?? [] });
    JSON.parse(body)
      .requests.flatMap(Object.entries)
      .forEach(([name, request]) => REQUESTS[name](book, request));
    Object.assign(state, book);
    return reply.json(200, { spreadsheetId: "abc_123" });
  } catch (error) {
    return refuse(400, error.message);
  }
}

/** The sheet as entered, with `|` between cells. */
export const entered = (state) =>
  state.sheet.map((row) =>
    Array.from(row, (cell) => whole(cell).formula ?? JSON.stringify(whole(cell).value) ?? "")
      .join("|")
      .replace(/\|+$/, ""),
  );
