//! Every text in a step, by its kind. This is how a step is made fit for a model to see.
//!
//! Each field of each step is listed, and its type gives its class. So a new step, field or type
//! does not compile until it has one.

use crate::Step;
use crate::words::*;

pub enum Text<'a> {
    /// Of a column or a table.
    Name(&'a mut String),
    /// It may have been copied from a cell.
    Value(&'a mut String),
    Literal(&'a mut Literal),
    Formula(&'a mut String),
    Code(&'a mut String),
}

type Visit<'v> = &'v mut dyn FnMut(Text);

trait Classed {
    fn visit(&mut self, visit: Visit);
}

macro_rules! texts {
    ($($type:ty: $kind:ident,)*) => {$(
        impl Classed for $type {
            fn visit(&mut self, visit: Visit) {
                visit(Text::$kind(&mut self.0));
            }
        }
    )*};
}

/// Choices among our own words, and small counts. They hold nothing of the user's.
macro_rules! settings {
    ($($type:ty),*) => {$(
        impl Classed for $type {
            fn visit(&mut self, _: Visit) {}
        }
    )*};
}

macro_rules! parts {
    ($($name:ident { $($field:ident),* })*) => {$(
        impl Classed for $name {
            fn visit(&mut self, visit: Visit) {
                let $name { $($field),* } = self;
                $($field.visit(visit);)*
            }
        }
    )*};
}

macro_rules! steps {
    ($($name:ident { $($field:ident),* })*) => {
        impl Step {
            pub fn visit_texts(&mut self, visit: Visit) {
                match self {$(
                    Step::$name { $($field),* } => { $($field.visit(visit);)* }
                )*}
            }
        }
    };
}

impl Classed for String {
    fn visit(&mut self, visit: Visit) {
        visit(Text::Value(self));
    }
}

impl Classed for Literal {
    fn visit(&mut self, visit: Visit) {
        visit(Text::Literal(self));
    }
}

impl<T: Classed> Classed for Vec<T> {
    fn visit(&mut self, visit: Visit) {
        for item in self {
            item.visit(visit);
        }
    }
}

texts! {
    ColumnName: Name,
    OtherColumn: Name,
    NewName: Name,
    TableName: Name,
    Formula: Formula,
    Code: Code,
}

settings!(
    bool,
    Option<bool>,
    u8,
    i8,
    u32,
    table::reading::Choice,
    table::Role
);
settings!(
    Case, Test, Function, Repeated, JoinKind, ChartKind, Unit, Keep, Occurrence
);

parts! {
    Condition { column, test, value, exact }
    SortKey { column, descending }
    Mapping { from, to }
    Pair { column, other }
    Summary { function, column, name, conditions }
}

steps! {
    Rename { column, to }
    RemoveColumns { columns }
    KeepColumns { columns }
    Reorder { columns, after }
    Split { column, separator, into, from }
    Merge { columns, separator, name }
    ExtractLike { column, example, name }
    Extract { column, pattern, name }
    Trim { columns, keep_inner }
    ChangeCase { columns, to }
    Replace { columns, find, with, whole_cell, match_case, pattern }
    Map { column, values, exact }
    Unify { column }
    Fill { columns, value }
    FillDown { columns }
    ReadAs { column, reading }
    FormatNumbers { columns, places, thousands, decimal_comma, unit }
    FormatDates { columns, format }
    Round { columns, places }
    KeepValues { columns }
    Calculate { column, formula, as_values }
    Period { column, unit, name }
    RunningTotal { column, by, name, exact }
    GroupTotal { by, values, exact }
    KeepRows { conditions, any, formula }
    RemoveRows { conditions, any, formula }
    Sort { by, within_groups }
    SetRole { rows, role }
    KeepData {}
    Recalculate {}
    AcceptDifference { of }
    Top { count, by, exact }
    Dedupe { columns, keep, exact, flag }
    Lookup { table, on, take, repeated, exact }
    Join { table, on, keep, exact }
    Append { table, source }
    Update { table, on, columns, add_new, blanks, repeated, exact }
    Reconcile { table, on, compare, tolerance, add_up, exact }
    Group { by, values, exact }
    Pivot { by, across, function, column, exact }
    Unpivot { columns, names_to, values_to, keep_blanks }
    Chart { kind, x, y, title }
    NewTable { name }
    UseTable { table }
    Compute { column, js }
    Filter { js }
    Script { js, tables }
}
