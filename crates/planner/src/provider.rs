use crate::PlannerError;
use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Wire {
    Anthropic,
    Responses,
    Completions,
    /// The user carries the request to a chat and the answer back.
    Pasted,
    /// The page relays it to the browser's own model.
    OnDevice,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Provider {
    pub id: String,
    pub label: String,
    pub wire: Wire,
    #[serde(default)]
    pub base: String,
    #[serde(default)]
    pub needs_key: bool,
    /// Its models have little room, and are offered fewer steps.
    #[serde(default)]
    pub small: bool,
    /// Offered until the provider has listed its own.
    #[serde(default)]
    pub models: Vec<String>,
    #[serde(default)]
    cors_advice: String,
}

impl Provider {
    /// The build reads the same list, and the same setting, into the page's CSP.
    pub fn all() -> Vec<Provider> {
        let mut providers: Vec<Provider> =
            serde_json::from_str(include_str!("../providers.json")).unwrap_or_default();
        providers.extend(
            option_env!("COUNTERSIGN_ENDPOINT")
                .filter(|base| !base.is_empty())
                .map(|base| Provider {
                    id: "custom".into(),
                    label: base.split('/').nth(2).unwrap_or(base).to_owned(),
                    wire: Wire::Completions,
                    base: base.trim_end_matches('/').to_owned(),
                    needs_key: false,
                    small: false,
                    models: Vec::new(),
                    cors_advice: "Its CORS settings must allow this site.".into(),
                }),
        );
        providers
    }

    pub fn is_http(&self) -> bool {
        !self.base.is_empty()
    }

    pub fn host(&self) -> &str {
        self.base.split('/').nth(2).unwrap_or(&self.label)
    }

    /// Browsers give the same error for a dead network, a CORS refusal and a denied permission.
    pub fn unreachable(&self) -> PlannerError {
        let advice = match &*self.cors_advice {
            "" => "Check the connection. A firewall can cause this too, and so can a wrong key, \
                   whose error some providers hide from browsers."
                .to_owned(),
            advice => format!(
                "Check that it is running, and that the browser may reach this computer's own \
                 programs. {advice}"
            ),
        };
        PlannerError::Unreachable {
            provider: self.label.clone(),
            advice,
        }
    }
}

/// An API key or token. It cannot be serialised or printed; it can only become a header.
#[derive(Clone, Default)]
pub struct Key(String);

impl Key {
    pub fn new(text: &str) -> Key {
        Key(text.trim().to_owned())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Browsers drop `Authorization`, unlike other headers, if a redirect ever leaves the origin.
    pub fn authorization(&self) -> Option<String> {
        (!self.is_empty()).then(|| format!("Bearer {}", self.0))
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.0.len() >= 8 && text.contains(&self.0)
    }

    pub fn remove_from(&self, text: &str) -> String {
        if self.is_in(text) {
            text.replace(&self.0, crate::secrets::MASK)
        } else {
            text.to_owned()
        }
    }
}
