//! The web pages, and the data that they show. The browser only draws: all motion comes from here.
//! assets/types.d.ts describes the same data for the scripts.

pub(crate) mod breeding;
mod clip;
mod creature_details;
mod elites;
mod graphs;
mod lineage;
mod measure_history;
pub(crate) mod model_viewer;
pub(crate) mod notebook;
mod page;
pub(crate) mod pond_viewer;
mod run_data;
pub(crate) mod run_report;
mod server;
mod skins;
pub(crate) mod study_report;
mod surroundings;
pub(crate) mod viewer;

pub(crate) use clip::Clip;
pub(crate) use creature_details::CreatureDetails;
pub(crate) use lineage::Lineage;
pub(crate) use page::Page;
pub(crate) use run_data::{Overview, RunData};
pub(crate) use server::Server;
