use engine::jobs::JobError;
use formats::{Remedy, Warning};
use steps::{Fix, PlanError, Step, StepError};
use table::formula::Unusable;

#[derive(Debug, thiserror::Error)]
pub enum CommandError {
    #[error("{path}: {cause}")]
    File { path: String, cause: String },
    #[error("{path} has hidden content: {what}. Pass --hidden include or --hidden exclude.")]
    Hidden { path: String, what: String },
    #[error(
        "{0} has values only in hidden sheets. Name one with --sheet, and pass --hidden include."
    )]
    OnlyHidden(String),
    #[error(
        "The first row of {0} may be data, so it is not given as column names. Pass --header with \
         its row number, or --header none."
    )]
    DoubtfulHeader(String),
    #[error(
        "{path} holds several tables that could be meant: {tables}. Pass --part with the number of one."
    )]
    SeveralTables { path: String, tables: String },
    #[error("{path} holds {files}. Pass --member with the name of one, or unpack it.")]
    SeveralFiles { path: String, files: String },
    #[error("No file has a column “{0}” to give a reading.")]
    UnusedReading(String),
    #[error("{0}{hint}", hint = hint(.0))]
    Plan(#[from] PlanError),
    #[error("The output must end in .csv, .tsv, .txt, .xlsx or .json.")]
    Ending,
    #[error("--keep-workbook needs an .xlsx file to read, and an .xlsx file to write.")]
    NoWorkbook,
    #[error(
        "The recipe also draws charts, which the command does not write. Run it in the page, or \
         remove those steps."
    )]
    Charts,
    #[error("Nothing was written. Answer y, or pass --yes.")]
    Declined,
    #[error("{0}{hint}", hint = engine_hint(.0))]
    Engine(#[from] engine::EngineError),
    #[error(transparent)]
    Planner(#[from] planner::PlannerError),
    #[error(transparent)]
    Answer(#[from] planner::AnswerError),
    #[error("{0}")]
    Io(#[from] std::io::Error),
}

impl CommandError {
    pub fn in_file<E: ToString>(path: &std::path::Path) -> impl Fn(E) -> CommandError {
        move |cause| CommandError::File {
            path: path.display().to_string(),
            cause: cause.to_string(),
        }
    }
}

fn option_for(remedy: Option<Remedy>) -> &'static str {
    match remedy {
        None => "",
        Some(Remedy::ChooseEncoding) => " Pass --encoding.",
        Some(Remedy::ReadAsUtf16) => " Pass --encoding UTF-16LE.",
        Some(Remedy::WriteUtf8) => " Pass --utf8.",
        Some(Remedy::LiteralQuotes) => " Pass --literal-quotes.",
        Some(Remedy::ChooseHeader) => " Pass --header.",
        Some(Remedy::AddNewSheet) => " Pass --new-sheet.",
    }
}

pub fn job_in_words(error: JobError) -> String {
    format!("{error}{}", option_for(error.remedy))
}

pub fn warning_in_words(warning: &Warning) -> String {
    format!("{}{}", warning.text, option_for(warning.remedy))
}

fn engine_hint(error: &engine::EngineError) -> String {
    match error {
        engine::EngineError::Job(error) => option_for(error.remedy).to_owned(),
        engine::EngineError::Step(cause @ (StepError::Ambiguous(..) | StepError::Unusable(_))) => {
            step_hint(cause)
        }
        _ => String::new(),
    }
}

fn hint(error: &PlanError) -> String {
    match error {
        PlanError::Step { cause, .. } => step_hint(cause),
        _ => String::new(),
    }
}

fn option_to(fix: &Fix) -> String {
    match fix {
        Fix::Set(name, value) => format!("put \"{name}\": {value} in the step"),
        Fix::Before(Step::ReadAs { column, reading }) => {
            format!("pass --reading \"{}={}\"", column.0, reading.name())
        }
        Fix::Before(Step::AcceptDifference { of }) => format!("pass --accept-difference {of}"),
        Fix::Before(Step::SetRole { rows, role }) => {
            let options = rows
                .iter()
                .map(|label| format!(" --role \"{label}={}\"", role.name()));
            format!("pass{}", options.collect::<String>())
        }
        Fix::Before(step) => format!("put the step {} before it", step.to_json()),
    }
}

fn step_hint(cause: &StepError) -> String {
    match cause {
        StepError::Ambiguous(question, _) => {
            let [first, second] = [0, 1].map(|index| {
                format!(
                    "--reading \"{}={}\"",
                    question.column,
                    question.answers[index].0.name()
                )
            });
            format!(" Pass {first} or {second}.")
        }
        StepError::Question(question) => {
            let options: Vec<String> = question
                .answers
                .iter()
                .map(|answer| option_to(&answer.fix))
                .collect();
            format!(" To answer, {}.", options.join(", or "))
        }
        StepError::Unusable(results) => match results.cause {
            Unusable::Zeros => " To have them worked out, pass --replace-zeros.".to_owned(),
            Unusable::NeedsExcel => {
                " If they read hidden content, pass --hidden calculate.".to_owned()
            }
            Unusable::Missing | Unusable::Stale => String::new(),
        },
        StepError::MissingTable(name) => format!(" Pass --table \"{name}=FILE\"."),
        StepError::MissingColumn { name, .. } => {
            format!(" If it has another name now, pass --column \"{name}=NAME\".")
        }
        _ => String::new(),
    }
}
