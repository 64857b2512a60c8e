//! Calls a coordinator on another machine.
//!
//! A coordinator of release 0.1.0 has no `Experiments` service. It answers UNIMPLEMENTED, and the
//! call is then repeated with the JSON calls of the `Admin` service.

use std::fs::File;
use std::io::Read;
use std::iter;

use anyhow::{Context, Result, anyhow};
use serde::de::DeserializeOwned;
use tonic::{Code, Response, Status};
use tunefarm_cli::input::BadInput;
use tunefarm_cli::text::printable_lines;
use tunefarm_proto::connection::{Connection, describe_status};
use tunefarm_proto::v1;
use tunefarm_proto::v1::admin_client::AdminClient;
use tunefarm_proto::v1::control_request::Action;
use tunefarm_proto::v1::experiments_client::ExperimentsClient;
use tunefarm_proto::v1::show_request::Part;
use tunefarm_runner::Digest;

use crate::config::{Request, StoredExperiment};
use crate::model::{
    Control, ExperimentProgress, ExperimentStatus, InterimResult, Summary, WorkerStatus,
};
use crate::server::{Convert, MAX_ADMIN_MESSAGE_BYTES};
use crate::store::CHUNK_BYTES;

const BAD_RESPONSE: &str = "the coordinator's response cannot be read";

/// Its methods do what the methods of `Database` with the same names do.
pub struct Remote(pub(super) Connection);

impl Remote {
    fn admin(&self) -> AdminClient<Connection> {
        AdminClient::new(self.0.clone()).max_decoding_message_size(MAX_ADMIN_MESSAGE_BYTES)
    }

    fn experiments(&self) -> ExperimentsClient<Connection> {
        ExperimentsClient::new(self.0.clone()).max_decoding_message_size(MAX_ADMIN_MESSAGE_BYTES)
    }

    pub async fn missing_files(&self, files: &[Digest]) -> Result<Vec<Digest>> {
        let sha256 = files.iter().map(|digest| digest.0.to_vec()).collect();
        let response = body(self.admin().missing(v1::MissingRequest { sha256 }).await)?;
        let parse = |bytes: &Vec<u8>| Digest::from_bytes(bytes).context(BAD_RESPONSE);
        response.sha256.iter().map(parse).collect()
    }

    pub async fn store_file(&self, digest: Digest, mut file: File) -> Result<()> {
        let header = v1::UploadRequest {
            sha256: digest.0.to_vec(),
            piece: Vec::new(),
        };
        // A read error ends the stream early. The coordinator then refuses the file for its hash.
        let chunks = iter::from_fn(move || {
            let mut chunk = v1::UploadRequest::default();
            let mut reader = file.by_ref().take(CHUNK_BYTES as u64);
            let length = reader.read_to_end(&mut chunk.piece).ok()?;
            (length > 0).then_some(chunk)
        });
        let messages = futures_util::stream::iter(iter::once(header).chain(chunks));
        body(self.admin().upload(messages).await)?;
        Ok(())
    }

    pub async fn submit(&self, request: &Request) -> Result<()> {
        // An older coordinator accepts the experiments that it can run.
        let protocol = request.min_protocol();
        let message = v1::SubmitExperimentRequest {
            protocol,
            submission: request.to_proto(),
        };
        if body_if_implemented(self.experiments().submit_experiment(message).await)?.is_none() {
            let message = v1::SubmitRequest {
                protocol,
                json: serde_json::to_string(request)?,
            };
            body(self.admin().submit(message).await)?;
        }
        Ok(())
    }

    pub async fn control(&self, name: &str, control: Control) -> Result<()> {
        let action = match control {
            Control::Run => Action::Resume,
            Control::Paused => Action::Pause,
            Control::Cancelled | Control::Failed => Action::Cancel,
        };
        let message = v1::ControlRequest {
            experiment: name.to_owned(),
            action: action.into(),
        };
        body(self.admin().control(message).await)?;
        Ok(())
    }

    pub async fn rename(&self, name: &str, new_name: &str) -> Result<()> {
        let message = v1::RenameExperimentRequest {
            experiment: name.to_owned(),
            new_name: new_name.to_owned(),
        };
        body(self.experiments().rename_experiment(message).await).map(drop)
    }

