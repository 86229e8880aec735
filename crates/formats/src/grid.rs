//! Everything that a sheet or text file holds, before the table is found in it. A row's id is its
//! row in the file.

use crate::ReadError;
use crate::Warning;
use crate::references::Reads;
use origin::Dialect;
use origin::address::Area;
use origin::limits;
use origin::workbook::{Sheet, SheetColumn};
use std::collections::{BTreeMap, BTreeSet};
use std::convert::Infallible;
use std::ops::RangeInclusive;
use table::formula::NO_RESULT;
use table::{Cell, Cells, CellsBuilder, Kind, Rows, Tag};

/// Room for titles and notes around a table that is itself at the limit.
const SPARE_ROWS: u32 = 1_000;
/// Past this many different formulas in a column, they are taken together as reading anything.
const MAX_FORMULA_RUNS: usize = 2_000;

#[derive(Default)]
pub struct Grid {
    pub columns: Vec<GridColumn>,
    /// How many cells of each row hold something.
    pub fill: Vec<u16>,
    pub text: Option<TextFile>,
    /// The sheet's only Excel table, without its totals row.
    pub declared: Option<Area>,
    /// The first row holds the names, and every other row is data.
    pub records: bool,
    pub hidden: Hidden,
    pub merges: Vec<Area>,
    pub warnings: Vec<String>,
    /// Warnings that a reading option answers.
    pub doubts: Vec<Warning>,
    /// For an Excel workbook, the sheet without its cells.
    pub sheet: Sheet,
    pub has_formulas: bool,
    /// Some results are missing, or are zeros that may stand in for them.
    pub has_doubtful_results: bool,
}

pub struct TextFile {
    pub dialect: Dialect,
    pub width: u32,
    pub verbatim: Cells,
}

/// Hidden rows and columns that hold values.
#[derive(Default)]
pub struct Hidden {
    pub rows: BTreeSet<u32>,
    pub columns: BTreeSet<u32>,
    pub included: bool,
}

#[derive(Default)]
pub struct GridColumn {
    pub cells: Cells,
    pub formats: Vec<String>,
    pub formulas: Vec<FormulaRun>,
    /// As in `SheetColumn`.
    pub formula_texts: Cells,
    pub exact: Cells,
    pub used: bool,
}

pub struct FormulaRun {
    pub rows: RangeInclusive<u32>,
    pub example: String,
    pub reads: Reads,
}

impl Grid {
    pub fn cell(&self, row: u32, column: u32) -> Cell<'_> {
        self.columns
            .get(column as usize)
            .map_or(Cell::BLANK, |column| column.cells.get(row))
    }

    /// The sheet with its cells, which it shares with the tables found in it.
    pub fn to_sheet(&self) -> Sheet {
        let column = |column: &GridColumn| SheetColumn {
            formats: column.formats.clone(),
            cells: column.cells.clone(),
            formulas: column.formula_texts.clone(),
            exact: column.exact.clone(),
        };
        Sheet {
            height: self.fill.len() as u32,
            columns: self.columns.iter().map(column).collect(),
            ..self.sheet.clone()
        }
    }

    pub fn used_columns(&self) -> impl Iterator<Item = u32> + '_ {
        (0..)
            .zip(&self.columns)
            .filter(|(_, column)| column.used)
            .map(|(index, _)| index)
    }

    /// Parts these columns wherever a visible one that is not among them stands between.
    pub fn column_blocks<'a>(&self, columns: &'a [u32]) -> Vec<&'a [u32]> {
        let is_adjacent = |left: &u32, right: &u32| {
            (left + 1..*right).all(|between| self.hidden.columns.contains(&between))
        };
        columns.chunk_by(is_adjacent).collect()
    }

    /// The merge that starts at this cell.
    pub fn merge_at(&self, row: u32, column: u32) -> Option<&Area> {
        let starts_here =
            |merge: &&Area| (*merge.rows.start(), *merge.columns.start()) == (row, column);
        self.merges.iter().find(starts_here)
    }

    /// Whether the user chose to leave out hidden rows, which the file's totals may count.
    pub fn leaves_out_rows(&self) -> bool {
        !self.hidden.included && !self.hidden.rows.is_empty()
    }

    /// Gives each row of a merged label the label, as a reader of the sheet would. A merged number
    /// still counts once.
    pub fn spread_merges(&mut self, merges: &[Area]) {
        self.merges = merges.to_vec();
        let mut spread = vec![Vec::new(); self.columns.len()];
        for merge in merges {
            let top = *merge.rows.start();
            let column = *merge.columns.start();
            let label = self.cell(top, column);
            if !label.is_blank() && label.tag.kind() != Kind::Number && *merge.rows.end() > top {
                spread[column as usize].push((top, *merge.rows.end()));
            }
        }
        let mut count = 0;
        for (column, mut merges) in self
            .columns
            .iter_mut()
            .zip(spread)
            .filter(|(_, merges)| !merges.is_empty())
        {
            merges.sort_unstable();
            let last = merges.iter().map(|merge| merge.1).max().unwrap_or(0);
            let rows: Rows = (merges[0].0..self.fill.len().min(last as usize + 1) as u32).collect();
            let mut covered_rows = Vec::new();
            let Ok(cells) = column.cells.rewrite_rows(&rows, |row, cell, text| {
                let (top, bottom) = merges[merges.partition_point(|merge| merge.0 <= row) - 1];
                let covered = row <= bottom && cell.is_blank() && self.fill[row as usize] > 0;
                Ok::<_, Infallible>(covered.then(|| {
                    let label = column.cells.get(top);
                    text.push_str(label.text);
                    self.fill[row as usize] += 1;
                    count += 1;
                    covered_rows.push(row);
                    label.tag
                }))
            });
            let empty = |_: Cell, _: &mut String| Ok::<_, Infallible>(Some(Tag::of(Kind::Text)));
            let Ok(exact) = column.exact.rewrite(&covered_rows.into(), empty);
            column.cells = cells;
            column.exact = exact;
        }
        if count > 0 {
            let cells = table::text::counted(count, "cell");
            self.warnings.push(format!(
                "Merged cells span several rows. Their label is repeated on each row, in {cells}."
            ));
        }
    }

    /// For a workbook whose formulas were written with a stand-in zero and never calculated.
    pub fn distrust_results(&mut self) {
        let rows: Rows = (0..self.fill.len() as u32).collect();
        for column in self
            .columns
            .iter_mut()
            .filter(|column| !column.formulas.is_empty())
        {
            let Ok(cells) = column.cells.rewrite(&rows, |cell, text| {
                text.push_str(NO_RESULT);
                let tag = Tag::of(Kind::Error).with_format(cell.tag.format());
                Ok::<_, Infallible>(cell.tag.is_formula().then_some(tag.with_formula(true)))
            });
            column.cells = cells;
        }
    }
}

