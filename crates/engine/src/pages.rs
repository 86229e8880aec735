//! A text file as the page that shows it.

use protocol::Page;

pub fn page_of(path: &str, text: String) -> Page {
    let path = path.to_owned();
    match crate::workflow::media_type(&path) {
        Some("text/html") => Page::Report {
            path,
            html: reports::from_html(&text),
        },
        Some("text/markdown") => Page::Report {
            path,
            html: reports::from_markdown(&text),
        },
        _ if path.ends_with(protocol::RECIPE_ENDING)
            && let Ok(recipe) = steps::Plan::parse(&text) =>
        {
            Page::Recipe {
                path,
                steps: recipe.steps.iter().map(ToString::to_string).collect(),
                text,
            }
        }
        _ => Page::Text { path, text },
    }
}
