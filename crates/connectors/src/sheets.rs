//! Google Sheets, API version 4.

use crate::{ConnectError, decoded, encoded, is_name};
use serde_json::Value;

pub const HOST: &str = "sheets.googleapis.com";
const BASE: &str = "https://sheets.googleapis.com/v4/spreadsheets";
/// Without it, a reply is mostly indentation.
const COMPACT: &str = "prettyPrint=false";
const OUTLINE: &str = "properties.title,sheets.properties(sheetId,title,hidden)";
/// The values endpoint would give dates as bare numbers, and could not tell a formula from text
/// that looks like one.
const CELLS: &str = "sheets(properties(sheetId,title,hidden),merges,developerMetadata(metadataId,\
                     metadataKey),data(rowMetadata(hiddenByUser,hiddenByFilter),\
                     columnMetadata(hiddenByUser),rowData.values(userEnteredValue,effectiveValue,\
                     formattedValue,effectiveFormat.numberFormat)))";

#[derive(Clone, Debug, PartialEq)]
pub struct SheetAddress {
    id: String,
    /// Without it, the first sheet that is not hidden is meant.
    pub sheet: Option<u64>,
    pub range: Option<String>,
}

/// One sheet of a spreadsheet.
#[derive(Clone, Debug)]
pub struct Located {
    pub spreadsheet_title: String,
    /// The address of just this sheet, which outlasts a change of its name.
    pub address: String,
    pub cells_url: String,
}

impl SheetAddress {
    pub(crate) fn parse(path: &[String], extras: &str) -> Option<SheetAddress> {
        let mut after_d = path.iter().skip_while(|part| *part != "d").skip(1);
        // `/d/e/…` is a published copy, which the API cannot read.
        let id = after_d
            .next()
            .filter(|id| is_name(id) && *id != "e" && path[0] == "spreadsheets")?;
        let extra = |name: &str| {
            extras
                .rsplit(['&', '#'])
                .find_map(|pair| pair.strip_prefix(name))
                .map(decoded)
        };
        let sheet = extra("gid=").map(|gid| gid.parse()).transpose().ok()?;
        Some(SheetAddress {
            id: id.clone(),
            sheet,
            range: extra("range=").filter(|range| range.contains(':')),
        })
    }

    pub fn outline_url(&self) -> String {
        format!("{BASE}/{}?fields={OUTLINE}&{COMPACT}", self.id)
    }

    pub fn update_url(&self) -> String {
        format!("{BASE}/{}:batchUpdate?{COMPACT}", self.id)
    }

    pub fn locate(&self, outline: &[u8]) -> Result<Located, ConnectError> {
        let outline: Value =
            serde_json::from_slice(outline).map_err(|_| ConnectError::Garbled("Google"))?;
        // Google leaves out a field that is zero or false.
        let id_of = |sheet: &Value| sheet["sheetId"].as_u64().unwrap_or(0);
        let mut sheets = outline["sheets"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|sheet| &sheet["properties"]);
        let sheet = sheets
            .find(|sheet| {
                self.sheet
                    .map_or(sheet["hidden"] != true, |wanted| id_of(sheet) == wanted)
            })
            .ok_or(ConnectError::NoSheet)?;
        let range = format!(
            "'{}'",
            sheet["title"]
                .as_str()
                .unwrap_or_default()
                .replace('\'', "''")
        );
        Ok(Located {
            spreadsheet_title: outline["properties"]["title"]
                .as_str()
                .unwrap_or("Sheet")
                .to_owned(),
            address: format!(
                "https://docs.google.com/spreadsheets/d/{}/edit#gid={}",
                self.id,
                id_of(sheet)
            ),
            cells_url: format!(
                "{BASE}/{}?ranges={}&fields={CELLS}&{COMPACT}",
                self.id,
                encoded(&range)
            ),
        })
    }
}

pub fn refusal(status: u16, body: &[u8]) -> ConnectError {
    let error: Value = serde_json::from_slice(body).unwrap_or_default();
    let message = error["error"]["message"].as_str();
    let message = message.map(|message| message.chars().take(400).collect());
    match (status, message) {
        (401, _) => ConnectError::SignedOut,
        (403, message) => ConnectError::NoAccess(message.unwrap_or("access is denied".to_owned())),
        (404, _) => ConnectError::NoSheet,
        (429, _) => ConnectError::Quota,
        (_, Some(message)) => ConnectError::Refused { status, message },
        (_, None) => ConnectError::Unavailable("Google", status),
    }
}
