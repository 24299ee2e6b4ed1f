//! An exported project behaves as its file did in the page. Each one really runs, on the official SDK.

mod course;
mod project;
mod python;
mod remote;
mod shapes;
mod target;
