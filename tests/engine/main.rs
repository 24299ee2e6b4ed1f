//! The engine, the doctor and the stored formats, through their public faces.

mod doctor;
mod formats;
mod grading;
mod layers;
mod properties;
mod shapes;
mod support;
