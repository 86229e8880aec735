//! Answers to a model's reads. They are bounded, and see only what was granted.

use crate::grant::Grant;
use crate::safe::{Content, Redactor};
use crate::secrets::is_credential_path;
use crate::tools::Call;
use table::profile::spellings;
use table::text::match_key;
use table::{Column, ColumnId, Table, TableId};

const MAX_ROWS: usize = 200;
const MAX_BYTES: usize = 50_000;

/// For the model.
type Refusal = &'static str;

#[derive(Clone, Default)]
pub struct Answer {
    pub content: Content,
    /// Those that the values come from, which the user can withhold.
    pub columns: Vec<(ColumnId, String)>,
}

/// A call, with the table that it is about if that was granted.
#[derive(Clone)]
pub struct Read {
    pub call: Call,
    pub table: Option<(TableId, Table)>,
}

/// As many items as fit the limits, and whether there were more.
fn bounded(items: impl Iterator<Item = Content>) -> (Content, bool) {
    let mut kept = Vec::new();
    let mut bytes = 1_000;
    for item in items {
        bytes += item.json().to_string().replace('<', "\\u003c").len() + 4;
        if kept.len() == MAX_ROWS || bytes > MAX_BYTES {
            return (Content::list(kept), true);
        }
        kept.push(item);
    }
    (Content::list(kept), false)
}

fn answer(content: Content, columns: &[&Column]) -> Answer {
    Answer {
        content,
        columns: columns
            .iter()
            .map(|column| (column.id, column.name.clone()))
            .collect(),
    }
}

impl Read {
    pub fn answer(&self, grant: &Grant, redactor: &mut Redactor) -> Result<Answer, Refusal> {
        let reader = |redactor| {
            let (id, table) = self.table.as_ref().ok_or("That table was not granted.")?;
            Ok::<_, Refusal>(TableReader {
                id: *id,
                table,
                grant,
                redactor,
            })
        };
        match &self.call {
            Call::ColumnValues { column, .. } => reader(redactor)?.values(column),
            Call::ReadRows {
                columns,
                start,
                count,
                ..
            } => reader(redactor)?.rows(columns, *start, *count),
            Call::Search { text, .. } => Ok(reader(redactor)?.search(text)),
            Call::ReadLines { path, start, count } => lines(grant, path, *start, *count),
            _ => Ok(listing(grant, redactor)),
        }
    }
}

struct TableReader<'a> {
    id: TableId,
    table: &'a Table,
    grant: &'a Grant,
    redactor: &'a mut Redactor,
}

impl<'a> TableReader<'a> {
    fn column(&self, name: &str) -> Result<&'a Column, Refusal> {
        self.table
            .column_named(&self.redactor.uncover(name))
            .ok_or("There is no such column.")
    }

    fn is_allowed(&self, column: &Column) -> bool {
        !self.grant.withheld.contains(&(self.id, column.id))
    }

    fn names(&mut self, columns: &[&Column]) -> Content {
        Content::list(columns.iter().map(|column| self.redactor.column(column)))
    }

    fn values(mut self, name: &str) -> Result<Answer, Refusal> {
        let column = self.column(name)?;
        if !self.is_allowed(column) {
            let withheld = self.names(&[column]);
            return Ok(answer(
                Content::default().with("withheld", withheld),
                &[column],
            ));
        }
        let counted = spellings(column, &self.table.rows).into_iter();
        let (values, more) = bounded(
            counted.map(|(text, count)| Content::list([Content::cell(text), count.into()])),
        );
        Ok(answer(
            Content::default().with("values", values).with("more", more),
            &[column],
        ))
    }

    fn rows(mut self, names: &[String], start: usize, count: usize) -> Result<Answer, Refusal> {
        let mut asked: Vec<&Column> = names
            .iter()
            .map(|name| self.column(name))
            .collect::<Result<_, _>>()?;
        if asked.is_empty() {
            asked.extend(&self.table.columns);
        }
        asked.truncate(MAX_ROWS);
        let (shown, withheld): (Vec<&Column>, Vec<&Column>) =
            asked.iter().partition(|column| self.is_allowed(column));
        let count = if shown.is_empty() { 0 } else { count };
        let rows = self
            .table
            .rows
            .iter()
            .skip(start.saturating_sub(1))
            .take(count);
        let rows = rows.map(|row| {
            Content::list(
                shown
                    .iter()
                    .map(|column| Content::cell(column.cells.get(*row).text)),
            )
        });
        let (rows, is_cut) = bounded([self.names(&shown)].into_iter().chain(rows));
        let content = Content::default()
            .with("header_then_rows", rows)
            .with("cut_short", is_cut)
            .with("withheld", self.names(&withheld));
        Ok(answer(content, &asked))
    }

    fn search(self, text: &str) -> Answer {
        let wanted = match_key(&self.redactor.uncover(text));
        let mut searched = Vec::new();
        let mut found = Vec::new();
        for column in &self.table.columns {
            let mut matches = spellings(column, &self.table.rows);
            matches.retain(|(text, _)| !wanted.is_empty() && match_key(text).contains(&wanted));
            if !matches.is_empty() {
                searched.push(column);
            }
            if !self.is_allowed(column) {
                continue;
            }
            for (text, count) in matches.into_iter().take(MAX_ROWS + 1) {
                let place = Content::default().with("column", self.redactor.column(column));
                found.push(place.with("value", Content::cell(text)).with("rows", count));
            }
            if found.len() > MAX_ROWS {
                break;
            }
        }
        let (found, more) = bounded(found.into_iter());
        answer(
            Content::default()
                .with("found", found)
                .with("more", more)
                .about_cells(),
            &searched,
        )
    }
}

fn lines(grant: &Grant, path: &str, start: usize, count: usize) -> Result<Answer, Refusal> {
    if is_credential_path(path) {
        return Err("Credential files are never shown.");
    }
    let text = grant.files.get(path).ok_or("That file was not granted.")?;
    let numbered = (1usize..)
        .zip(text.lines())
        .skip(start.saturating_sub(1))
        .take(count);
    let (lines, is_cut) =
        bounded(numbered.map(|(number, line)| Content::list([number.into(), Content::cell(line)])));
    Ok(answer(
        Content::default()
            .with("lines", lines)
            .with("cut_short", is_cut)
            .about_cells(),
        &[],
    ))
}

fn listing(grant: &Grant, redactor: &mut Redactor) -> Answer {
    let tables = Content::list(grant.tables.iter().map(|table| {
        Content::default()
            .with("table", redactor.name(&table.name))
            .with("rows", table.profile.rows())
    }));
    let files = Content::list(grant.files.iter().map(|(path, text)| {
        Content::default()
            .with("path", redactor.name(path))
            .with("lines", text.lines().count())
    }));
    answer(
        Content::default()
            .with("tables", tables)
            .with("files", files),
        &[],
    )
}
