//! Tenants over time: how long a copy is trusted, and what lookups cost.

use std::rc::Rc;

use futures_util::future::{join, join_all};
use hookward_config::{MINUTE, SECOND};
use serde_json::{Value, json};

use super::rig::{Origin, SECRETS, vars};
use crate::cloud::{Cloud, Faults, simulate, sleep};
use crate::testing::{SOURCE, body};

fn with_tenants() -> Value {
    let mut vars = vars(json!({ "tenants": true }), json!({ "app": {} }));
    vars["SOURCES"][SOURCE].as_object_mut().unwrap().remove("secrets");
    vars["TENANT_KEY"] = json!("the tenant key of the native tests");
    vars
}

impl Cloud {
    async fn put_tenant(&self, name: &str, secret: usize) -> u16 {
        let route = format!("sources/{SOURCE}/tenants/{name}");
        self.admin("PUT", &route, json!({ "secrets": [SECRETS[secret]] })).await.status
    }

    async fn send_as(&self, name: &str, secret: usize) -> u16 {
        let id = self.rng.borrow_mut().u64(..).to_string();
        let event = body(&id, "report.completed", &id);
        self.send_to(&format!("{SOURCE}/{name}"), secret, &event).await.status
    }

    fn tenant_calls(&self) -> u64 {
        self.objects("tenants/").iter().map(|slot| slot.requests.get()).sum()
    }
}

async fn start(cloud: &Rc<Cloud>, tenants: usize) {
    Origin::start(cloud, with_tenants());
    for index in 0..tenants {
        assert_eq!(cloud.put_tenant(&format!("t{index}"), 0).await, 200);
    }
}

#[test]
fn what_is_removed_stops_within_a_minute_even_under_steady_traffic() {
    simulate(1, async |cloud| {
        start(&cloud, 3).await;
        for name in ["t0", "t1", "t2"] {
            assert_eq!(cloud.send_as(name, 0).await, 200);
        }
        cloud.put_tenant("t0", 1).await;
        cloud.admin("DELETE", &format!("sources/{SOURCE}/tenants/t1"), Value::Null).await;
        for _ in 0..59 {
            assert_eq!(cloud.send_as("t2", 0).await, 200);
            sleep(SECOND).await;
        }
        assert_eq!((cloud.send_as("t0", 0).await, cloud.send_as("t1", 0).await), (401, 404));
    });
}

#[test]
fn a_busy_isolate_soon_needs_one_lookup_for_all_its_tenants() {
    simulate(1, async |cloud| {
        start(&cloud, 2000).await;
        let before = cloud.tenant_calls();
        for index in (0..2000).rev() {
            assert_eq!(cloud.send_as(&format!("t{index}"), 0).await, 200);
            sleep(50).await;
        }
        // Nine pages, a lookup every 30 s, and a report every 10 s.
        let calls = cloud.tenant_calls() - before;
        assert!(calls <= 9 + 5 + 13, "{calls} calls");
    });
}

#[test]
fn a_long_flood_is_rationed_and_refuses_no_real_tenant_for_good() {
    simulate(1, async |cloud| {
        start(&cloud, 1).await;
        let (before, rows) = (cloud.tenant_calls(), cloud.rows_written());
        let began = cloud.now();
        let lane = async |lane: usize| {
            while cloud.now() < began + 2 * MINUTE {
                let (name, status) = if lane == 0 { ("t0", 401) } else { ("nobody", 404) };
                assert_eq!(cloud.send_as(name, 2).await, status);
            }
        };
        join_all((0..8).map(lane)).await;
        let (calls, rows) = (cloud.tenant_calls() - before, cloud.rows_written() - rows);
        assert!(calls <= 41 + 2 * 120 + 2 * 13, "{calls} calls");
        assert!(rows <= 60, "{rows} rows");

        let crowd = join_all((0..1000).map(|_| cloud.send_as("nobody", 2)));
        let (crowd, known) = join(crowd, cloud.send_as("t0", 0)).await;
        assert_eq!(known, 200);
        assert!(crowd.contains(&503) && crowd.iter().all(|status| matches!(status, 404 | 503)));
    });
}

#[test]
fn refusals_that_could_not_be_handed_in_go_with_the_next_flush() {
    simulate(1, async |cloud| {
        start(&cloud, 1).await;
        assert_eq!(cloud.send_as("t0", 2).await, 401);
        cloud.faults.set(Faults { one_step_in: 1, ..Faults::default() });
        sleep(20 * SECOND).await;
        cloud.faults.take();

        assert_eq!(cloud.send_as("t0", 2).await, 401);
        sleep(20 * SECOND).await;
        let tenant = cloud.get(&format!("sources/{SOURCE}/tenants/t0")).await;
        assert_eq!(tenant["rejected"]["signature_mismatch"]["count"], 2);
    });
}

#[test]
fn a_secret_that_has_been_put_is_never_refused_whatever_fails() {
    for seed in 0..8 {
        simulate(seed, async |cloud| {
            start(&cloud, 0).await;
            cloud.faults.set(Faults { one_step_in: 40, one_call_in: 6, alarms_late_by: 0 });
            let customer = async |index: usize| {
                let (name, mut accepted) = (format!("t{index}"), 0);
                assert!(matches!(cloud.send_as(&name, 0).await, 404 | 503));
                for secret in [0, 1, 0, 2] {
                    while cloud.put_tenant(&name, secret).await != 200 {}
                    let status = cloud.send_as(&name, secret).await;
                    assert!(matches!(status, 200 | 503), "{status} with seed {seed}");
                    accepted += usize::from(status == 200);
                }
                accepted
            };
            let accepted: usize = join_all((0..10).map(customer)).await.into_iter().sum();
            assert!(accepted >= 10, "{accepted} with seed {seed}");
        });
    }
}
