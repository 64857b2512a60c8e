//! The real binaries, with real gRPC and a real PostgreSQL that each test starts for itself.

mod browser;
mod built_in;
mod chaos;
mod codingame;
mod comparing;
mod controls;
mod database;
mod farm;
mod faults;
mod languages;
mod machine;
mod managing;
mod mock;
mod on_finish;
mod opponents;
mod page;
mod parameters;
mod programs;
mod protocol;
mod proxy;
mod ranking;
#[path = "../../../worker/runner/tests/codingame/jar.rs"]
mod referee_jar;
mod referees;
mod revisions;
mod running;
mod sandbox;
mod security;
mod serving;
mod short_turns;
mod trust;
mod viewer;
mod web;
