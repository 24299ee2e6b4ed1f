//! One value for the client, and one for the server.

use std::ops::{Index, IndexMut};

use crate::doctor::read::Side;

#[derive(Clone, Copy, Default)]
pub struct BySide<T> {
    pub client: T,
    pub server: T,
}

impl<T> Index<Side> for BySide<T> {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        match side {
            Side::Client => &self.client,
            Side::Server => &self.server,
        }
    }
}

impl<T> IndexMut<Side> for BySide<T> {
    fn index_mut(&mut self, side: Side) -> &mut T {
        match side {
            Side::Client => &mut self.client,
            Side::Server => &mut self.server,
        }
    }
}
