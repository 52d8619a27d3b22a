use hookward_config::SECOND;
use serde_json::json;

use super::stored;
use crate::shard::erase::wipe;
use crate::testing::{TestShard, config, hash};

/// A shard that has just taken so many events, of which six are in flight.
fn after_burst(events: usize) -> TestShard {
    let mut shard = TestShard::new(config(json!({}), json!({ "app": {} })));
    for index in 0..events {
        shard.send(&index.to_string());
    }
    assert_eq!(shard.in_flight.len(), 6);
    shard
}

fn in_outbox(shard: &TestShard) -> i64 {
    shard.db().first("SELECT count(*) FROM outbox", &[]).unwrap().unwrap()
}

fn in_flight(shard: &TestShard) -> Vec<String> {
    shard.in_flight.iter().map(|it| it.event.labels.event_id.clone().unwrap()).collect()
}

#[test]
fn a_burst_waits_in_memory_is_counted_and_leaves_in_order() {
    let mut shard = after_burst(14);
    assert_eq!(shard.core.report().unwrap().ledger.queue("app").deliveries.pending, 14);
    shard.answer(200);
    assert_eq!(in_flight(&shard), ["6", "7", "8", "9", "10", "11"]);
    assert_eq!(in_outbox(&shard), 0);
    while shard.answer(200) > 0 {}
    assert_eq!(shard.core.report().unwrap().ledger.events.delivered, 14);
}

#[test]
fn events_that_wait_long_or_are_many_move_to_the_outbox() {
    let mut shard = after_burst(8);
    shard.wait(5 * SECOND);
    assert_eq!(in_outbox(&shard), 2);

    assert_eq!(in_outbox(&after_burst(48)), 0);
    assert_eq!(in_outbox(&after_burst(49)), 49 - 6);
}

#[test]
fn a_newer_event_in_memory_does_not_pass_an_older_one_in_the_outbox() {
    let mut shard = after_burst(12);
    shard.wait(5 * SECOND);
    shard.send("late");
    shard.answer(200);
    assert_eq!(in_flight(&shard), ["6", "7", "8", "9", "10", "11"]);
    shard.answer(200);
    assert_eq!(in_flight(&shard), ["late"]);
}

#[test]
fn a_restart_loses_none_of_those_that_wait_in_memory() {
    let mut shard = after_burst(14);
    shard.restart();
    shard.wait(5 * SECOND);
    while shard.answer(200) > 0 {}
    for index in 0..14 {
        assert_eq!(shard.stored(&index.to_string()), stored("delivered", true), "{index}");
    }
    let never_cut_off = shard.core.event(hash("13")).unwrap().unwrap();
    assert_eq!(never_cut_off.delivery("app").unwrap().attempts, 1);
}

#[test]
fn an_erasure_reaches_the_bodies_and_events_in_memory() {
    let mut shard = after_burst(8);
    let leaving = shard.in_flight[0].event.clone();
    for id in ["0", "7"] {
        let mut event = shard.core.event(hash(id)).unwrap().unwrap();
        shard.apply(|core, cx| core.write(cx, |txn, _| txn.update(&mut event, wipe))).unwrap();
    }
    assert_eq!(shard.core.body_to_send(&leaving).unwrap(), None);
    shard.answer(200);
    assert_eq!(in_flight(&shard), ["6"]);
}
