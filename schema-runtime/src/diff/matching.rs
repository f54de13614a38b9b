//! Pairs the elements of two lists through their hashes.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::fingerprint::Trait;

/// Up to this many elements that share a hash are tried one by one.
const MOST_TO_TRY: usize = 16;
/// Reassigning pairs is cubic in the elements that it reaches. Without it, the worst is a change
/// that is none.
const MOST_TO_REASSIGN: usize = 64;
/// Ranking by likeness is quadratic. Without it, elements that share a hash pair in order.
const MOST_TO_RANK: usize = 64 * 64;

pub(super) struct Matching {
    /// For each new element, its old one.
    pub(super) old_of: Vec<Option<usize>>,
    /// For each old element, its new one.
    pub(super) new_of: Vec<Option<usize>>,
    /// For each new element, an old one with which it need not be compared again.
    pub(super) settled: Vec<Option<usize>>,
}

/// How the elements of one side are looked up, by their positions.
#[derive(Clone, Copy)]
pub(super) struct Keys<'k> {
    /// Elements that fit have one hash.
    pub(super) hash: &'k dyn Fn(usize) -> u64,
    /// An old element has all the traits of a new one that it fits.
    pub(super) traits: &'k dyn Fn(usize) -> Vec<Trait>,
}

/// Says whether an old element fits a new one.
type Fits<'f> = &'f mut dyn FnMut(usize, usize) -> bool;

/// The traits of some elements, each with its element, in the order of the traits.
///
/// Two such lists are walked side by side, which reads memory in order. A hash table would miss the
/// cache on each.
fn sorted_traits(positions: &[usize], keys: Keys<'_>) -> (Vec<Trait>, Vec<usize>) {
    let mut pairs = Vec::new();
    for &position in positions {
        pairs.extend((keys.traits)(position).into_iter().map(|each| (each, position)));
    }
    pairs.sort_unstable();
    pairs.into_iter().unzip()
}

/// What a new element asks of an old one.
#[derive(Clone, Default)]
struct Demand<'d> {
    /// For each of its traits but the rarest, the old elements that have it, in ascending order.
    others: Vec<&'d [usize]>,
    /// Those that have its rarest trait. `None` if it has no trait.
    candidates: Option<&'d [usize]>,
}

impl<'d> Demand<'d> {
    fn add(&mut self, holders: &'d [usize]) {
        match self.candidates {
            Some(rarest) if rarest.len() <= holders.len() => self.others.push(holders),
            _ => self.others.extend(self.candidates.replace(holders)),
        }
    }
}

impl Matching {
    pub(super) fn new(old_count: usize, new_count: usize) -> Self {
        Matching {
            old_of: vec![None; new_count],
            new_of: vec![None; old_count],
            settled: Vec::new(),
        }
    }

    fn join(&mut self, old: usize, new: usize) {
        self.old_of[new] = Some(old);
        self.new_of[old] = Some(new);
    }

