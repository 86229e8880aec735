#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum PlannerError {
    #[error(
        "This task has used its budget of {most} {what}, so it was stopped. Start again with a \
         narrower request."
    )]
    Budget { what: &'static str, most: String },
    #[error(
        "The AI asked for the same thing twice, so it was stopped. Try saying what you want \
         another way."
    )]
    Repeated,
    #[error(
        "The provider did not say how many tokens it used, so the budget cannot be kept and the \
         run was stopped."
    )]
    NoUsage,
    #[error(
        "The reply was cut off before its end. It is not certain what the provider received or \
         charged, so nothing was sent again."
    )]
    Cut,
    #[error("The reply could not be understood: {0}. Try again, or choose another model.")]
    Garbled(String),
    #[error("The model stopped without a plan: {0}. Try a narrower request, or another model.")]
    Stopped(String),
    #[error(
        "The server read only part of the request. Raise its context length to 8,192 tokens or \
         more."
    )]
    Truncated,
    #[error("{provider} did not accept the key. Check it, and paste it again.")]
    Key { provider: String },
    #[error(
        "{provider} says that your organisation does not allow requests from a browser. The key \
         is fine: use “Your own chat” instead."
    )]
    BrowsersBarred { provider: String },
    #[error(
        "{provider} says that the account is out of credit, or has reached its spending limit. \
         Sort that out with them; trying again will not help."
    )]
    Spend { provider: String },
    #[error(
        "{provider} is too busy, or you have sent too much for now. Wait a minute, and try again."
    )]
    Busy { provider: String },
    #[error("{provider} refused the request ({status}): {message}")]
    Refused {
        provider: String,
        status: u16,
        message: String,
    },
    #[error("{provider} could not be reached. {advice}")]
    Unreachable { provider: String, advice: String },
}
