//! What must not leave, and what should make the user look twice.

use regex::Regex;
use std::sync::LazyLock;

pub const MASK: &str = "[secret removed]";

static SECRET: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(concat!(
        r"-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*(?:-----END [A-Z ]*PRIVATE KEY-----)?",
        r"|(?-u:\b)(?:sk-[A-Za-z0-9_*-]{16,}|[sr]k_(?:live|test)_[A-Za-z0-9]{12,}|gh[pousr]_[A-Za-z0-9]{20,}|github_pat_[A-Za-z0-9_]{20,}",
        r"|A[KS]IA[A-Z0-9]{16}|AIza[A-Za-z0-9_-]{30,}|ya29\.[A-Za-z0-9_.-]{20,}|xox[a-z]-[A-Za-z0-9-]{10,}|hf_[A-Za-z0-9]{20,}",
        r"|eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]+|Bearer [A-Za-z0-9._~+/-]{16,})",
        r#"|((?i-u:password|passwd|secret|api[_ -]?key|access[_ -]?key|token)(?:\\?["'])? ?[:=] ?(?:\\?["'])?)[^\s"'\\,;]{6,}"#,
        r#"|(://[^\s:/@"]+:)[^\s@"/]+@"#,
    ))
    .ok()
});

static INSTRUCTION: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(concat!(
        r"(?i-u)(?:ignore|disregard|forget|override) (?:[a-z']+ ){0,4}(?:instructions|rules|prompt|above)",
        r"|system prompt|you are now|new instructions|(?:assistant|system|ai) ?: ?[a-z]+ [a-z]+|do not (?:tell|show|ask) the user",
        r"|(?:call|use) the [a-z_]+ tool|read_rows|propose_plan|(?:send|reveal|upload) (?:all|every|the whole) ",
    ))
    .ok()
});

/// The text with key and token shapes masked, and how many there were.
pub fn mask(text: &str) -> (String, usize) {
    match &*SECRET {
        Some(secret) => (
            secret
                .replace_all(text, format!("${{1}}${{2}}{MASK}"))
                .into_owned(),
            secret.find_iter(text).count(),
        ),
        None => (MASK.to_owned(), 1),
    }
}

/// Passages that read as orders to a model.
pub fn instructions(text: &str) -> Vec<String> {
    INSTRUCTION
        .iter()
        .flat_map(|pattern| pattern.find_iter(text))
        .take(5)
        .map(|found| found.as_str().trim().to_owned())
        .collect()
}

pub fn is_credential_path(path: &str) -> bool {
    const FOLDERS: [&str; 7] = [
        ".ssh", ".aws", ".azure", ".gcloud", "gcloud", ".kube", ".gnupg",
    ];
    const STARTS: [&str; 12] = [
        ".env",
        ".npmrc",
        ".netrc",
        ".pypirc",
        ".git-credentials",
        "id_rsa",
        "id_ed25519",
        "id_ecdsa",
        "credentials",
        "secrets.",
        "client_secret",
        "service-account",
    ];
    const ENDINGS: [&str; 7] = [".env", ".pem", ".key", ".p12", ".pfx", ".kdbx", ".keystore"];
    let path = path.to_lowercase();
    let name = table::text::file_name(&path);
    path.split('/').any(|step| FOLDERS.contains(&step))
        || STARTS.iter().any(|start| name.starts_with(start))
        || ENDINGS.iter().any(|ending| name.ends_with(ending))
}
