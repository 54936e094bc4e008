//! The engine against answers that are known without it. Numbered cases are those of
//! docs/physics.md; they run on the lanes at the default step unless they say otherwise.

mod added_mass;
mod blocks;
mod contact;
mod dynamics;
mod energy;
mod joints;
mod lanes;
mod momentum;
mod motors;
mod plates;
mod probed;
mod robots;
mod scenes;
mod seams;
mod springs;
mod stepped;
mod terrain;
mod water;