    pub async fn delete(&self, name: &str) -> Result<()> {
        let experiment = name.to_owned();
        let message = v1::DeleteExperimentRequest { experiment };
        body(self.experiments().delete_experiment(message).await).map(drop)
    }

    pub async fn workers(&self, limit: u32) -> Result<Vec<WorkerStatus>> {
        let response = body(
            self.experiments()
                .list_workers(v1::ListWorkersRequest { limit })
                .await,
        )?;
        Convert::from_proto(response.workers).context(BAD_RESPONSE)
    }

    pub async fn quarantine(&self, name: &str, voids_verdicts: bool) -> Result<Vec<String>> {
        let worker = name.to_owned();
        let message = v1::QuarantineWorkerRequest {
            worker,
            voids_verdicts,
        };
        Ok(body(self.experiments().quarantine_worker(message).await)?.experiments)
    }

    pub async fn unquarantine(&self, name: &str) -> Result<()> {
        let worker = name.to_owned();
        let message = v1::UnquarantineWorkerRequest { worker };
        body(self.experiments().unquarantine_worker(message).await).map(drop)
    }

    pub async fn statuses(&self) -> Result<Vec<ExperimentStatus>> {
        let message = v1::ListExperimentsRequest {};
        match body_if_implemented(self.experiments().list_experiments(message).await)? {
            Some(response) => Convert::from_proto(response.statuses).context(BAD_RESPONSE),
            None => {
                let response = body(self.admin().status(v1::StatusRequest {}).await)?;
                serde_json::from_str(&response.json).context(BAD_RESPONSE)
            }
        }
    }

    pub async fn summary(&self, name: &str) -> Result<Option<Summary>> {
        let experiment = name.to_owned();
        let message = v1::GetSummaryRequest { experiment };
        match body_if_implemented(self.experiments().get_summary(message).await)? {
            Some(response) => Convert::from_proto(response.summary).context(BAD_RESPONSE),
            None => self.show_json(name, Part::Summary).await,
        }
    }

    pub async fn progress(&self, name: &str) -> Result<Option<ExperimentProgress>> {
        let experiment = name.to_owned();
        let message = v1::GetProgressRequest { experiment };
        match body_if_implemented(self.experiments().get_progress(message).await)? {
            Some(response) => Convert::from_proto(response.progress).context(BAD_RESPONSE),
            None => self.show_json(name, Part::Progress).await,
        }
    }

    /// A coordinator that does not have the call gives `None`.
    pub async fn interim_result(&self, name: &str) -> Result<Option<InterimResult>> {
        let experiment = name.to_owned();
        let message = v1::GetInterimResultRequest { experiment };
        let response = body_if_implemented(self.experiments().get_interim_result(message).await)?;
        Convert::from_proto(response.and_then(|it| it.result)).context(BAD_RESPONSE)
    }

    pub async fn stored_experiment(&self, name: &str) -> Result<Option<StoredExperiment>> {
        let experiment = name.to_owned();
        let message = v1::GetExperimentRequest { experiment };
        match body_if_implemented(self.experiments().get_experiment(message).await)? {
            Some(response) => Convert::from_proto(response.experiment).context(BAD_RESPONSE),
            None => self.show_json(name, Part::Request).await,
        }
    }

    async fn show_json<T: DeserializeOwned>(&self, name: &str, part: Part) -> Result<Option<T>> {
        let message = v1::ShowRequest {
            experiment: name.to_owned(),
            part: part.into(),
        };
        let response = body(self.admin().show(message).await)?;
        serde_json::from_str(&response.json).context(BAD_RESPONSE)
    }
}

/// The message of a response, or an error for the user.
fn body<T>(response: Result<Response<T>, Status>) -> Result<T> {
    let to_error = |status: Status| match status.code() {
        Code::InvalidArgument => BadInput::new(printable_lines(status.message())).into(),
        Code::Unavailable | Code::Unknown => {
            anyhow!("cannot reach the coordinator: {}", describe_status(&status))
        }
        _ => anyhow!("the coordinator refused: {}", describe_status(&status)),
    };
    response.map(Response::into_inner).map_err(to_error)
}

/// Returns `None` if the coordinator does not have the call.
fn body_if_implemented<T>(response: Result<Response<T>, Status>) -> Result<Option<T>> {
    match response {
        Err(status) if status.code() == Code::Unimplemented => Ok(None),
        response => body(response).map(Some),
    }
}
