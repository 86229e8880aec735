//! A formula as nested brackets, which is all the shape that adapting it needs.

use workbook::formula::{Formula, Kind, Piece, Reference};

/// Excel allows 64 functions, one inside another.
const MAX_DEPTH: usize = 128;

/// What stands between two separators.
pub type Terms = Vec<Term>;

#[derive(Clone)]
pub enum Term {
    Piece(Piece),
    Reference(Piece, Reference),
    /// With no name, a bracket that only groups.
    Call(String, Vec<Terms>),
    /// Such as `{1,2;3,4}`.
    List(String),
}

impl Term {
    pub fn literal(text: &str) -> Term {
        Term::Piece(piece(Kind::Literal, text))
    }

    pub fn is_operator(&self, among: &[&str]) -> bool {
        matches!(self, Term::Piece(own) if own.kind == Kind::Operator && among.contains(&&*own.text))
    }
}

fn piece(kind: Kind, text: &str) -> Piece {
    Piece {
        kind,
        text: text.to_owned(),
    }
}

pub fn call(name: &str, arguments: Vec<Terms>) -> Terms {
    vec![Term::Call(name.to_owned(), arguments)]
}

/// `None` if the brackets do not match, or go too deep.
pub fn nested(formula: &Formula) -> Option<Terms> {
    let mut references = formula.references.iter();
    let mut pieces = formula.pieces.iter();
    // Each open bracket's name and finished arguments, with what came before it.
    let mut open = Vec::<(String, Vec<Terms>, Terms)>::new();
    let mut terms = Terms::new();
    while let Some(piece) = pieces.next() {
        match piece.kind {
            Kind::Space => {}
            Kind::Group if piece.text == "{" => {
                let inner = pieces.by_ref().take_while(|own| own.kind != Kind::Close);
                let inner: String = inner.map(|own| &*own.text).collect();
                terms.push(Term::List(format!("{{{inner}}}")));
            }
            Kind::Call | Kind::Group if open.len() == MAX_DEPTH => return None,
            Kind::Call | Kind::Group => {
                let name = piece.text.trim_end_matches('(').to_owned();
                open.push((name, Vec::new(), std::mem::take(&mut terms)));
            }
            Kind::Separator => open.last_mut()?.1.push(std::mem::take(&mut terms)),
            Kind::Close => {
                let (name, mut arguments, earlier) = open.pop()?;
                arguments.push(std::mem::replace(&mut terms, earlier));
                terms.push(Term::Call(name, arguments));
            }
            Kind::Reference { .. } => {
                terms.push(Term::Reference(piece.clone(), *references.next()?))
            }
            _ => terms.push(Term::Piece(piece.clone())),
        }
    }
    open.is_empty().then_some(terms)
}

pub fn flat(terms: Terms) -> Formula {
    let mut pieces = Vec::new();
    let mut references = Vec::new();
    push_flat(terms, &mut pieces, &mut references);
    Formula {
        pieces: pieces.into(),
        references,
        is_array: false,
    }
}

fn push_flat(terms: Terms, pieces: &mut Vec<Piece>, references: &mut Vec<Reference>) {
    for term in terms {
        match term {
            Term::Piece(own) => pieces.push(own),
            Term::List(text) => pieces.push(piece(Kind::Literal, &text)),
            Term::Reference(own, reference) => {
                pieces.push(own);
                references.push(reference);
            }
            Term::Call(name, arguments) => {
                pieces.push(piece(Kind::Call, &(name + "(")));
                for (index, argument) in arguments.into_iter().enumerate() {
                    pieces.extend((index > 0).then(|| piece(Kind::Separator, ",")));
                    push_flat(argument, pieces, references);
                }
                pieces.push(piece(Kind::Close, ")"));
            }
        }
    }
}
