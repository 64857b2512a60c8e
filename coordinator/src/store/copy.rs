//! Rows in the binary format of `COPY`, which is the cheapest way into PostgreSQL.

use anyhow::{Result, anyhow};
use sqlx::encode::IsNull;
use sqlx::postgres::PgArgumentBuffer;
use sqlx::{Encode, PgConnection, Postgres};

use super::outage::plain;

const HEADER: &[u8] = b"PGCOPY\n\xFF\r\n\0\0\0\0\0\0\0\0\0";

pub type Field<'a> = &'a (dyn Encode<'a, Postgres> + Sync);

#[derive(Default)]
pub struct Copy(PgArgumentBuffer);

impl Copy {
    /// Each field must have exactly its column's type.
    pub fn add(&mut self, fields: &[Field]) -> Result<()> {
        if self.0.is_empty() {
            self.0.extend(HEADER);
        }
        self.0.extend((fields.len() as i16).to_be_bytes());
        for field in fields {
            let start = self.0.len() + 4;
            self.0.resize(start, 0);
            let length = match field
                .encode_by_ref(&mut self.0)
                .map_err(|error| anyhow!(error))?
            {
                IsNull::Yes => -1,
                IsNull::No => (self.0.len() - start) as i32,
            };
            self.0[start - 4..start].copy_from_slice(&length.to_be_bytes());
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `target` is a table of the schema, with its columns.
    pub async fn store(mut self, connection: &mut PgConnection, target: &str) -> Result<()> {
        if !self.is_empty() {
            self.0.extend((-1_i16).to_be_bytes());
            let statement = format!("COPY tunefarm_data.{target} FROM STDIN (FORMAT binary)");
            let mut copy = connection.copy_in_raw(&statement).await.map_err(plain)?;
            copy.send(&self.0[..]).await.map_err(plain)?;
            copy.finish().await.map_err(plain)?;
        }
        Ok(())
    }
}
