//! Finding the plan in what a chat wrote. Nothing is ever added to make one whole.

use jsonc_parser::tokens::Token;
use jsonc_parser::{ParseOptions, Scanner, ScannerOptions};
use serde_json::{Value, json};

const MAX_BYTES: usize = 4 << 20;
/// Broken JSON with one of these in it was meant as the answer.
const TELLING_KEYS: [&str; 4] = ["version", "steps", "assumptions", "tool"];

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum AnswerError {
    #[error(
        "That is the request, or has it in it. Paste it into your chat, then copy just the \
         chat's answer."
    )]
    IsRequest,
    #[error(
        "There is no plan in that text. If the AI asked you something, reply in your chat, and \
         copy its next answer."
    )]
    NoPlan,
    #[error(
        "The answer is cut off, so none of it was used. Copy all of it, or ask your chat for \
         the whole plan again."
    )]
    CutOff,
    #[error(
        "The plan is not written correctly ({0}). Ask your chat to give it again, as valid JSON."
    )]
    Broken(String),
    #[error("The answer holds {} different plans. Use just one of them.", .0.len())]
    Several(Vec<Value>),
    #[error(
        "The answer has separate steps, and no whole plan. Ask your chat for all the steps as \
         one plan."
    )]
    InPieces,
    #[error("That text is far too long to be an answer. Copy just the chat's last reply.")]
    TooLong,
}

/// JSON that starts at some point of a text.
struct Stretch {
    length: usize,
    /// Why it does not reach its closing bracket.
    fault: Option<AnswerError>,
    is_telling: bool,
}

/// `None` if the bracket that starts the text is only prose.
fn stretch(text: &str) -> Option<Stretch> {
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    let mut opening = Vec::new();
    let mut depth = 0;
    let mut is_telling = false;
    let fault = loop {
        let token = match scanner.scan() {
            Ok(Some(Token::CommentLine(_) | Token::CommentBlock(_))) => continue,
            Ok(Some(token)) => token,
            Err(error)
                if text
                    .get(error.range().start..)
                    .is_some_and(|rest| rest.contains(['}', ']'])) =>
            {
                break Some(AnswerError::Broken(error.to_string()));
            }
            Ok(None) | Err(_) => break Some(AnswerError::CutOff),
        };
        let key = match &token {
            Token::String(key) => key,
            Token::Word(key) => *key,
            _ => "",
        };
        is_telling |= TELLING_KEYS.contains(&key) || (key == "op" && text.starts_with('['));
        match token {
            Token::OpenBrace | Token::OpenBracket => depth += 1,
            Token::CloseBrace | Token::CloseBracket => depth -= 1,
            _ => {}
        }
        if opening.len() < 3 {
            opening.push(token);
        }
        if depth == 0 || (opening.len() == 3 && !opens_json(&opening)) {
            break None;
        }
    };
    opens_json(&opening).then(|| Stretch {
        length: text.floor_char_boundary(scanner.token_end()).max(1),
        fault,
        is_telling,
    })
}

fn opens_json(tokens: &[Token]) -> bool {
    matches!(
        tokens,
        [Token::OpenBracket, Token::OpenBrace, ..]
            | [
                Token::OpenBrace,
                Token::String(_) | Token::Word(_),
                Token::Colon
            ]
    )
}

fn parse(json: &str) -> Result<Value, AnswerError> {
    let options = ParseOptions {
        // It would read the pattern `\d` as `d`.
        allow_extended_string_escapes: false,
        allow_non_finite_numbers: false,
        ..ParseOptions::default()
    };
    jsonc_parser::parse_to_serde_value(json, &options)
        .map_err(|error| AnswerError::Broken(error.to_string()))
}

fn is_step(value: &Value) -> bool {
    value["op"].is_string()
}

/// The call that a value stands for. A plan is a call of `propose_plan`.
fn as_call(value: Value) -> Option<Value> {
    let mut plan = match value {
        Value::Array(steps) if steps.iter().any(is_step) => json!({"steps": steps}),
        plan if plan.get("steps").is_some() => plan,
        wrapped if wrapped["plan"].is_object() || wrapped["plan"].is_array() => {
            let mut call = as_call(wrapped["plan"].clone())?;
            if wrapped["only_answer"] == true {
                call["arguments"]["only_answer"] = true.into();
            }
            return Some(call);
        }
        call if call["tool"].is_string() => {
            return as_call(call["arguments"].clone()).or(Some(call));
        }
        _ => return None,
    };
    let members = plan.as_object_mut()?;
    let only_answer = members.shift_remove("only_answer") == Some(true.into());
    let version = members.entry("version").or_insert(1.into());
    if *version == "1" || *version == "1.0" || *version == 1.0 {
        *version = 1.into();
    }
    if let Some(assumption @ Value::String(_)) = members.get_mut("assumptions") {
        *assumption = json!([assumption]);
    }
    Some(json!({
        "tool": "propose_plan",
        "arguments": {"plan": plan.to_string(), "only_answer": only_answer},
    }))
}

/// The one plan or tool call in a text, whatever prose is around it.
pub fn call_in(text: &str) -> Result<Value, AnswerError> {
    if text.len() > MAX_BYTES {
        return Err(AnswerError::TooLong);
    }
    if crate::prompt::is_in(text) {
        return Err(AnswerError::IsRequest);
    }
    // Word processors and some chats curl every quotation mark.
    let is_curled = ["op”:", "op” :", "tool”:", "steps”:"]
        .iter()
        .any(|key| text.contains(key));
    let text = if is_curled {
        &text.replace(['“', '”'], "\"")
    } else {
        text
    };
    let mut calls = Vec::new();
    let mut loose_steps = Vec::new();
    let mut rest = text;
    while let Some(start) = rest.find(['{', '[']) {
        let Some(stretch) = stretch(&rest[start..]) else {
            rest = &rest[start + 1..];
            continue;
        };
        let (json, after) = rest[start..].split_at(stretch.length);
        let is_in_list =
            rest[..start].trim_end().ends_with(',') || after.trim_start().starts_with([',', ']']);
        rest = after;
        match stretch.fault.map_or_else(|| parse(json), Err) {
            Err(error) if stretch.is_telling => return Err(error),
            Err(_) => loose_steps.push(None),
            Ok(step) if is_step(&step) => loose_steps.push(Some(step).filter(|_| !is_in_list)),
            Ok(value) => calls.extend(as_call(value).filter(|call| !calls.contains(call))),
        }
    }
    // Single steps count only where there is no plan, since explanations quote them.
    match (&calls[..], &loose_steps[..]) {
        ([only], _) => Ok(only.clone()),
        ([], []) => Err(AnswerError::NoPlan),
        ([], [Some(step)]) => as_call(json!([step])).ok_or(AnswerError::NoPlan),
        ([], steps) if steps.iter().all(Option::is_some) => Err(AnswerError::InPieces),
        ([], _) => Err(AnswerError::CutOff),
        _ => Err(AnswerError::Several(calls)),
    }
}

/// The JSON of a call's plan, if it has one.
pub fn plan_of(call: &Value) -> Option<&str> {
    call["arguments"]["plan"].as_str()
}

/// The JSON of the one plan in a text. A text with none is given back as it is.
pub fn plan_in(text: &str) -> Result<String, AnswerError> {
    match call_in(text) {
        Ok(call) => Ok(plan_of(&call).unwrap_or(text).to_owned()),
        Err(AnswerError::NoPlan) => Ok(text.to_owned()),
        Err(error) => Err(error),
    }
}
