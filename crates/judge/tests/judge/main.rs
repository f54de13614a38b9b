//! The judge, on plans that no engine has made.

mod simulation;
mod takeovers;
