//! A Durable Object's SQLite storage.

use js_sys::Uint8Array;
use wasm_bindgen::JsValue;
use worker::{SqlStorage, SqlStorageValue, State};

use super::host;
use crate::Time;
use crate::fault::{Fault, Result};
use crate::store::{Param, Sql, Value};

pub struct Storage {
    storage: worker::Storage,
    sql: SqlStorage,
}

impl Storage {
    pub fn of(state: &State) -> Self {
        let storage = state.storage();
        Self { sql: storage.sql(), storage }
    }

    pub async fn alarm(&self) -> Result<Option<Time>> {
        self.storage.get_alarm().await.map_err(failed)
    }

    pub fn set_alarm(&self, time: Time) -> Result<()> {
        host::set_alarm(self.storage.as_raw(), time as f64).map_err(threw)
    }
}

impl Sql for Storage {
    fn query(&self, statement: &str, params: &[Param]) -> Result<Vec<Vec<Value>>> {
        let params: Vec<_> = params.iter().map(to_js).collect();
        let cursor = self.sql.exec_raw(statement, params).map_err(failed)?;
        // `raw` is the one way to read a cursor that reports errors instead of throwing them.
        cursor
            .raw()
            .map(|row| Ok(row.map_err(failed)?.into_iter().map(from_js).collect()))
            .collect()
    }

    fn transaction(&self, work: &mut dyn FnMut() -> bool) -> Result<()> {
        host::transact(self.storage.as_raw(), &mut || work()).map_err(threw)
    }
}

fn to_js(param: &Param) -> JsValue {
    match *param {
        Param::Null => JsValue::NULL,
        Param::Integer(number) => (number as f64).into(),
        Param::Text(text) => text.into(),
        Param::Blob(bytes) => Uint8Array::from(bytes).into(),
    }
}

fn from_js(value: SqlStorageValue) -> Value {
    match value {
        SqlStorageValue::Null => Value::Null,
        SqlStorageValue::Boolean(flag) => Value::Integer(flag.into()),
        SqlStorageValue::Integer(number) => Value::Integer(number),
        SqlStorageValue::Float(number) => Value::Integer(number as i64),
        SqlStorageValue::String(text) => Value::Text(text),
        SqlStorageValue::Blob(bytes) => Value::Blob(bytes),
    }
}

fn failed(error: worker::Error) -> Fault {
    Fault::Storage(error.to_string())
}

fn threw(thrown: JsValue) -> Fault {
    Fault::Storage(host::message(&thrown))
}
