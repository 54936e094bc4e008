//! The web pages, and the data that they show. The browser only draws: all motion comes from here.
//! assets/types.d.ts describes the same data for the scripts.

pub(crate) mod breeding;
mod clip;
mod graphs;
mod page;
mod reading;
pub(crate) mod run_report;
mod server;
mod specimen;
mod story;
pub(crate) mod study_report;
mod surroundings;
pub(crate) mod viewer;

pub(crate) use clip::Clip;
pub(crate) use page::Page;
pub(crate) use reading::{Overview, Reading};
pub(crate) use server::{Response, Server, StatusCode};
pub(crate) use specimen::Specimen;
pub(crate) use story::Story;
