//! Programs' files, stored by their hash.

use std::io::Read;

use anyhow::{Result, ensure};
use sha2::{Digest as _, Sha256};
use tunefarm_worker::input::BadInput;
use tunefarm_worker::programs::Digest;

use super::Database;
use super::outage::plain;

pub const PIECE_BYTES: usize = 1 << 20;

impl Database {
    /// Those of `files` that are not stored.
    pub async fn missing(&self, files: &[Digest]) -> Result<Vec<Digest>> {
        let missing: Vec<Vec<u8>> = sqlx::query_scalar(
            "SELECT DISTINCT wanted FROM unnest($1::bytea[]) wanted
             WHERE NOT EXISTS (SELECT FROM tunefarm_data.files WHERE sha256 = wanted)",
        )
        .bind(files.iter().map(|file| &file.0[..]).collect::<Vec<_>>())
        .fetch_all(&self.pool)
        .await
        .map_err(plain)?;
        Ok(missing
            .iter()
            .filter_map(|bytes| Digest::from_bytes(bytes))
            .collect())
    }

    /// Stores nothing unless `contents` have that hash.
    pub async fn store_file(&self, digest: Digest, mut contents: impl Read) -> Result<()> {
        let (mut transaction, mut hasher) =
            (self.pool.begin().await.map_err(plain)?, Sha256::new());
        for part in 0_i32.. {
            let mut piece = Vec::new();
            contents
                .by_ref()
                .take(PIECE_BYTES as u64)
                .read_to_end(&mut piece)?;
            hasher.update(&piece);
            let query = sqlx::query(
                "INSERT INTO tunefarm_data.files VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
            );
            query
                .bind(digest.0)
                .bind(part)
                .bind(&piece)
                .execute(&mut *transaction)
                .await
                .map_err(plain)?;
            if piece.len() < PIECE_BYTES {
                break;
            }
        }
        ensure!(
            hasher.finalize()[..] == digest.0,
            BadInput::new("a file changed while it was being stored").help("try again")
        );
        transaction.commit().await.map_err(plain)
    }

    /// `None` past the file's end, or if there is no such file.
    pub async fn piece(&self, digest: Digest, part: i32) -> Result<Option<Vec<u8>>> {
        let query = sqlx::query_scalar(
            "SELECT piece FROM tunefarm_data.files WHERE sha256 = $1 AND part = $2",
        );
        query
            .bind(digest.0)
            .bind(part)
            .fetch_optional(&self.pool)
            .await
            .map_err(plain)
    }
}
