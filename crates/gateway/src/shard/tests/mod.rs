mod dispatch;
mod fresh;
mod list;
mod migration;
mod purge;

pub fn stored(state: &str, has_body: bool) -> Option<(String, bool)> {
    Some((state.to_owned(), has_body))
}
