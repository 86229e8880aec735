//! Every step. The JSON Schema, the menus, the forms and the reference are all made from this enum:
//! a comment's first line is a title or label, and the rest is help.

use crate::words::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use table::Role;
use table::reading::Choice;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "op", rename_all = "snake_case", deny_unknown_fields)]
pub enum Step {
    /// Rename a column
    #[schemars(extend("x-menu" = "Columns"))]
    Rename {
        /// Column
        column: ColumnName,
        /// New name
        to: NewName,
    },
    /// Remove columns
    #[schemars(extend("x-menu" = "Columns"))]
    RemoveColumns {
        /// Columns
        columns: Vec<ColumnName>,
    },
    /// Keep only some columns
    ///
    /// They come out in the order given.
    #[schemars(extend("x-menu" = "Columns"))]
    KeepColumns {
        /// Columns to keep
        columns: Vec<ColumnName>,
    },
    /// Move columns
    ///
    /// They are placed together, in the order given.
    #[schemars(extend("x-menu" = "Columns"))]
    Reorder {
        /// Columns to move
        columns: Vec<ColumnName>,
        /// Put them after
        ///
        /// Left out, they go first.
        #[serde(default, skip_serializing_if = "is_default")]
        after: ColumnName,
    },
    /// Split a column
    ///
    /// The column stays, and the new ones follow it. Parts are trimmed. What is left over stays
    /// whole in the last part, or in the first when splitting from the right.
    #[schemars(extend("x-menu" = "Columns"))]
    Split {
        /// Column
        column: ColumnName,
        /// Split at
        separator: String,
        /// New columns
        into: Vec<NewName>,
        /// Split
        #[serde(default, skip_serializing_if = "is_default")]
        from: Occurrence,
    },
    /// Merge columns
    ///
    /// Blank cells are skipped. The columns stay.
    #[schemars(extend("x-menu" = "Columns"))]
    Merge {
        /// Columns
        columns: Vec<ColumnName>,
        /// Put between them
        #[serde(default, skip_serializing_if = "is_default")]
        separator: String,
        /// New column
        #[serde(rename = "as")]
        name: NewName,
    },
    /// Extract by example
    ///
    /// Takes the first part of each cell that looks like the example: the same letters and signs,
    /// with any digits.
    #[schemars(extend("x-menu" = "Columns"))]
    ExtractLike {
        /// Column
        column: ColumnName,
        /// Example, such as INV-1042
        example: String,
        /// New column
        #[serde(rename = "as")]
        name: NewName,
    },
    /// Extract by pattern
    ///
    /// Takes the first match of a regular expression, or its first bracketed group. Case matters,
    /// and there is no look-around.
    #[schemars(extend("x-menu" = "Columns"))]
    Extract {
        /// Column
        column: ColumnName,
        /// Pattern, such as INV-(\d+)
        pattern: String,
        /// New column
        #[serde(rename = "as")]
        name: NewName,
    },
    /// Trim spaces
    ///
    /// Removes outer spaces and collapses inner runs to one.
    #[schemars(extend("x-menu" = "Values"))]
    Trim {
        /// Columns (all, if none is chosen)
        #[serde(default, skip_serializing_if = "is_default")]
        columns: Vec<ColumnName>,
        /// Leave inner spaces alone
        #[serde(default, skip_serializing_if = "is_default")]
        keep_inner: bool,
    },
    /// Change case
    #[schemars(extend("x-menu" = "Values"))]
    ChangeCase {
        /// Columns
        columns: Vec<ColumnName>,
        /// To
        to: Case,
    },
    /// Find and replace
    ///
    /// Ignores case unless told otherwise. With a pattern, `${1}` in the replacement is the first
    /// group.
    #[schemars(extend("x-menu" = "Values"))]
    Replace {
        /// Columns (all, if none is chosen)
        #[serde(default, skip_serializing_if = "is_default")]
        columns: Vec<ColumnName>,
        /// Find
        find: String,
        /// Replace with
        #[serde(default, skip_serializing_if = "is_default")]
        with: String,
        /// Only whole cells
        #[serde(default, skip_serializing_if = "is_default")]
        whole_cell: bool,
        /// Match case
        #[serde(default, skip_serializing_if = "is_default")]
        match_case: bool,
        /// Find is a regular expression
        #[serde(default, skip_serializing_if = "is_default")]
        pattern: bool,
    },
    /// Change values by a list
    ///
    /// Values that are not listed stay.
    #[schemars(extend("x-menu" = "Values"))]
    Map {
        /// Column
        column: ColumnName,
        /// Changes
        values: Vec<Mapping>,
        /// Match case and spaces exactly
        #[serde(default, skip_serializing_if = "is_default")]
        exact: bool,
    },
    /// Unify spellings
    ///
    /// Spellings that differ only in case, accents, spaces or punctuation become the commonest one.
    #[schemars(extend("x-menu" = "Values"))]
    Unify {
        /// Column
        column: ColumnName,
    },
    /// Fill blanks
    #[schemars(extend("x-menu" = "Values"))]
    Fill {
        /// Columns
        columns: Vec<ColumnName>,
        /// Fill with
        value: Literal,
    },
    /// Fill blanks from above
    #[schemars(extend("x-menu" = "Values"))]
    FillDown {
        /// Columns
        columns: Vec<ColumnName>,
    },
    /// Read as numbers, dates or text
    ///
    /// Says what the text means, without changing it. Numbers and dates that a workbook stored as
    /// text become real ones.
    #[schemars(extend("x-menu" = "Values"))]
    ReadAs {
        /// Column
        column: ColumnName,
        /// Read as
        #[schemars(schema_with = "reading_schema")]
        reading: Choice,
    },
    /// Reformat numbers
    ///
    /// Rewrites each number in one style, without rounding. With no options, that is plain digits
    /// and a decimal point.
    #[schemars(extend("x-menu" = "Values"))]
    FormatNumbers {
        /// Columns
        columns: Vec<ColumnName>,
        /// Show at least this many decimals
        #[serde(default, skip_serializing_if = "is_default")]
        places: u8,
        /// Separate thousands
        #[serde(default, skip_serializing_if = "is_default")]
        thousands: bool,
        /// Use a decimal comma
        #[serde(default, skip_serializing_if = "is_default")]
        decimal_comma: bool,
        /// Currency sign, or %
        #[serde(default, skip_serializing_if = "is_default")]
        unit: String,
    },
    /// Reformat dates
    ///
    /// The format is made of `yyyy`, `yy`, `mmmm`, `mmm`, `mm`, `m`, `dd` and `d`, and needs a
    /// year, a month and a day.
    #[schemars(extend("x-menu" = "Values"))]
    FormatDates {
        /// Columns
        columns: Vec<ColumnName>,
        /// Format, such as yyyy-mm-dd
        format: String,
    },
    /// Round
    ///
    /// Halves round away from zero.
    #[schemars(extend("x-menu" = "Values"))]
    Round {
        /// Columns
        columns: Vec<ColumnName>,
        /// Decimals
        #[serde(default, skip_serializing_if = "is_default")]
        places: i8,
    },
    /// Keep stored results
    ///
    /// Treats a workbook's formula results as plain values, even if they are out of date.
    #[schemars(extend("x-menu" = "Values"))]
    KeepValues {
        /// Columns
        columns: Vec<ColumnName>,
    },
    /// Work out formulas
    ///
    /// Fills in a workbook's missing formula results, and replaces zeros that only stand in for
    /// them.
    #[schemars(extend("x-menu" = "Values"))]
    Recalculate {},
    /// Calculate a column
    ///
    /// Replaces the column if it exists, and adds it if not. In a workbook it becomes an Excel
    /// formula, if that gives the same values.
    #[schemars(extend("x-menu" = "Calculate"))]
    Calculate {
        /// Column to fill
        column: NewName,
        /// Formula, such as [Qty] * [Price]
        formula: Formula,
        /// In a workbook, write plain values
        #[serde(default, skip_serializing_if = "is_default")]
        as_values: bool,
    },
    /// Month, quarter or year of a date
    ///
    /// Adds a column such as 2025-03, 2025-Q1 or 2025, to summarise by.
    #[schemars(extend("x-menu" = "Calculate"))]
    Period {
        /// Dates
        column: ColumnName,
        /// Give the
        unit: Unit,
        /// New column
        #[serde(rename = "as")]
        name: NewName,
    },
    /// Running total
    ///
    /// In the table's present order.
    #[schemars(extend("x-menu" = "Calculate"))]
    RunningTotal {
        /// Add up
        column: ColumnName,
        /// Separately for each
        #[serde(default, skip_serializing_if = "is_default")]
        by: Vec<ColumnName>,
        /// New column
        #[serde(rename = "as")]
        name: NewName,
        /// Tell upper and lower case apart
        #[serde(default, skip_serializing_if = "is_default")]
        exact: Option<bool>,
    },
    /// Total for each row's group
    ///
    /// Keeps every row and adds its group's figure to it, like SUMIFS and COUNTIFS.
    #[schemars(extend("x-menu" = "Calculate"))]
    GroupTotal {
        /// Rows that share
        #[serde(default, skip_serializing_if = "is_default")]
        by: Vec<ColumnName>,
        /// Figures
        values: Vec<Summary>,
        /// Tell upper and lower case apart
        #[serde(default, skip_serializing_if = "is_default")]
        exact: Option<bool>,
    },
    /// Keep rows where…
    ///
    /// Text is compared without case or outer spaces. A blank is never more or less than anything.
    #[schemars(extend("x-menu" = "Rows"))]
    KeepRows {
        /// Conditions
        #[serde(default, skip_serializing_if = "is_default", rename = "where")]
        conditions: Vec<Condition>,
        /// One condition is enough
        #[serde(default, skip_serializing_if = "is_default")]
        any: bool,
        /// Or a formula, such as [Paid] < [Amount]
        #[serde(default, skip_serializing_if = "is_default")]
        formula: Formula,
    },
    /// Remove rows where…
    ///
    /// Text is compared without case or outer spaces. A blank is never more or less than anything.
    #[schemars(extend("x-menu" = "Rows"))]
    RemoveRows {
        /// Conditions
        #[serde(default, skip_serializing_if = "is_default", rename = "where")]
        conditions: Vec<Condition>,
        /// One condition is enough
        #[serde(default, skip_serializing_if = "is_default")]
        any: bool,
        /// Or a formula, such as [Paid] < [Amount]
        #[serde(default, skip_serializing_if = "is_default")]
        formula: Formula,
    },
    /// Sort
    ///
    /// By meaning, and text without regard to case or accents. Ties keep their order. Blanks go
    /// last.
    #[schemars(extend("x-menu" = "Rows"))]
    Sort {
        /// Sort by
        by: Vec<SortKey>,
        /// Keep rows under their headings and subtotals
        #[serde(default, skip_serializing_if = "is_default")]
        within_groups: bool,
    },
    /// Keep the first rows
    ///
    /// In the table's present order, so sort first.
    #[schemars(extend("x-menu" = "Rows"))]
    Top {
        /// How many
        count: u32,
        /// For each
        #[serde(default, skip_serializing_if = "is_default")]
        by: Vec<ColumnName>,
        /// Tell upper and lower case apart
        #[serde(default, skip_serializing_if = "is_default")]
        exact: Option<bool>,
    },
    /// Remove or flag duplicates
    ///
    /// Text is compared without case or outer spaces. Rows that are blank in all the columns are
    /// not duplicates.
    #[schemars(extend("x-menu" = "Rows"))]
    Dedupe {
        /// Rows that share (every column, if none is chosen)
        #[serde(default, skip_serializing_if = "is_default")]
        columns: Vec<ColumnName>,
        /// Keep the
        #[serde(default, skip_serializing_if = "is_default")]
        keep: Keep,
        /// Match case and spaces exactly
        #[serde(default, skip_serializing_if = "is_default")]
        exact: Option<bool>,
        /// Remove nothing, and flag them in a new column
        ///
        /// It holds TRUE on each row that would be removed, and FALSE on the others.
        #[serde(default, skip_serializing_if = "is_default")]
        flag: NewName,
    },
    /// Say what a row is
    ///
    /// Only data is filtered, counted, matched or summed. A row is named by its label: its first
    /// text, without any words that have digits.
    #[schemars(extend("x-menu" = "Rows"))]
    SetRole {
        /// Rows labelled
        rows: Vec<String>,
        /// Are
        #[schemars(schema_with = "role_schema")]
        role: Role,
    },
    /// Keep only the data
    ///
    /// Removes a report's headings, subtotals, balances, rules and notes.
    #[schemars(extend("x-menu" = "Rows"))]
    KeepData {},
    /// Accept a difference
    ///
    /// Goes on although the rows differ by this much from a total, count or balance that the file
    /// states.
    #[schemars(extend("x-menu" = "Rows"))]
    AcceptDifference {
        /// Difference, such as 12.50
        of: String,
    },
    /// Look up from another table
    ///
    /// Adds columns and never rows. Keys match by meaning, without case or outer spaces. A blank
    /// key matches nothing.
    #[schemars(extend("x-menu" = "Across tables"))]
    Lookup {
        /// Other table
        table: TableName,
        /// Match rows on
        on: Vec<Pair>,
        /// Bring in
        take: Vec<OtherColumn>,
        /// If several rows match
        #[serde(default, skip_serializing_if = "is_default")]
        repeated: Repeated,
        /// Tell upper and lower case apart
        #[serde(default, skip_serializing_if = "is_default")]
        exact: Option<bool>,
    },
    /// Join another table
    ///
    /// Adds the other table's columns but its keys, and a row for each further match, just after
    /// the first. A name that is taken becomes `NAME (TABLE)`. Keeping only unmatched rows adds
    /// no columns.
    #[schemars(extend("x-menu" = "Across tables"))]
    Join {
        /// Other table
        table: TableName,
        /// Match rows on
        on: Vec<Pair>,
        /// Keep
        #[serde(default, skip_serializing_if = "is_default")]
        keep: JoinKind,
        /// Tell upper and lower case apart
        #[serde(default, skip_serializing_if = "is_default")]
        exact: Option<bool>,
    },
    /// Append another table
    ///
    /// Matches columns by name, and adds those that are new.
    #[schemars(extend("x-menu" = "Across tables"))]
    Append {
        /// Other table
        table: TableName,
        /// Note each row's table in a new column
        #[serde(default, skip_serializing_if = "is_default")]
        source: NewName,
    },
    /// Update from a newer table
    ///
    /// Overwrites the columns that both tables have, in rows that match.
    #[schemars(extend("x-menu" = "Across tables"))]
    Update {
        /// Newer table
        table: TableName,
        /// Match rows on
        on: Vec<Pair>,
        /// Only these columns
        #[serde(default, skip_serializing_if = "is_default")]
        columns: Vec<Pair>,
        /// Add rows that are new
        #[serde(default, skip_serializing_if = "is_default")]
        add_new: bool,
        /// Let blanks overwrite values
        #[serde(default, skip_serializing_if = "is_default")]
        blanks: bool,
        /// If several rows match
        #[serde(default, skip_serializing_if = "is_default")]
        repeated: Repeated,
        /// Tell upper and lower case apart
        #[serde(default, skip_serializing_if = "is_default")]
        exact: Option<bool>,
    },
    /// Reconcile with another table
    ///
    /// Adds the other table's compared columns, a `Difference` (this minus other) for numbers, and
    /// a `Status`: `Matched`, `Differs`, `Only in NAME` or `Repeated key`. Rows found only in
    /// the other table are added at the end, with the dates and texts of any columns that have
    /// the same name in both.
    #[schemars(extend("x-menu" = "Across tables"))]
    Reconcile {
        /// Other table
        table: TableName,
        /// Match rows on
        on: Vec<Pair>,
        /// Compare
        #[serde(default, skip_serializing_if = "is_default")]
        compare: Vec<Pair>,
        /// Allow numbers to differ by
        #[serde(default, skip_serializing_if = "is_default")]
        tolerance: Literal,
        /// Add up the other table's rows where several match
        #[serde(default, skip_serializing_if = "is_default")]
        add_up: bool,
        /// Tell upper and lower case apart
        #[serde(default, skip_serializing_if = "is_default")]
        exact: Option<bool>,
    },
    /// Summarise by group
    ///
    /// Gives one row for each group in place of the rows, in order of first appearance, or of time
    /// for dates and periods. With nothing to group by, there is one row. Figures pass over
    /// blank cells. A sum is 0 if its conditions leave no rows, and blank if every cell is.
    #[schemars(extend("x-menu" = "Summaries"))]
    Group {
        /// One row for each
        #[serde(default, skip_serializing_if = "is_default")]
        by: Vec<ColumnName>,
        /// Figures
        #[serde(default, skip_serializing_if = "is_default")]
        values: Vec<Summary>,
        /// Tell upper and lower case apart
        #[serde(default, skip_serializing_if = "is_default")]
        exact: Option<bool>,
    },
    /// Pivot
    ///
    /// Gives a summary in place of the rows. The new columns are sorted by meaning, and a
    /// combination with no rows is blank.
    #[schemars(extend("x-menu" = "Summaries"))]
    Pivot {
        /// One row for each
        by: Vec<ColumnName>,
        /// One column for each
        across: ColumnName,
        /// Work out the
        #[serde(rename = "fn")]
        function: Function,
        /// Of column
        #[serde(default, skip_serializing_if = "is_default")]
        column: ColumnName,
        /// Tell upper and lower case apart
        #[serde(default, skip_serializing_if = "is_default")]
        exact: Option<bool>,
    },
    /// Turn columns into rows
    ///
    /// Replaces the table with a row for each of these columns' cells, row by row.
    #[schemars(extend("x-menu" = "Summaries"))]
    Unpivot {
        /// Columns
        columns: Vec<ColumnName>,
        /// New column for their names
        names_to: NewName,
        /// New column for their values
        values_to: NewName,
        /// Keep rows for blank cells
        #[serde(default, skip_serializing_if = "is_default")]
        keep_blanks: bool,
    },
    /// Draw a chart
    ///
    /// Draws the table as it stands, a bar or point for each row, as a report among the files.
    /// Summarise it first. With no numbers chosen, it draws every column of numbers.
    #[schemars(extend("x-menu" = "Summaries"))]
    Chart {
        /// Kind
        #[serde(rename = "type")]
        kind: ChartKind,
        /// Along the bottom
        x: ColumnName,
        /// Numbers to draw
        #[serde(default, skip_serializing_if = "is_default")]
        y: Vec<ColumnName>,
        /// Title
        title: NewName,
    },
    /// Continue in a new table
    ///
    /// Later steps work on a copy under this name, and leave the present table as it is.
    #[schemars(extend("x-menu" = "Summaries"))]
    NewTable {
        /// Name
        name: NewName,
    },
    /// Continue in another table
    #[schemars(extend("x-menu" = "Across tables"))]
    UseTable {
        /// Table
        table: TableName,
    },
    /// Calculate with JavaScript
    ///
    /// Replaces the column if it exists, and adds it if not.
    #[schemars(extend("x-menu" = "JavaScript"))]
    Compute {
        /// Column to fill
        column: NewName,
        /// Function, such as row => row.qty * row.price
        js: Code,
    },
    /// Keep rows with JavaScript
    #[schemars(extend("x-menu" = "JavaScript"))]
    Filter {
        /// Function, such as row => row.status !== "void"
        js: Code,
    },
    /// Run JavaScript on whole tables
    ///
    /// `rows` is a list of records, and `tables` has one such list for each name given. A returned
    /// row that is, or is spread from, a given one keeps its identity.
    #[schemars(extend("x-menu" = "JavaScript"))]
    Script {
        /// Function, such as (rows, tables) => rows.slice(0, 10)
        js: Code,
        /// Other tables it reads
        #[serde(default, skip_serializing_if = "is_default")]
        tables: Vec<TableName>,
    },
}
