//! The engine, the doctor and the stored formats, through their public faces.

mod changes;
mod doctor;
mod files;
mod formats;
mod grading;
mod layers;
mod masking;
mod properties;
mod shapes;
mod spoiling;
mod stand_ins;
mod support;
