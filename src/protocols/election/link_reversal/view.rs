//! What a process knows of its own height and of those around it.
//!
//! A *peer* is a process to which it has a link. A peer becomes a *neighbour* once its height has arrived.

use super::height::Height;

/// A process's height and its links.
#[derive(Default)]
pub(super) struct View {
    own: Height,
    /// The links, in increasing order of their peers.
    links: Vec<Link>,
    /// The number of neighbours that it drains to. It is kept up to date, so that a message need not look at them all.
    ways_down: usize,
}

struct Link {
    peer: usize,
    /// The height that the peer has last sent.
    height: Option<Height>,
}

impl View {
    pub fn own_height(&self) -> Height {
        self.own
    }

    pub fn set_own_height(&mut self, height: Height) {
        self.own = height;
        self.ways_down = self.neighbour_heights().filter(|other| height.drains_to(other)).count();
    }

    pub fn peers(&self) -> impl Iterator<Item = usize> {
        self.links.iter().map(|link| link.peer)
    }

    pub fn neighbour_heights(&self) -> impl Iterator<Item = Height> {
        self.links.iter().filter_map(|link| link.height)
    }

    pub fn has_neighbours(&self) -> bool {
        self.neighbour_heights().next().is_some()
    }

    pub fn is_sink(&self) -> bool {
        self.ways_down == 0 && !self.own.leads()
    }

    pub fn add_link(&mut self, peer: usize) {
        if let Err(index) = self.find_link(peer) {
            self.links.insert(index, Link { peer, height: None });
        }
    }

    pub fn remove_link(&mut self, peer: usize) {
        if let Ok(index) = self.find_link(peer) {
            let link = self.links.remove(index);
            self.ways_down -= usize::from(self.is_way_down(link.height));
        }
    }

    pub fn remove_all_links(&mut self) {
        self.links.clear();
        self.ways_down = 0;
    }

    /// Records a peer's height. Returns false, and records nothing, if there is no link to that peer.
    pub fn record_height(&mut self, peer: usize, height: Height) -> bool {
        let Ok(index) = self.find_link(peer) else { return false };
        let former = self.links[index].height.replace(height);
        self.ways_down += usize::from(self.is_way_down(Some(height)));
        self.ways_down -= usize::from(self.is_way_down(former));
        true
    }

    /// The index of the link to a peer, or else the index at which it would go.
    fn find_link(&self, peer: usize) -> Result<usize, usize> {
        self.links.binary_search_by_key(&peer, |link| link.peer)
    }

    fn is_way_down(&self, peer_height: Option<Height>) -> bool {
        peer_height.is_some_and(|other| self.own.drains_to(&other))
    }
}
