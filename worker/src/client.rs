//! The worker's gRPC client. It retries every call until the coordinator answers or refuses.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use backon::{ConstantBuilder, ExponentialBuilder, Retryable};
use tokio::time::timeout;
use tonic::{Code, Response, Status};
use tracing::{info, warn};
use tunefarm_bot_core::packed_moves::pack;
use tunefarm_cli::input::BadInput;
use tunefarm_cli::text::threads_in_words;
use tunefarm_proto::connection::{Connection, certificate_fault, connect, describe_status};
use tunefarm_proto::v1::farm_client::FarmClient;
use tunefarm_proto::v1::work_client::WorkClient;
use tunefarm_proto::v1::{
    FetchRequest, HeartbeatRequest, LeaseRequest, LeaveRequest, ReportRequest, TrialKey,
    TrialResult, WorkAssignment, WorkLeaseRequest, WorkLeaseResponse, Worker, WorkerDetails,
};
use tunefarm_proto::{FARM_PROTOCOL_VERSION, MAX_LEASE_BYTES, MAX_MESSAGE_BYTES};
use tunefarm_runner::FileRef;

use crate::activity::Activity;
use crate::settings::Settings;

const CALL_TIMEOUT: Duration = Duration::from_secs(30);
/// How long to wait for the next piece of a file.
const PIECE_TIMEOUT: Duration = Duration::from_secs(120);

/// The pause between retries doubles from 25 ms to 1 s. Jitter makes each pause up to twice as
/// long, so that the workers do not all reconnect at the same moment.
const CALL_BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(25))
    .with_max_delay(Duration::from_secs(1))
    .with_jitter()
    .without_max_times();
const DOWNLOAD_BACKOFF: ConstantBuilder = ConstantBuilder::new()
    .with_delay(Duration::from_secs(2))
    .without_max_times();

#[derive(Clone, Copy, PartialEq)]
enum ConnectionState {
    Unknown,
    Connected,
    Disconnected,
}

#[derive(Debug, thiserror::Error)]
#[error("the connection broke during a download")]
struct DownloadInterrupted;

pub struct Client {
    url: String,
    grpc: FarmClient<Connection>,
    work: WorkClient<Connection>,
    /// Describes this worker in a lease request. Only that request needs the list of bots.
    worker_with_bots: Worker,
    /// Describes this worker in all other requests.
    worker: Worker,
    /// Used to log only when the state changes, and not on every retry.
    state: Mutex<ConnectionState>,
    /// Whether the last lease came from a coordinator of protocol 2 or later.
    accepts_packed_moves: AtomicBool,
}

impl Client {
    pub fn new(settings: &Settings, worker: Worker) -> Result<Self, BadInput> {
        let connection = connect(&settings.coordinator, settings.pin, &settings.token)
            .map_err(|error| BadInput::new(&error).help(error.help()))?;
        Ok(Self {
            url: settings.coordinator.trim().to_owned(),
            work: WorkClient::new(connection.clone()).max_decoding_message_size(MAX_LEASE_BYTES),
            grpc: FarmClient::new(connection).max_decoding_message_size(MAX_MESSAGE_BYTES),
            worker: Worker {
                bots: Default::default(),
                protocol: FARM_PROTOCOL_VERSION,
                ..worker.clone()
            },
            worker_with_bots: worker,
            state: Mutex::new(ConnectionState::Unknown),
            accepts_packed_moves: AtomicBool::new(false),
        })
    }

    pub async fn lease(&self, details: &WorkerDetails) -> Result<WorkLeaseResponse> {
        self.call(|grpc| async move {
            let request = WorkLeaseRequest {
                worker: Some(self.worker_with_bots.clone()),
                details: Some(details.clone()),
            };
            match self.work.clone().lease(request).await {
                Err(status) if status.code() == Code::Unimplemented => {
                    self.accepts_packed_moves.store(false, Ordering::Relaxed);
                    self.lease_from_farm(grpc).await
                }
                response => {
                    response.inspect(|_| self.accepts_packed_moves.store(true, Ordering::Relaxed))
                }
            }
        })
        .await
    }

    /// Leases from a coordinator that speaks only protocol 1.
    async fn lease_from_farm(
        &self,
        mut grpc: FarmClient<Connection>,
    ) -> Result<Response<WorkLeaseResponse>, Status> {
        let worker = Some(Worker {
            protocol: FARM_PROTOCOL_VERSION,
            ..self.worker_with_bots.clone()
        });
        let response = grpc.lease(LeaseRequest { worker }).await?.into_inner();
        let assignments = response
            .assignments
            .into_iter()
            .map(|assignment| WorkAssignment {
                setup: assignment.setup,
                trials: assignment.trials,
                options: None,
            });
        Ok(Response::new(WorkLeaseResponse {
            assignments: assignments.collect(),
            notice: response.notice,
        }))
    }

    pub async fn report(&self, results: &[TrialResult]) -> Result<()> {
        self.call(|mut grpc| async move {
            let mut results = results.to_vec();
            if self.accepts_packed_moves.load(Ordering::Relaxed) {
                for game in results.iter_mut().flat_map(|result| &mut result.games) {
                    game.moves = game.moves.take().map(pack);
                }
            }
            let request = ReportRequest {
                worker: Some(self.worker.clone()),
                results,
            };
            grpc.report(request).await
        })
        .await?;
        Ok(())
    }

