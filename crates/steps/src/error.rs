use table::Ambiguous;
use table::formula::UnusableResults;
use table::limits::TooLarge;
use table::text::{grouped, listed, quoted};

#[derive(Clone, Debug, thiserror::Error)]
pub enum StepError {
    #[error(
        "There is no column {}{}. The columns are {}.",
        quoted(.name),
        .table.as_ref().map(|table| format!(" in {}", quoted(table))).unwrap_or_default(),
        listed(.present.iter().map(|name| quoted(name)))
    )]
    MissingColumn {
        name: String,
        table: Option<String>,
        present: Vec<String>,
    },
    #[error("There is no table {}.", quoted(.0))]
    MissingTable(String),
    #[error("The name {} is already taken. Choose another.", quoted(.0))]
    NameTaken(String),
    #[error("{0} Say how to read the column.")]
    Ambiguous(Box<Ambiguous>, Option<String>),
    #[error("{0}")]
    Question(Box<crate::Question>),
    #[error(transparent)]
    Unusable(#[from] UnusableResults),
    #[error(
        "Row {} of {} holds {}, which is not {wanted}. Correct the cell, remove the row, or \
         change how the column is read.",
        grouped(.row),
        quoted(.column),
        quoted(.text)
    )]
    Unfit {
        row: usize,
        column: String,
        text: String,
        wanted: &'static str,
    },
    #[error(
        "{} is not {wanted}, as {} needs. Write it like {example}.",
        quoted(.text),
        quoted(.column)
    )]
    Literal {
        text: String,
        column: String,
        wanted: &'static str,
        example: &'static str,
    },
    #[error(
        "{} has {} in both row {} and row {}, with different values. Remove one, or choose to \
         take the first or the last.",
        quoted(.table),
        quoted(.key),
        grouped(.rows[0]),
        grouped(.rows[1])
    )]
    RepeatedKey {
        table: String,
        key: String,
        rows: [usize; 2],
    },
    #[error(
        "{} holds percentages in only one of this table and {}. Make them alike first: divide \
         the plain numbers by 100 if 15 means 15%.",
        quoted(.column),
        quoted(.table)
    )]
    Percentages { column: String, table: String },
    #[error("The formula has a mistake: {0}.")]
    Formula(String),
    #[error("The formula fails at row {}: {cause}.", grouped(.row))]
    Calculation { row: usize, cause: String },
    #[error("The pattern is not a regular expression that can be used here: {0}.")]
    Pattern(String),
    #[error(
        "A total is too large to work out exactly. Check the column for ids that are read as \
         numbers."
    )]
    Overflow,
    #[error("The step needs {0}.")]
    Needs(&'static str),
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
    #[error(transparent)]
    Script(#[from] scripts::ScriptError),
    #[error(transparent)]
    Chart(#[from] reports::ChartError),
}

impl StepError {
    /// Says which other table a column's problem is in.
    pub(crate) fn in_table(self, other: &str) -> StepError {
        match self {
            StepError::MissingColumn { name, present, .. } => StepError::MissingColumn {
                name,
                table: Some(other.to_owned()),
                present,
            },
            StepError::Ambiguous(question, _) => {
                StepError::Ambiguous(question, Some(other.to_owned()))
            }
            StepError::Question(mut question) => {
                question.table = Some(other.to_owned());
                StepError::Question(question)
            }
            StepError::Unfit {
                row,
                column,
                text,
                wanted,
            } => StepError::Unfit {
                row,
                column: format!("{column} (in {other})"),
                text,
                wanted,
            },
            error => error,
        }
    }
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum PlanError {
    #[error("This is not a recipe: {0}. It should look like {{\"version\": 1, \"steps\": [...]}}.")]
    Malformed(String),
    #[error(
        "This recipe is version {0}, and this Countersign reads up to version {newest}. Use a \
         newer Countersign.",
        newest = crate::plan::NEWEST_VERSION
    )]
    Version(u64),
    #[error("Step {number} is not written correctly: {cause}.")]
    Unreadable { number: usize, cause: String },
    #[error("Step {number}: {cause}")]
    Step {
        number: usize,
        cause: Box<StepError>,
    },
}

impl PlanError {
    pub fn at(index: usize, cause: StepError) -> PlanError {
        PlanError::Step {
            number: index + 1,
            cause: Box::new(cause),
        }
    }
}
