//! Seeded histories in which the platform, the senders, the origins and the operator all misbehave.
//! `HOOKWARD_LONG=1` runs many more, and `HOOKWARD_SEED` repeats one.

mod bugs;
mod judge;
mod samples;
mod steps;
mod world;

use std::collections::BTreeMap;
use std::env;
use std::sync::Mutex;
use std::thread::{available_parallelism, scope};

use bugs::Bug;
use judge::Breach;
use world::World;

use crate::cloud::simulate;

const QUICK_HISTORIES: u64 = 60;
const LONG_HISTORIES: u64 = 10_000;

/// Gives the count of each kind of thing that happened.
fn run(seed: u64, bug: Option<Bug>) -> Result<BTreeMap<&'static str, u64>, Breach> {
    simulate(seed, async |cloud| {
        World::start(&cloud, bug).run().await?;
        Ok(cloud.tally.borrow().clone())
    })
}

#[test]
fn no_history_breaks_a_promise() {
    let histories = if super::is_long() { LONG_HISTORIES } else { QUICK_HISTORIES };
    if let Ok(seed) = env::var("HOOKWARD_SEED") {
        return println!("{:#?}", run(seed.parse().expect("a number"), None).unwrap());
    }
    let threads = if super::is_long() { available_parallelism().unwrap().get() } else { 1 };
    let seen = Mutex::new(BTreeMap::<&str, u64>::new());
    let run_from = |first: usize| {
        for seed in (0..histories).skip(first).step_by(threads) {
            let counts = run(seed, None).unwrap_or_else(|it| panic!("seed {seed}: {it:?}"));
            for (what, count) in counts {
                *seen.lock().unwrap().entry(what).or_default() += count;
            }
        }
    };
    scope(|scope| (0..threads).for_each(|first| drop(scope.spawn(move || run_from(first)))));
    let seen = seen.into_inner().unwrap();
    println!("{histories} histories: {seen:#?}");

    // A simulation in which nothing goes wrong would pass as well.
    for what in [
        "delivered",
        "dead",
        "filtered",
        "erased",
        "duplicate",
        "revived",
        "refused",
        "crash",
        "lost alarm",
        "week-long outage",
        "pause",
        "replay",
        "deploy",
        "from the feed",
        "from the quarantine",
    ] {
        assert!(seen.contains_key(what), "no history had a case of: {what}");
    }
}

#[test]
fn planted_bugs_are_caught() {
    for (bug, breach) in [
        (Bug::NoRollback, Breach::Lost),
        (Bug::NoOutboxRow, Breach::Lost),
        (Bug::AcknowledgesFailedWrites, Breach::Lost),
        (Bug::AlarmNeverSet, Breach::Lost),
        (Bug::ForgetsKeys, Breach::AcceptedTwice),
        (Bug::CountsNotSaved, Breach::CountsDisagree),
        (Bug::ErasureKeepsBody, Breach::NotErased),
        (Bug::PermitsUnlimited, Breach::TooManyInFlight),
        (Bug::CursorPassesUnstoredEvents, Breach::Lost),
        (Bug::ReverifyDropsUnstoredRequests, Breach::Lost),
        (Bug::ShardCountNotChecked, Breach::AcceptedTwice),
        (Bug::HubTakesSilenceForDone, Breach::NotErased),
        (Bug::ErasureSkipsQuarantine, Breach::NotErased),
    ] {
        let seed = (0..QUICK_HISTORIES).find(|seed| run(*seed, Some(bug)) == Err(breach));
        println!("{bug:?}: seed {}", seed.unwrap_or_else(|| panic!("{bug:?} went unnoticed")));
    }
}
