use pulldown_cmark::{Options, Parser};

/// Holds when the file is opened on its own, where no frame sandboxes it.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action \
                      'none'; base-uri 'none'";
const STYLE: &str = "body{font:15px/1.5 \
                     system-ui,sans-serif;color:#1c2330;background:#fff;max-width:60rem;margin:\
                     2rem auto;padding:0 1rem}table{border-collapse:collapse}td,th{border:1px \
                     solid #d5dae2;padding:.3rem \
                     .6rem}th{background:#f3f5f8}svg{max-width:100%;height:auto}";
const MORE_TAGS: [&str; 14] = [
    "style", "main", "section", "tfoot", "svg", "g", "rect", "circle", "ellipse", "line",
    "polyline", "polygon", "path", "text",
];
const MORE_ATTRIBUTES: &str = "style class role aria-label width height viewBox x y x1 y1 x2 y2 \
                               cx cy r rx ry d dy dx points fill stroke stroke-width opacity \
                               transform text-anchor font-family font-size font-weight";

pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

/// A whole document with the markup's text, layout and pictures, and none of its scripts, links,
/// forms or addresses.
pub fn from_html(markup: &str) -> String {
    let opening = format!(
        "<!doctype html>\n<meta charset=\"utf-8\">\n<meta http-equiv=\"Content-Security-Policy\" \
         content=\"{POLICY}\">\n<style>{STYLE}</style>\n"
    );
    let body = ammonia::Builder::default()
        .rm_clean_content_tags(["style"])
        .add_clean_content_tags(["title"])
        .add_tags(MORE_TAGS)
        .add_generic_attributes(MORE_ATTRIBUTES.split(' '))
        .link_rel(None)
        .url_schemes(["data"].into())
        .url_relative(ammonia::UrlRelative::Deny)
        .attribute_filter(|_, name, value| {
            (!matches!(name, "href" | "cite")).then_some(value.into())
        })
        .clean(markup.strip_prefix(&opening).unwrap_or(markup))
        .to_string();
    format!("{opening}{}\n", body.trim())
}

pub fn from_markdown(markdown: &str) -> String {
    let mut html = String::new();
    pulldown_cmark::html::push_html(
        &mut html,
        Parser::new_ext(
            markdown,
            Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH,
        ),
    );
    from_html(&html)
}
