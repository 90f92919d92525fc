//! Defragments the clusters in memory, in place. The FAT and the directories keep the disk's
//! cluster numbers; [`Places`] translates them.

use super::layout::{FIRST_CLUSTER, MOST_CLUSTERS, Table};

const NOWHERE: u16 = u16::MAX;

/// For each cluster of the disk, its index in the packed data area.
pub struct Places([u16; MOST_CLUSTERS]);

impl Places {
    /// Lays chain after chain with no gaps, in the order of their first clusters. The chains that
    /// start at `unwanted` get no place.
    pub fn plan(table: Table, unwanted: [u16; 2]) -> Self {
        let mut has_predecessor = [false; MOST_CLUSTERS];
        for next in table.allocated().filter_map(|cluster| table.next(cluster)) {
            has_predecessor[index(next)] = true;
        }

        let mut places = [NOWHERE; MOST_CLUSTERS];
        let mut next_place = 0;
        let firsts = table.allocated().filter(|&cluster| !has_predecessor[index(cluster)]);
        for first in firsts.filter(|first| !unwanted.contains(first)) {
            for cluster in table.chain(first) {
                if places[index(cluster)] != NOWHERE {
                    break; // a loop, or a cross-link into another file
                }
                places[index(cluster)] = next_place;
                next_place += 1;
            }
        }
        Self(places)
    }

    /// Where `cluster` lies after packing, if it is in use.
    pub fn of(&self, cluster: u16) -> Option<usize> {
        let place = *self.0.get(index(cluster))?;
        (place != NOWHERE).then_some(place.into())
    }

    /// Moves every cluster to its place, and returns the bytes that they then fill.
    pub fn pack(&self, data: &mut [u8], cluster_bytes: usize) -> usize {
        let bytes = |slot: usize| slot * cluster_bytes..(slot + 1) * cluster_bytes;
        // Where the present content of each slot belongs. Every swap settles one cluster for good.
        let mut bound_for = self.0;
        for slot in 0..MOST_CLUSTERS {
            while bound_for[slot] != NOWHERE && usize::from(bound_for[slot]) != slot {
                let place = usize::from(bound_for[slot]);
                if let Ok([from, to]) = data.get_disjoint_mut([bytes(slot), bytes(place)]) {
                    from.swap_with_slice(to);
                }
                bound_for.swap(slot, place);
            }
        }
        self.0.iter().filter(|&&place| place != NOWHERE).count() * cluster_bytes
    }
}

/// Out of range for the two reserved numbers.
fn index(cluster: u16) -> usize {
    cluster.wrapping_sub(FIRST_CLUSTER).into()
}
