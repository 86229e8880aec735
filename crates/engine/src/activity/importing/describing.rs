//! An import as the page shows it.

use super::{Content, Importing, Item, ending};
use crate::context::Pending;
use origin::{HasOrigin, cell_name};
use protocol::{Import, ImportItem, ImportWorkbook, SetAside, size_in_words};
use table::text::{counted, listed, quoted};

fn set_aside(line: &formats::SetAside) -> SetAside {
    SetAside {
        words: format!("Row {}, {}", line.line, quoted(&line.text)),
        name: line.name.clone(),
        role: line.role,
    }
}

impl<F> Importing<F> {
    pub fn describe(&self) -> Import {
        let mut hidden_sheets = Vec::new();
        for (index, file) in self.files.iter().enumerate() {
            for sheet in file.sheets.iter().filter(|sheet| sheet.hidden) {
                let is_picked = |item: &Item| {
                    item.file == index && item.options.sheet.as_ref() == Some(&sheet.name)
                };
                if !self.items.iter().any(is_picked) {
                    hidden_sheets.push((index, sheet.name.clone()));
                }
            }
        }
        Import {
            items: self
                .items
                .iter()
                .map(|item| self.describe_item(item))
                .collect(),
            shown: self.shown,
            hidden_sheets,
            workbooks: (0..self.files.len())
                .map(|file| self.describe_workbook(file))
                .collect(),
            left_out: self.left_out.clone(),
            approval: self.proposal.as_ref().map(Pending::approval),
        }
    }

    fn describe_workbook(&self, source: usize) -> ImportWorkbook {
        let relations = &self.files[source].relations;
        ImportWorkbook {
            source,
            hidden_inputs: self.hidden_inputs(source),
            keeps_hidden: relations.keeps_hidden,
            bare_tables: listed(relations.bare.iter().map(|bare| quoted(&bare.item.name))),
            completes_bare: relations.completes_bare,
        }
    }

    fn describe_item(&self, item: &Item) -> ImportItem {
        let can_be_either = matches!(
            &*ending(&self.files[item.file].attached.name),
            "csv" | "txt" | "json"
        );
        let info = ImportItem {
            id: item.id,
            name: item.name.clone(),
            included: item.included,
            options: item.options.clone(),
            as_text: can_be_either.then_some(matches!(item.content, Content::Text(_))),
            ..ImportItem::default()
        };
        let found = match &item.content {
            Content::Failed(error) => {
                return ImportItem {
                    summary: "cannot be read".into(),
                    error: Some(error.to_string()),
                    ..info
                };
            }
            Content::Text(text) => {
                return ImportItem {
                    summary: format!("text, {}", size_in_words(text.len() as u64)),
                    ..info
                };
            }
            Content::Table(found) => found,
        };
        let table = &found.table;
        let span = &table.origin().surround;
        let first = cell_name(span.rows.start, span.columns.start);
        let last = cell_name(
            span.rows.end.saturating_sub(1),
            span.columns.end.saturating_sub(1),
        );
        ImportItem {
            summary: format!(
                "{}, {}",
                match table.rows.len() - table.data_rows().len() {
                    0 => counted(table.rows.len(), "row"),
                    others => format!(
                        "{} of data and {}",
                        counted(table.rows.len() - others, "row"),
                        counted(others, "other")
                    ),
                },
                counted(table.columns.len(), "column")
            ),
            warnings: found
                .warnings
                .iter()
                .map(|warning| warning.text.clone())
                .collect(),
            proofs: found.proofs.clone(),
            set_aside: found.set_aside.iter().map(set_aside).collect(),
            header: Some(if span.headerless {
                0
            } else {
                span.rows.start + 1
            }),
            range: format!("{first}:{last}"),
            dialect: table
                .origin()
                .dialect
                .as_ref()
                .map(|dialect| (dialect.separator, dialect.encoding.clone())),
            has_hidden: found.has_hidden,
            hidden_question: found.undecided_hidden.clone(),
            ..info
        }
    }
}