#[derive(Default)]
pub struct GridBuilder {
    grid: Grid,
    builders: Vec<CellsBuilder>,
    formula_texts: BTreeMap<u32, CellsBuilder>,
    exact: BTreeMap<u32, CellsBuilder>,
    cells: u64,
    text_bytes: u64,
}

/// A workbook's cell, with what the sheet says about it.
pub struct SheetCell<'a> {
    pub row: u32,
    pub column: u32,
    pub cell: Cell<'a>,
    pub format: Option<&'a str>,
    pub formula: Option<(&'a str, Reads)>,
    pub row_hidden: bool,
    pub column_hidden: bool,
}

impl<'a> SheetCell<'a> {
    pub fn plain(row: u32, column: u32, cell: Cell<'a>) -> Self {
        SheetCell {
            row,
            column,
            cell,
            format: None,
            formula: None,
            row_hidden: false,
            column_hidden: false,
        }
    }
}

impl GridBuilder {
    pub fn new(include_hidden: bool) -> Self {
        let mut builder = GridBuilder::default();
        builder.grid.hidden.included = include_hidden;
        builder
    }

    pub fn columns(&self) -> &[CellsBuilder] {
        &self.builders
    }

    pub fn rows(&self) -> u32 {
        self.grid.fill.len() as u32
    }

    #[inline]
    fn reach(&mut self, row: u32, columns: usize) -> Result<(), ReadError> {
        if columns > self.builders.len() {
            limits::COLUMNS.check(columns)?;
            self.builders.resize_with(columns, CellsBuilder::default);
            self.grid.columns.resize_with(columns, GridColumn::default);
        }
        if row >= self.rows() {
            limits::ROWS
                .check(row.saturating_sub(SPARE_ROWS))
                .map_err(|_| limits::TooLarge {
                    limit: limits::ROWS,
                    actual: row.into(),
                })?;
            self.grid.fill.resize(row as usize + 1, 0);
        }
        Ok(())
    }

    #[inline]
    fn count(&mut self, cells: usize, bytes: usize) -> Result<(), ReadError> {
        self.cells += cells as u64;
        self.text_bytes += bytes as u64;
        if self.cells > limits::CELLS.max + 4 * limits::COLUMNS.max {
            limits::CELLS.check(self.cells)?;
        }
        Ok(limits::TEXT_BYTES.check(self.text_bytes)?)
    }

    /// Makes room for more lines of a text file, and returns the first. `column_from` fills them.
    pub fn add_rows(&mut self, rows: usize, width: usize) -> Result<u32, ReadError> {
        let first = self.rows();
        self.reach(first + rows as u32 - 1, width)?;
        self.count(rows * width, 0).map(|()| first)
    }

