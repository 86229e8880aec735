//! A Google Sheet's replies.

use super::tab::Tab;
use protocol::*;
use serde_json::{Value, json};

const ADDRESS: &str = "https://docs.google.com/spreadsheets/d/abc/edit#gid=0";

fn cell(text: &str) -> Value {
    let value = match text.parse::<i64>() {
        _ if text.is_empty() => return json!({}),
        Ok(number) => json!({"numberValue": number}),
        Err(_) => json!({"stringValue": text}),
    };
    json!({"userEnteredValue": value, "effectiveValue": value, "formattedValue": text})
}

impl Tab {
    /// Approves the request, and has Google answer with these comma-separated lines.
    fn fetch_sheet(&self, command: ConnectCommand, text: &str) -> Screen {
        let row = |line: &str| json!({"values": line.split(',').map(cell).collect::<Vec<_>>()});
        let rows: Vec<Value> = text.lines().map(row).collect();
        let outline =
            json!({"properties": {"title": "t"}, "sheets": [{"properties": {"title": "One"}}]});
        let cells =
            json!({"sheets": [{"properties": {"title": "One"}, "data": [{"rowData": rows}]}]});
        self.host()
            .replies
            .borrow_mut()
            .extend([(200, outline.to_string()), (200, cells.to_string())]);
        self.send(Command::Connect(command));
        self.try_approve()
    }

    pub fn import_sheet(&self, text: &str) {
        self.fetch_sheet(ConnectCommand::Address(ADDRESS.into()), text);
        self.approve();
    }

    pub fn refresh_sheet(&self, text: &str) -> Screen {
        self.fetch_sheet(ConnectCommand::Refresh, text)
    }
}
