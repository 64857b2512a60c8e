//! The tokens that callers must send.

use std::path::Path;

use anyhow::{Result, ensure};
use subtle::ConstantTimeEq;
use tonic::service::Interceptor;
use tonic::{Request, Status};
use tunefarm_cli::input::BadInput;
use tunefarm_proto::connection::check_token;
use tunefarm_runner::Digest;

/// What a caller may do. Each role has its own token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// May lease trials and report their results.
    Worker,
    /// May submit and control experiments, and do all that `View` may.
    Admin,
    /// May read the metrics and the web page.
    View,
}

impl Role {
    const ALL: [Self; 3] = [Self::Worker, Self::Admin, Self::View];

    /// The environment variable that can hold this role's token.
    pub fn env_var(self) -> &'static str {
        match self {
            Self::Worker => "TUNEFARM_TOKEN",
            Self::Admin => "TUNEFARM_ADMIN_TOKEN",
            Self::View => "TUNEFARM_VIEW_TOKEN",
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Worker => "worker",
            Self::Admin => "admin",
            Self::View => "view",
        }
    }

    /// Reads the token from the environment, or else from a file in the data folder. A missing file
    /// is created with a random token.
    pub fn token(self, data_dir: &Path) -> Result<String> {
        let token = match std::env::var(self.env_var()) {
            Ok(token) if !token.is_empty() => token.trim().to_owned(),
            _ => {
                let file_name = format!("{}-token", self.name());
                tunefarm_postgres::read_or_create_secret(data_dir, &file_name)?
            }
        };
        check_token(&token).map_err(|error| {
            BadInput::new(format!("{}: {error}", self.env_var())).help(error.help())
        })?;
        Ok(token)
    }
}

/// The token for the controls of the web page. A browser sends its cookies to every port of a host,
/// so it keeps this token and not the admin token, which can also run programs on the workers.
pub fn control_token(admin_token: &str) -> String {
    Digest::of(format!("controls of the web page: {admin_token}").as_bytes()).to_string()
}

/// Compares hashes in constant time, so that the timing does not even show the token's length.
fn is_same_token(given: &[u8], expected: &str) -> bool {
    let expected = Digest::of(expected.as_bytes());
    Digest::of(given).0.ct_eq(&expected.0).into()
}

/// This type has no `Debug`, so that a token cannot get into a log.
#[derive(Clone)]
pub struct Tokens {
    worker: String,
    admin: String,
    view: String,
}

impl Tokens {
    pub fn load(data_dir: &Path) -> Result<Self> {
        let tokens = Self {
            worker: Role::Worker.token(data_dir)?,
            admin: Role::Admin.token(data_dir)?,
            view: Role::View.token(data_dir)?,
        };
        ensure!(
            tokens.admin != tokens.worker && tokens.admin != tokens.view,
            BadInput::new("the admin token is the same as another token")
                .help("give each token its own value")
        );
        Ok(tokens)
    }

    pub fn get(&self, role: Role) -> &str {
        match role {
            Role::Worker => &self.worker,
            Role::Admin => &self.admin,
            Role::View => &self.view,
        }
    }

    pub fn matches(&self, role: Role, token: &[u8]) -> bool {
        is_same_token(token, self.get(role))
    }

    /// Whether this is the admin token, or the [`control_token`] that follows from it.
    pub fn gives_controls(&self, token: &[u8]) -> bool {
        self.matches(Role::Admin, token) || is_same_token(token, &control_token(&self.admin))
    }

    /// Whether the value of an `authorization` header gives the rights of `role`.
    pub fn authorizes(&self, role: Role, header: Option<&[u8]>) -> bool {
        let token = header
            .and_then(|header| header.strip_prefix(b"Bearer "))
            .unwrap_or_default();
        self.matches(role, token) || role == Role::View && self.matches(Role::Admin, token)
    }

    /// Refuses every gRPC call that does not carry the token of `role`.
    pub fn interceptor(&self, role: Role) -> impl Interceptor + Clone + use<> {
        let tokens = self.clone();
        move |request: Request<()>| {
            let header = request.metadata().get("authorization");
            let header = header.map(|value| value.as_bytes());
            if tokens.authorizes(role, header) {
                return Ok(request);
            }
            let needed = role.name();
            let mut roles = Role::ALL.into_iter();
            Err(
                match roles.find(|&other| tokens.authorizes(other, header)) {
                    Some(other) => Status::permission_denied(format!(
                        "this needs the {needed} token, not the {} token",
                        other.name()
                    )),
                    None => {
                        Status::unauthenticated(format!("the {needed} token is missing or wrong"))
                    }
                },
            )
        }
    }
}
