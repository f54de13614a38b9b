//! Pairs the elements of two lists through their hashes.

/// Reassigning pairs is cubic in the elements that share a hash. Without it, the worst is a change that is none.
const MOST_TO_REASSIGN: usize = 64;
/// Ranking by likeness is quadratic. Without it, elements that share a hash pair in order.
const MOST_TO_RANK: usize = 64 * 64;

pub(super) struct Matching {
    /// For each new element, its old one.
    pub(super) old_of: Vec<Option<usize>>,
    /// For each old element, its new one.
    pub(super) new_of: Vec<Option<usize>>,
    /// For each new element, an old one that was found to be the very same, and need not be read again.
    pub(super) twin_of: Vec<Option<usize>>,
}

impl Matching {
    pub(super) fn new(old_count: usize, new_count: usize) -> Self {
        Matching { old_of: vec![None; new_count], new_of: vec![None; old_count], twin_of: Vec::new() }
    }

    fn join(&mut self, old: usize, new: usize) {
        self.old_of[new] = Some(old);
        self.new_of[old] = Some(new);
    }

    /// Calls `visit` with the unpaired old and new elements of each hash.
    fn by_hash(&mut self, hash: [&dyn Fn(usize) -> u64; 2], mut visit: impl FnMut(&mut Self, &[usize], &[usize])) {
        let sorted = |partners: &[Option<usize>], hash: &dyn Fn(usize) -> u64| -> (Vec<u64>, Vec<usize>) {
            let mut free: Vec<_> =
                (0..partners.len()).filter(|i| partners[*i].is_none()).map(|i| (hash(i), i)).collect();
            free.sort_unstable();
            free.into_iter().unzip()
        };
        let ((old_hashes, old), (new_hashes, new)) = (sorted(&self.new_of, hash[0]), sorted(&self.old_of, hash[1]));
        let (mut old_start, mut new_start, mut runs) = (0, 0, Vec::new());
        for run in new_hashes.chunk_by(|a, b| a == b) {
            old_start += old_hashes[old_start..].iter().take_while(|hash| **hash < run[0]).count();
            let count = old_hashes[old_start..].iter().take_while(|hash| **hash == run[0]).count();
            runs.push((&old[old_start..old_start + count], &new[new_start..new_start + run.len()]));
            new_start += run.len();
        }
        // In the order of their hashes, the elements of a large set would each miss the cache.
        runs.sort_unstable_by_key(|(_, news)| news[0]);
        runs.into_iter().for_each(|(olds, news)| visit(self, olds, news));
    }

    /// Pairs as many elements as it can that `fits` accepts.
    ///
    /// An element that leaves computed fields unset can fit several, so a first choice may have to give way.
    pub(super) fn pair_fitting(
        &mut self,
        hash: [&dyn Fn(usize) -> u64; 2],
        mut fits: impl FnMut(usize, usize) -> bool,
    ) {
        self.by_hash(hash, |this, olds, news| {
            let mut taken = 0;
            for &new in news {
                taken += olds[taken..].iter().take_while(|old| this.new_of[**old].is_some()).count();
                match olds[taken..].iter().find(|old| this.new_of[**old].is_none() && fits(**old, new)) {
                    Some(old) => this.join(*old, new),
                    None if news.len() > 1 && olds.len() <= MOST_TO_REASSIGN => {
                        this.reassign(new, olds, &mut vec![false; olds.len()], &mut fits);
                    }
                    None => {}
                }
            }
        });
    }

    fn reassign(
        &mut self,
        new: usize,
        olds: &[usize],
        seen: &mut [bool],
        fits: &mut impl FnMut(usize, usize) -> bool,
    ) -> bool {
        for (position, &old) in olds.iter().enumerate() {
            if !seen[position] && fits(old, new) {
                seen[position] = true;
                if self.new_of[old].is_none_or(|holder| self.reassign(holder, olds, seen, fits)) {
                    self.join(old, new);
                    return true;
                }
            }
        }
        false
    }

    /// Pairs the most alike first, and never two whose `likeness` is zero.
    pub(super) fn pair_alike(&mut self, hash: [&dyn Fn(usize) -> u64; 2], likeness: impl Fn(usize, usize) -> usize) {
        self.by_hash(hash, |this, olds, news| {
            let mut pairs: Vec<_> = if olds.len() * news.len() <= MOST_TO_RANK {
                olds.iter().flat_map(|old| news.iter().map(|new| (*old, *new))).collect()
            } else {
                olds.iter().copied().zip(news.iter().copied()).collect()
            };
            pairs.retain(|(old, new)| likeness(*old, *new) > 0);
            pairs.sort_by_cached_key(|(old, new)| std::cmp::Reverse(likeness(*old, *new)));
            for (old, new) in pairs {
                if this.new_of[old].is_none() && this.old_of[new].is_none() {
                    this.join(old, new);
                }
            }
        });
    }
}