    /// Calls `visit` with the unpaired old and new elements of each hash.
    fn by_hash(
        &mut self,
        hash: [&dyn Fn(usize) -> u64; 2],
        mut visit: impl FnMut(&mut Self, &[usize], &[usize]),
    ) {
        let sorted =
            |partners: &[Option<usize>], hash: &dyn Fn(usize) -> u64| -> (Vec<u64>, Vec<usize>) {
                let mut free: Vec<_> = (0..partners.len())
                    .filter(|i| partners[*i].is_none())
                    .map(|i| (hash(i), i))
                    .collect();
                free.sort_unstable();
                free.into_iter().unzip()
            };
        let (old_hashes, old) = sorted(&self.new_of, hash[0]);
        let (new_hashes, new) = sorted(&self.old_of, hash[1]);
        let mut old_start = 0;
        let mut new_start = 0;
        let mut runs = Vec::new();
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
    /// An element that leaves computed fields unset can fit several, so a first choice may have to
    /// give way.
    pub(super) fn pair_fitting(
        &mut self,
        old: Keys<'_>,
        new: Keys<'_>,
        mut fits: impl FnMut(usize, usize) -> bool,
    ) {
        self.by_hash([old.hash, new.hash], |this, olds, news| {
            if olds.len() > MOST_TO_TRY && news.len() > 1 {
                return this.pair_by_traits((olds, old), (news, new), &mut fits);
            }
            for &new in news {
                if !this.take_first(new, olds, &mut fits) && news.len() > 1 {
                    this.reassign(new, &|_| olds, &mut Vec::new(), &mut fits);
                }
            }
        });
    }

    /// Many share a hash where each leaves other fields unset. So each new one is sought by its
    /// rarest trait.
    fn pair_by_traits(
        &mut self,
        (olds, old): (&[usize], Keys<'_>),
        (news, new): (&[usize], Keys<'_>),
        fits: Fits<'_>,
    ) {
        let (old_traits, holders) = sorted_traits(olds, old);
        let stored_places: HashSet<u64> = old_traits.iter().map(|each| each.place).collect();
        // The new ones are in ascending order, and are all that there is where one hash has them
        // all.
        let is_dense = news.last().is_some_and(|last| last + 1 == news.len());
        let rank = |position: usize| {
            if is_dense { position } else { news.partition_point(|other| *other < position) }
        };

        let mut demands = vec![Demand::default(); news.len()];
        let mut holding = 0..0;
        let (new_traits, seekers) = sorted_traits(news, new);
        for (wanted, seeker) in
            new_traits.iter().zip(seekers).filter(|(each, _)| stored_places.contains(&each.place))
        {
            if holding.is_empty() || old_traits[holding.start] != *wanted {
                let start = holding.end
                    + old_traits[holding.end..].iter().take_while(|each| *each < wanted).count();
                holding = start
                    ..start + old_traits[start..].iter().take_while(|each| *each == wanted).count();
            }
            demands[rank(seeker)].add(&holders[holding.clone()]);
        }
        let candidates_of = |new: usize| demands[rank(new)].candidates.unwrap_or(olds);
        let mut fits = |old: usize, new: usize| {
            demands[rank(new)].others.iter().all(|holders| holders.binary_search(&old).is_ok())
                && fits(old, new)
        };

        // One that says more has fewer to choose from, so it chooses first. Those with no choice
        // keep their order.
        let mut turns = news.to_vec();
        turns.sort_by_key(|new| match candidates_of(*new).len() {
            0 | 1 => (0, Reverse(0)),
            count => (count, Reverse(demands[rank(*new)].others.len())),
        });
        let mut taken_at_start: HashMap<*const usize, usize> = HashMap::default();
        for new in turns {
            let mut candidates = candidates_of(new);
            if candidates.len() > MOST_TO_TRY {
                let taken = taken_at_start.entry(candidates.as_ptr()).or_default();
                *taken += candidates[*taken..]
                    .iter()
                    .take_while(|old| self.new_of[**old].is_some())
                    .count();
                candidates = &candidates[*taken..];
            }
            if !self.take_first(new, candidates, &mut fits) {
                self.reassign(new, &candidates_of, &mut Vec::new(), &mut fits);
            }
        }
    }

    /// Pairs `new` with the first of `olds` that is free and fits.
    fn take_first(&mut self, new: usize, olds: &[usize], fits: Fits<'_>) -> bool {
        let found = olds.iter().find(|old| self.new_of[**old].is_none() && fits(**old, new));
        found.inspect(|old| self.join(**old, new)).is_some()
    }

    /// Pairs `new` with an old element whose partner can take another.
    fn reassign<'c>(
        &mut self,
        new: usize,
        candidates: &dyn Fn(usize) -> &'c [usize],
        seen: &mut Vec<usize>,
        fits: Fits<'_>,
    ) -> bool {
        if candidates(new).len() > MOST_TO_REASSIGN {
            return false;
        }
        for &old in candidates(new) {
            if seen.len() < MOST_TO_REASSIGN && !seen.contains(&old) && fits(old, new) {
                seen.push(old);
                if self.new_of[old]
                    .is_none_or(|holder| self.reassign(holder, candidates, seen, fits))
                {
                    self.join(old, new);
                    return true;
                }
            }
        }
        false
    }

    /// Pairs the most alike first, and never two whose `likeness` is zero.
    pub(super) fn pair_alike(
        &mut self,
        hash: [&dyn Fn(usize) -> u64; 2],
        likeness: impl Fn(usize, usize) -> usize,
    ) {
        self.by_hash(hash, |this, olds, news| {
            let mut pairs: Vec<_> = if olds.len() * news.len() <= MOST_TO_RANK {
                olds.iter().flat_map(|old| news.iter().map(|new| (*old, *new))).collect()
            } else {
                olds.iter().copied().zip(news.iter().copied()).collect()
            };
            pairs.retain(|(old, new)| likeness(*old, *new) > 0);
            pairs.sort_by_cached_key(|(old, new)| Reverse(likeness(*old, *new)));
            for (old, new) in pairs {
                if this.new_of[old].is_none() && this.old_of[new].is_none() {
                    this.join(old, new);
                }
            }
        });
    }
}
