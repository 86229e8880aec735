//! References to parts of an Excel table, such as `Sales[[#This Row],[Qty]]`.

use origin::column_letters;
use origin::workbook::ExcelTable;
use std::ops::Range;

/// One name between square brackets.
pub struct Item {
    /// Where it stands in the reference's text.
    pub span: Range<usize>,
    pub name: String,
    /// Such as `#Totals`, and not a column.
    pub is_keyword: bool,
}

pub struct Structured<'a> {
    /// Empty within the table itself.
    pub table: &'a str,
    pub items: Vec<Item>,
    is_this_row: bool,
}

pub fn escaped(name: &str) -> String {
    let mut text = String::new();
    for letter in name.chars() {
        if "[]#'@".contains(letter) {
            text.push('\'');
        }
        text.push(letter);
    }
    text
}

impl<'a> Structured<'a> {
    pub fn parse(text: &'a str) -> Option<Structured<'a>> {
        let open = text.find('[').filter(|_| text.ends_with(']'))?;
        let mut parsed = Structured {
            table: &text[..open],
            items: Vec::new(),
            is_this_row: false,
        };
        let mut item = None::<(usize, String)>;
        let mut letters = text.char_indices().skip_while(|(at, _)| *at < open);
        while let Some((at, letter)) = letters.next() {
            match (letter, &mut item) {
                ('[', _) => item = Some((at + 1, String::new())),
                ('@', Some((start, name))) if name.is_empty() => {
                    parsed.is_this_row = true;
                    *start += 1;
                }
                (']', Some((start, name))) => {
                    parsed.items.push(Item {
                        span: *start..at,
                        name: std::mem::take(name),
                        is_keyword: text[*start..].starts_with('#'),
                    });
                    item = None;
                }
                ('\'', Some((_, name))) => name.push(letters.next()?.1),
                (_, Some((_, name))) => name.push(letter),
                (_, None) => {}
            }
        }
        parsed.items.retain(|item| !item.name.is_empty());
        Some(parsed)
    }

    /// The whole of a table's data, which its bare name stands for.
    pub fn whole(table: &'a str) -> Structured<'a> {
        Structured {
            table,
            items: Vec::new(),
            is_this_row: false,
        }
    }

    pub fn columns(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(|item| !item.is_keyword)
    }

    fn has_keyword(&self, keyword: &str) -> bool {
        let mut keywords = self.items.iter().filter(|item| item.is_keyword);
        keywords.any(|item| item.name.eq_ignore_ascii_case(keyword))
    }

    /// The same cells in A1 notation, for a formula in the sheet's first row.
    pub fn cells_in(&self, table: &ExcelTable) -> Option<String> {
        let (top, left) = table.area.corner();
        let place_of = |item: &Item| {
            let is_named = |name: &String| name.to_lowercase() == item.name.to_lowercase();
            Some(left + table.columns.iter().position(is_named)? as u32)
        };
        let places: Vec<u32> = self.columns().map(place_of).collect::<Option<_>>()?;
        let first = column_letters(*places.iter().min().unwrap_or(&left));
        let last = column_letters(*places.iter().max().unwrap_or(table.area.columns.end()));
        if self.is_this_row || self.has_keyword("#This Row") {
            return Some(match first == last {
                true => format!("${first}1"),
                false => format!("${first}1:${last}1"),
            });
        }
        let end = table.area.rows.end().saturating_add(1);
        let data = top.saturating_add(table.header_rows)..end.saturating_sub(table.totals_rows);
        let parts = [
            ("#Headers", top..data.start),
            ("#Data", data.clone()),
            ("#Totals", data.end..end),
            ("#All", top..end),
        ];
        let named = parts.into_iter().filter(|(word, _)| self.has_keyword(word));
        let rows = named
            .map(|(_, rows)| rows)
            .reduce(|one, other| one.start.min(other.start)..one.end.max(other.end))
            .unwrap_or(data);
        (!rows.is_empty()).then(|| format!("${first}${}:${last}${}", rows.start + 1, rows.end))
    }
}
