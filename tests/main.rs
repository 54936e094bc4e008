//! End-to-end tests: the real binary, in a scratch folder.

mod audit;
mod bench;
mod biomorph;
mod breed;
mod cells;
mod compete;
mod config;
mod controls;
mod conventions;
mod design;
#[cfg(unix)]
mod documented;
mod eval;
mod evolve;
mod export;
mod fitness;
mod follow;
mod forgery;
mod founders;
mod fuzz;
mod glb;
mod golem;
#[cfg(target_os = "linux")]
mod hostile;
mod import;
mod inspect;
mod looks;
mod menagerie;
mod mjcf;
mod pond;
mod pond_rules;
mod probe;
mod race;
mod render;
mod repeatability;
mod runs;
mod sandbox;
mod saved_files;
mod search;
mod served;
mod statistics;
mod stl;
mod stored;
mod streams;
mod study;
#[cfg(unix)]
mod study_survival;
#[cfg(unix)]
mod survival;
mod swarm;
mod train;
mod urdf;
mod web;
mod worlds;
mod zoo;
