//! The web pages, and the data that they show. The browser only draws: all motion comes from here.
//! assets/types.d.ts describes the same data for the scripts.

mod clip;
mod graphs;
mod page;
mod reading;
mod server;
mod specimen;
mod story;
mod surroundings;

pub(crate) use clip::Clip;
pub(crate) use page::Page;
pub(crate) use reading::{Overview, Reading};
pub(crate) use server::{Response, Server, StatusCode};
pub(crate) use specimen::Specimen;
pub(crate) use story::Story;
