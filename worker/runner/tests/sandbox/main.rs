//! What programs may and may not do in the sandbox, as several users and on several kernels.
#![cfg(target_os = "linux")]

mod experiment;
mod forbidden;
mod kernels;
mod languages;
mod limits;
mod machine;
mod paths;
mod values;
