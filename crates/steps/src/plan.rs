//! A plan, which saved as JSON is a recipe.

use crate::words::is_default;
use crate::{PlanError, Step};
use origin::ReadOptions;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// What a recipe calls the table that it is run on, when it has to turn back to it.
pub const INPUT: &str = "(input)";
/// Version 2 adds `input`. Version 3 adds the roles of rows, `exact` on keys, and more readings.
/// Version 4 adds `recalculate`, and `as_values` on `calculate`.
pub const NEWEST_VERSION: u64 = 4;
const MAX_STEPS: usize = 1000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plan<S = Step> {
    version: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    /// The table that it was saved from. Where a result is named after that, it takes the new
    /// table's name instead.
    #[serde(default, skip_serializing_if = "is_default")]
    pub input: String,
    /// How the file was read, and how each other table was.
    #[serde(default, skip_serializing_if = "is_default")]
    pub read: ReadOptions,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tables: BTreeMap<String, ReadOptions>,
    /// What a model took for granted.
    #[serde(default, skip_serializing_if = "is_default")]
    pub assumptions: Vec<String>,
    pub steps: Vec<S>,
}

impl Plan {
    pub fn new(steps: Vec<Step>) -> Plan {
        Plan {
            version: 1,
            input: String::new(),
            name: String::new(),
            read: ReadOptions::default(),
            tables: BTreeMap::new(),
            assumptions: Vec::new(),
            steps,
        }
    }

    pub fn parse(text: &str) -> Result<Plan, PlanError> {
        let json = serde_json::from_str(text.trim_start_matches('\u{feff}'));
        Plan::from_json(json.map_err(|error| PlanError::Malformed(error.to_string()))?)
    }

    pub fn from_json(json: serde_json::Value) -> Result<Plan, PlanError> {
        if let Some(version) = json["version"]
            .as_u64()
            .filter(|version| !(1..=NEWEST_VERSION).contains(version))
        {
            return Err(PlanError::Version(version));
        }
        let Plan {
            version,
            name,
            input,
            read,
            tables,
            assumptions,
            steps,
        } = serde_json::from_value(json)
            .map_err(|error| PlanError::Malformed(error.to_string()))?;
        if Vec::len(&steps) > MAX_STEPS {
            return Err(PlanError::Malformed(format!(
                "it has {} steps, and the limit is {MAX_STEPS}",
                steps.len()
            )));
        }
        let steps = steps
            .into_iter()
            .enumerate()
            .map(|(index, step)| Step::from_json(step, index));
        Ok(Plan {
            version,
            name,
            input,
            read,
            tables,
            assumptions,
            steps: steps.collect::<Result<_, _>>()?,
        })
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(&Plan {
            version: NEWEST_VERSION,
            ..self.clone()
        })
        .unwrap_or_default()
            + "\n"
    }
}

impl Step {
    pub fn from_json(json: serde_json::Value, index: usize) -> Result<Step, PlanError> {
        serde_json::from_value(json).map_err(|error| PlanError::Unreadable {
            number: index + 1,
            cause: error.to_string(),
        })
    }

    pub fn to_json(&self) -> serde_json::Value {
        serde_json::to_value(self).unwrap_or_default()
    }
}
