//! The routes under `/admin`: who may call them, and which handler answers.

mod destinations;
mod events;
mod input;
mod jobs;
mod refusal;
mod sources;

use std::rc::Rc;

use hookward_config::{Problem, Token};
use hookward_verify::Headers as _;
use serde::de::DeserializeOwned;
use wasm_bindgen::{JsCast, JsValue};
use worker::web_sys::{Request, Response};

use super::host::{self, Headers};
use super::reply::Reply;
use super::settings::Settings;
use super::survey::Visit;
use crate::admin::metrics;
use crate::admin::status::Status;
use crate::hub::Layout;
use crate::protocol::{Call, HubCall};
use refusal::{Refusal, Result};

pub struct Admin {
    settings: Rc<Settings>,
    request: Request,
    method: String,
    query: String,
}

/// A body is passed on as the stream that its object sends, so that it is not held here too.
enum Answer {
    Made(Reply),
    Passed(Response),
}

impl Admin {
    pub fn new(settings: Rc<Settings>, request: Request, method: &str, url: &str) -> Self {
        let query = url.split_once('?').map_or("", |(_, query)| query).to_owned();
        Self { settings, request, method: method.to_owned(), query }
    }

    pub async fn serve(self, path: String, request_id: String) -> Result<JsValue, JsValue> {
        let segments: Vec<_> = path.trim_end_matches('/').split('/').skip(2).collect();
        match self.answer(&path, &segments).await {
            Ok(Answer::Made(reply)) => reply.private().send(),
            Ok(Answer::Passed(response)) => Ok(response.into()),
            Err(refusal) => refusal.reply(&request_id).private().send(),
        }
    }

    async fn answer(&self, path: &str, segments: &[&str]) -> Result<Answer> {
        let operations = &self.settings.config.operations;
        let expect_token =
            operations.expect_token.as_ref().filter(|_| segments == ["api", "expectations"]);
        let tokens: Vec<_> = operations.admin_token.iter().chain(expect_token).collect();
        if tokens.is_empty() {
            return Err(Refusal::not_found());
        }
        if !matches!(segments, ["api", ..] | ["metrics"]) {
            let asset = host::dashboard_asset(path).ok_or_else(Refusal::not_found)?;
            return self.allow("GET").map(|()| Answer::Passed(asset));
        }
        self.authorise(&tokens)?;

        if let ["api", "events", id, "body"] = segments {
            self.allow("GET")?;
            return self.event_body(id).await.map(Answer::Passed);
        }
        self.route(segments).await.map(Answer::Made)
    }

    async fn route(&self, segments: &[&str]) -> Result<Reply> {
        let Some((&"api", route)) = segments.split_first() else {
            self.allow("GET")?;
            let text = metrics::render(&self.status().await?).into_bytes();
            return Ok(Reply::new(200, "text/plain; version=0.0.4; charset=utf-8", text));
        };
        // Ignoring `?dryRun=true` on a route that reads its body would do the real thing.
        let takes_query =
            self.method == "GET" && matches!(route, ["events"] | ["sources", _, "quarantine"]);
        if !takes_query && !self.query.is_empty() {
            return Err(Refusal::invalid("this route takes no query; options go in a JSON body"));
        }
        match (self.method.as_str(), route) {
            ("GET", ["status"]) => Ok(Reply::json(200, &self.status().await?)),
            ("GET", ["events"]) => self.list_events().await,
            ("GET", ["events", id]) => self.show_event(id).await,
            ("POST", ["events", id, "replay"]) => self.replay_event(id).await,
            ("POST", ["replays"]) => self.start_replay().await,
            ("GET", ["replays", id]) => self.show_job("replay", id).await,
            ("POST", ["erasures"]) => self.start_erasure().await,
            ("GET", ["erasures"]) => self.list_erasures().await,
            ("GET", ["erasures", id]) => self.show_job("erasure", id).await,
            ("POST", ["destinations", name, "pause"]) => self.pause(name, true).await,
            ("POST", ["destinations", name, "resume"]) => self.pause(name, false).await,
            ("POST", ["destinations", name, "abandon"]) => self.abandon(name).await,
            ("POST", ["expectations"]) => self.expect().await,
            ("POST", ["sources", name, "poll"]) => self.poll(name).await,
            ("GET", ["sources", name, "quarantine"]) => self.list_quarantine(name).await,
            ("DELETE", ["sources", name, "quarantine"]) => self.clear_quarantine(name).await,
            ("POST", ["sources", name, "quarantine", "reverify"]) => self.reverify(name).await,
            _ => Err(allowed_methods(route).map_or_else(Refusal::not_found, Refusal::wrong_method)),
        }
    }

    fn authorise(&self, tokens: &[&Result<Token, Problem>]) -> Result<()> {
        let headers: Headers = self.request.headers().unchecked_into();
        let header = headers.get("authorization").unwrap_or_default();
        let (scheme, presented) = header.split_once(' ').unwrap_or_default();
        let matches = |token: &Token| {
            scheme.eq_ignore_ascii_case("bearer") && token.matches(presented.trim())
        };
        if tokens.iter().any(|token| token.as_ref().is_ok_and(matches)) {
            return Ok(());
        }
        Err(match tokens.iter().find_map(|token| token.as_ref().err()) {
            Some(problem) => Refusal::new(503, problem.code.as_str(), problem.to_string()),
            None => Refusal::unauthorized(),
        })
    }

    fn allow(&self, method: &'static str) -> Result<()> {
        if self.method == method { Ok(()) } else { Err(Refusal::wrong_method(method)) }
    }

    async fn ask<T: DeserializeOwned>(&self, call: Call) -> Result<T> {
        let address = call.address();
        self.settings.ask(call).await.map_err(|fault| Refusal::unreachable(&address, &fault))
    }

    async fn layout(&self) -> Result<Layout> {
        self.ask(Call::Hub(HubCall::Layout {})).await
    }

    async fn status(&self) -> Result<Status> {
        let layout = self.layout().await?;
        let survey = self.settings.survey(layout.shards.clone(), Visit::Look).await;
        Refusal::unless_all_answered(survey.unreachable.clone())?;
        Ok(Status::new(&self.settings.config, &layout, &survey, host::now()))
    }

    /// A source that is configured or has events stored.
    fn known_source(&self, layout: &Layout, name: &str) -> Result<String> {
        let name = name.trim().to_lowercase();
        match self.settings.config.lookup(&name).is_some() || layout.sources.contains_key(&name) {
            true => Ok(name),
            false => Err(Refusal::unknown_source()),
        }
    }
}

fn allowed_methods(route: &[&str]) -> Option<&'static str> {
    match route {
        ["status" | "events"] | ["events" | "replays" | "erasures", _] => Some("GET"),
        ["erasures"] => Some("GET, POST"),
        ["sources", _, "quarantine"] => Some("GET, DELETE"),
        ["replays" | "expectations"]
        | ["events", _, "replay"]
        | ["destinations", _, "pause" | "resume" | "abandon"]
        | ["sources", _, "poll"]
        | ["sources", _, "quarantine", "reverify"] => Some("POST"),
        _ => None,
    }
}