    pub fn column_from(&mut self, index: usize, row: u32) -> Result<ColumnFiller<'_>, ReadError> {
        let blanks = self.builders[index].skip_to(row);
        self.count(blanks, 0)?;
        let used = &mut self.grid.columns[index].used;
        let fill = self.grid.fill[row as usize..].iter_mut();
        Ok(ColumnFiller {
            builder: &mut self.builders[index],
            used,
            fill,
        })
    }

    /// Adds one cell. Within a column, rows must come in order.
    #[inline]
    pub fn put(&mut self, entry: SheetCell) -> Result<(), ReadError> {
        let SheetCell {
            row,
            column: index,
            mut cell,
            ..
        } = entry;
        if cell.text.is_empty() && entry.formula.is_none() {
            return Ok(());
        }
        limits::CELL_BYTES.check(cell.text.len())?;
        self.reach(row, index as usize + 1)?;
        if entry.row_hidden || entry.column_hidden {
            let hidden = &mut self.grid.hidden;
            if entry.row_hidden && !cell.is_blank() {
                hidden.rows.insert(row);
            }
            if entry.column_hidden && !cell.is_blank() {
                hidden.columns.insert(index);
            }
            if !hidden.included {
                return self.count(1, 0);
            }
        }
        let builder = &mut self.builders[index as usize];
        let column = &mut self.grid.columns[index as usize];
        if builder.next_row() > row {
            return Err(ReadError::Damaged(format!(
                "cell {} is out of order",
                origin::cell_name(row, index)
            )));
        }
        cell.tag = cell
            .tag
            .with_format(entry.format.and_then(|code| column.format_index(code)));
        if let Some((example, reads)) = entry.formula {
            cell.tag = cell.tag.with_formula(true);
            column.add_formula(row, example, reads);
        }
        let blanks = builder.skip_to(row);
        builder.push(cell);
        column.used |= !cell.is_blank();
        self.grid.fill[row as usize] += u16::from(!cell.is_blank());
        self.count(blanks + 1, cell.text.len())
    }

    /// For the cell that has just been put, unless it was left out.
    pub fn put_formula_text(
        &mut self,
        row: u32,
        column: u32,
        stored: &str,
    ) -> Result<(), ReadError> {
        if self.has_just_put(row, column) {
            let builder = self.formula_texts.entry(column).or_default();
            builder.skip_to(row);
            builder.push(Cell::written(stored));
        }
        limits::CELL_BYTES.check(stored.len())?;
        Ok(())
    }

    /// The number behind the cell that has just been put.
    pub fn put_exact(&mut self, row: u32, column: u32, number: &str) {
        if self.has_just_put(row, column) {
            let builder = self.exact.entry(column).or_default();
            builder.skip_to(row);
            builder.push(Cell::of(Kind::Number, number));
        }
    }

    fn has_just_put(&self, row: u32, column: u32) -> bool {
        let builder = self.builders.get(column as usize);
        builder.is_some_and(|builder| builder.next_row() == row + 1)
    }

    pub fn finish(mut self) -> Grid {
        for (column, builder) in self.formula_texts {
            self.grid.columns[column as usize].formula_texts = builder.finish();
        }
        for (column, builder) in self.exact {
            self.grid.columns[column as usize].exact = builder.finish();
        }
        for (column, builder) in self.grid.columns.iter_mut().zip(self.builders) {
            column.cells = builder.finish();
        }
        self.grid
    }
}

pub struct ColumnFiller<'a> {
    builder: &'a mut CellsBuilder,
    used: &'a mut bool,
    fill: std::slice::IterMut<'a, u16>,
}

impl ColumnFiller<'_> {
    #[inline(always)]
    pub fn push(&mut self, cell: Cell) -> Result<(), ReadError> {
        if cell.text.len() as u64 > limits::CELL_BYTES.max {
            limits::CELL_BYTES.check(cell.text.len())?;
        }
        self.builder.push(cell);
        let filled = !cell.is_blank();
        *self.used |= filled;
        if let Some(fill) = self.fill.next() {
            *fill += u16::from(filled);
        }
        Ok(())
    }
}

impl GridColumn {
    fn format_index(&mut self, code: &str) -> Option<usize> {
        self.formats
            .iter()
            .rposition(|known| known == code)
            .or_else(|| {
                (self.formats.len() < Tag::MAX_FORMATS).then(|| {
                    self.formats.push(code.to_owned());
                    self.formats.len() - 1
                })
            })
    }

    fn add_formula(&mut self, row: u32, example: &str, reads: Reads) {
        let crowded = self.formulas.len() >= MAX_FORMULA_RUNS;
        if let Some(run) = self.formulas.last_mut() {
            run.reads.anything |= crowded;
            if crowded || run.reads.absorb(&reads) {
                run.rows = *run.rows.start()..=row;
                return;
            }
        }
        self.formulas.push(FormulaRun {
            rows: row..=row,
            example: example.chars().take(80).collect(),
            reads,
        });
    }
}
