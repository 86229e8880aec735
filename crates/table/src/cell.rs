use serde::{Deserialize, Serialize};

/// What the source said a cell's text is. The first three take their meaning from the column's
/// reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Written,
    /// Written between quotation marks in a CSV file.
    Quoted,
    /// Stored as text in a workbook, and exported as text even if it looks like a number.
    Text,
    /// Digits with a decimal point.
    Number,
    /// An ISO date, with or without a time.
    Date,
    /// `h:mm:ss`: a time of day or a duration.
    Span,
    Bool,
    Error,
}

/// A cell's kind, whether a formula gave it, and the index of its number format in the column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Tag(pub(crate) u16);

impl Tag {
    pub const WRITTEN: Tag = Tag(0);
    /// A cell that has just been given a formula, and has no result yet.
    pub const FILLED_DOWN: Tag = Tag(Self::FORMULA);
    pub const MAX_FORMATS: usize = 4095;
    const KIND: u16 = 0b111;
    const FORMULA: u16 = 0b1000;

    pub const fn of(kind: Kind) -> Tag {
        Tag(kind as u16)
    }

    #[inline]
    pub fn kind(self) -> Kind {
        use Kind::*;
        [Written, Quoted, Text, Number, Date, Span, Bool, Error][usize::from(self.0 & Self::KIND)]
    }

    /// Whether the source gave the cell a meaning of its own.
    #[inline]
    pub fn is_typed(self) -> bool {
        self.0 & Self::KIND > Kind::Text as u16
    }

    pub fn is_formula(self) -> bool {
        self.0 & Self::FORMULA != 0
    }

    pub fn with_formula(self, formula: bool) -> Tag {
        Tag(self.0 & !Self::FORMULA | if formula { Self::FORMULA } else { 0 })
    }

    pub fn format(self) -> Option<usize> {
        usize::from(self.0 >> 4).checked_sub(1)
    }

    pub fn with_format(self, index: Option<usize>) -> Tag {
        let code = index
            .filter(|index| *index < Self::MAX_FORMATS)
            .map_or(0, |index| index as u16 + 1);
        Tag(self.0 & (Self::KIND | Self::FORMULA) | code << 4)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell<'a> {
    pub text: &'a str,
    pub tag: Tag,
}

impl<'a> Cell<'a> {
    pub const BLANK: Cell<'static> = Cell {
        text: "",
        tag: Tag::WRITTEN,
    };

    pub fn written(text: &'a str) -> Self {
        Cell {
            text,
            tag: Tag::WRITTEN,
        }
    }

    pub fn of(kind: Kind, text: &'a str) -> Self {
        Cell {
            text,
            tag: Tag::of(kind),
        }
    }

    /// In its value, or by being a formula's result where the other is not.
    #[inline]
    pub fn differs(self, other: Cell) -> bool {
        self.differs_in_value(other) || self.tag.is_formula() != other.tag.is_formula()
    }

    /// In its text, by being a real number or date where the other is text that looks like one, or
    /// by awaiting a formula.
    #[inline]
    pub fn differs_in_value(self, other: Cell) -> bool {
        let is_text = |cell: Cell| cell.tag.kind() == Kind::Text;
        let stands_apart = |one: Cell, other: Cell| {
            (is_text(one) && other.tag.is_typed()) || one.tag == Tag::FILLED_DOWN
        };
        self.text != other.text
            || (self.tag != other.tag && (stands_apart(self, other) || stands_apart(other, self)))
    }

    /// Empty, or nothing but spaces.
    #[inline]
    pub fn is_blank(&self) -> bool {
        !matches!(self.text.as_bytes(), [b'!'..=b'~', ..])
            && self.text.chars().all(crate::text::is_space)
    }
}
