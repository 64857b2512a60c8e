//! The `Experiments` service. Each call does to the database what the command would do on this machine.

use tonic::{Request, Response, Status};
use tunefarm_proto::v1::experiments_server::Experiments;
use tunefarm_proto::v1::{
    DeleteExperimentRequest, DeleteExperimentResponse, GetExperimentRequest, GetExperimentResponse,
    GetInterimResultRequest, GetInterimResultResponse, GetProgressRequest, GetProgressResponse,
    GetSummaryRequest, GetSummaryResponse, ListExperimentsRequest, ListExperimentsResponse,
    ListWorkersRequest, ListWorkersResponse, QuarantineWorkerRequest, QuarantineWorkerResponse,
    RenameExperimentRequest, RenameExperimentResponse, SubmitExperimentRequest,
    SubmitExperimentResponse, UnquarantineWorkerRequest, UnquarantineWorkerResponse,
};

use super::admin::{AdminService, RpcResult, error_status};
use super::convert::Convert;
use super::messages::check_protocol;
use crate::config;

#[tonic::async_trait]
impl Experiments for AdminService {
    async fn list_experiments(
        &self,
        _: Request<ListExperimentsRequest>,
    ) -> RpcResult<ListExperimentsResponse> {
        let statuses = self.database.statuses().await;
        let statuses = statuses.map_err(error_status)?.to_proto();
        Ok(Response::new(ListExperimentsResponse { statuses }))
    }

    async fn get_progress(
        &self,
        request: Request<GetProgressRequest>,
    ) -> RpcResult<GetProgressResponse> {
        let progress = self.database.progress(&request.get_ref().experiment).await;
        let progress = progress.map_err(error_status)?.to_proto();
        Ok(Response::new(GetProgressResponse { progress }))
    }

    async fn get_interim_result(
        &self,
        request: Request<GetInterimResultRequest>,
    ) -> RpcResult<GetInterimResultResponse> {
        let name = &request.get_ref().experiment;
        let result = self.database.interim_result(name).await;
        let result = result.map_err(error_status)?.to_proto();
        Ok(Response::new(GetInterimResultResponse { result }))
    }

    async fn get_summary(
        &self,
        request: Request<GetSummaryRequest>,
    ) -> RpcResult<GetSummaryResponse> {
        let summary = self.database.summary(&request.get_ref().experiment).await;
        let summary = summary.map_err(error_status)?.to_proto();
        Ok(Response::new(GetSummaryResponse { summary }))
    }

    async fn get_experiment(
        &self,
        request: Request<GetExperimentRequest>,
    ) -> RpcResult<GetExperimentResponse> {
        let name = &request.get_ref().experiment;
        let experiment = self.database.stored_experiment(name).await;
        let experiment = experiment.map_err(error_status)?.to_proto();
        Ok(Response::new(GetExperimentResponse { experiment }))
    }

    async fn submit_experiment(
        &self,
        request: Request<SubmitExperimentRequest>,
    ) -> RpcResult<SubmitExperimentResponse> {
        let request = request.into_inner();
        check_protocol(request.protocol, "command")?;
        let submission: config::Request =
            Convert::from_proto(request.submission).map_err(|error| {
                Status::invalid_argument(format!("the submission is invalid: {error:#}"))
            })?;
        let limits = submission.definition.check_limits();
        limits.map_err(|error| Status::invalid_argument(error.to_string()))?;
        self.check_and_submit(&submission).await?;
        Ok(Response::new(SubmitExperimentResponse {}))
    }

    async fn rename_experiment(
        &self,
        request: Request<RenameExperimentRequest>,
    ) -> RpcResult<RenameExperimentResponse> {
        let RenameExperimentRequest {
            experiment,
            new_name,
        } = request.get_ref();
        let renamed = self.database.rename(experiment, new_name).await;
        renamed.map_err(error_status)?;
        Ok(Response::new(RenameExperimentResponse {}))
    }

    async fn delete_experiment(
        &self,
        request: Request<DeleteExperimentRequest>,
    ) -> RpcResult<DeleteExperimentResponse> {
        let deleted = self.database.delete(&request.get_ref().experiment).await;
        deleted.map_err(error_status)?;
        Ok(Response::new(DeleteExperimentResponse {}))
    }

    async fn list_workers(
        &self,
        request: Request<ListWorkersRequest>,
    ) -> RpcResult<ListWorkersResponse> {
        let workers = self.database.workers(request.get_ref().limit.into()).await;
        let workers = workers.map_err(error_status)?.to_proto();
        Ok(Response::new(ListWorkersResponse { workers }))
    }

    async fn quarantine_worker(
        &self,
        request: Request<QuarantineWorkerRequest>,
    ) -> RpcResult<QuarantineWorkerResponse> {
        let QuarantineWorkerRequest {
            worker,
            voids_verdicts,
        } = request.into_inner();
        let experiments = self.database.quarantine(&worker, voids_verdicts).await;
        let experiments = experiments.map_err(error_status)?;
        Ok(Response::new(QuarantineWorkerResponse { experiments }))
    }

    async fn unquarantine_worker(
        &self,
        request: Request<UnquarantineWorkerRequest>,
    ) -> RpcResult<UnquarantineWorkerResponse> {
        let ended = self.database.unquarantine(&request.get_ref().worker).await;
        ended.map_err(error_status)?;
        Ok(Response::new(UnquarantineWorkerResponse {}))
    }
}
