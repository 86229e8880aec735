//! Tests through the readers, the engine and the command. One binary, so that it is linked once.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod asking;
mod command;
mod comparing;
mod connectors;
mod corpus;
mod crashes;
mod docs;
mod editing;
mod formulas;
mod history;
mod layers;
mod merging;
mod model;
mod numbers;
mod portable;
mod provenance;
mod reading;
mod refusing;
mod released;
mod replay;
mod review;
mod scripts;
mod step_access;
mod step_laws;
mod steps_across_tables;
mod steps_by_example;
mod stopping;
mod suggestions;
mod support;
mod workbook;
mod workbook_new_rows;
mod workbook_session;
mod writing;