    /// Renews the leases on the trials that `leased` returns, which is called again for each retry.
    /// Returns those of the trials that the coordinator no longer needs.
    pub async fn heartbeat(&self, leased: &impl Fn() -> Vec<TrialKey>) -> Result<Vec<TrialKey>> {
        let response = self.call(|mut grpc| async move {
            let request = HeartbeatRequest {
                worker: Some(self.worker.clone()),
                held: leased(),
            };
            grpc.heartbeat(request).await
        });
        Ok(response.await?.unwanted)
    }

    pub async fn leave(&self) -> Result<()> {
        self.call(|mut grpc| async move {
            let worker = Some(self.worker.clone());
            grpc.leave(LeaveRequest { worker }).await
        })
        .await?;
        Ok(())
    }

    /// Downloads `file` into what `create` returns. If the connection breaks, the download starts
    /// again. The worker is busy while the coordinator sends, but not while it is unreachable.
    pub async fn fetch<W: Write>(
        &self,
        file: &FileRef,
        create: impl Fn() -> io::Result<W>,
        activity: &Activity,
    ) -> Result<W> {
        (|| async { self.fetch_once(file, create()?, activity).await })
            .retry(DOWNLOAD_BACKOFF)
            .when(|error| error.is::<DownloadInterrupted>())
            .await
    }

    async fn fetch_once<W: Write>(
        &self,
        file: &FileRef,
        mut download: W,
        activity: &Activity,
    ) -> Result<W> {
        let response = self.call(|mut grpc| async move {
            let sha256 = file.digest.0.to_vec();
            grpc.fetch(FetchRequest { sha256 }).await
        });
        let mut pieces = response.await?;
        let _busy = activity.begin();
        let mut received_bytes = 0;
        loop {
            match timeout(PIECE_TIMEOUT, pieces.message()).await {
                Ok(Ok(Some(message))) => {
                    received_bytes += message.piece.len() as u64;
                    ensure!(
                        received_bytes <= file.bytes,
                        "the file is larger than its declared size"
                    );
                    download.write_all(&message.piece)?;
                }
                Ok(Ok(None)) => return Ok(download),
                Ok(Err(_)) | Err(_) => bail!(DownloadInterrupted),
            }
        }
    }

    /// Calls `send` until it succeeds, or fails in a way that a retry cannot fix.
    async fn call<T, F: Future<Output = Result<Response<T>, Status>>>(
        &self,
        send: impl Fn(FarmClient<Connection>) -> F,
    ) -> Result<T> {
        let url = &self.url;
        let send_once = || async {
            timeout(CALL_TIMEOUT, send(self.grpc.clone()))
                .await
                .unwrap_or_else(|_| Err(Status::deadline_exceeded("it does not answer")))
        };
        let result = send_once
            .retry(CALL_BACKOFF)
            .when(is_temporary)
            .notify(|status, _| {
                if self.change_state(ConnectionState::Disconnected) {
                    warn!("cannot reach {url}, retrying: {}", describe_status(status));
                }
            })
            .await;
        match result {
            Ok(response) => {
                if self.change_state(ConnectionState::Connected) {
                    let threads = threads_in_words(self.worker.threads as usize);
                    info!("working for {url} on {threads}");
                }
                Ok(response.into_inner())
            }
            Err(status) if certificate_fault(&status).is_some() => {
                bail!("will not work for {url}: {}", describe_status(&status))
            }
            Err(status) => bail!("{url} refused this worker: {}", describe_status(&status)),
        }
    }

    /// Returns whether the state was different before.
    fn change_state(&self, new_state: ConnectionState) -> bool {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        std::mem::replace(&mut *state, new_state) != new_state
    }
}

/// Whether a call that failed with `status` may succeed later.
fn is_temporary(status: &Status) -> bool {
    let is_refusal = matches!(
        status.code(),
        Code::Unauthenticated
            | Code::PermissionDenied
            | Code::InvalidArgument
            | Code::FailedPrecondition
            | Code::NotFound
            | Code::Unimplemented
    );
    !is_refusal && certificate_fault(status).is_none()
}

#[cfg(test)]
mod tests {
    use backon::BackoffBuilder;

    use super::*;

    #[test]
    fn retries_go_on_for_ever_with_pauses_that_double_up_to_two_seconds() {
        let pauses: Vec<Duration> = CALL_BACKOFF.build().take(10_000).collect();
        assert_eq!(pauses.len(), 10_000);
        let mut min_ms: u128 = 25;
        for pause in pauses {
            // One millisecond allows for rounding, because backon computes with `f32`.
            assert!((min_ms - 1..=2 * min_ms).contains(&pause.as_millis()));
            min_ms = (2 * min_ms).min(1000);
        }
    }

    /// Without its `std` feature, backon gives every worker the same jitter.
    #[test]
    fn two_workers_do_not_pause_for_the_same_times() {
        let pauses = || CALL_BACKOFF.build().take(10).collect::<Vec<_>>();
        assert_ne!(pauses(), pauses());
    }
}
