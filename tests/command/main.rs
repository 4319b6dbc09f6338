//! The command as users meet it: each test writes files into a folder of its own and runs cverify there.

#[path = "../common/mod.rs"]
mod common;
mod formats;
mod inputs;
mod kernel;
mod limits;
mod manual;
mod models;
mod nets;
mod outputs;
mod projects;
mod proofs;
mod scans;
mod tasks;
mod text;
mod weak_memory;

use std::fs;
use std::process::Command;

use common::{Ended, Folder, assert_contains, items, text};
use serde_json::Value;

/// Lines 5 and 7 can each divide by zero.
const TWO_FAULTS: &str = "\
extern int __VERIFIER_nondet_int(void);
unsigned result;
int main(void) {
  unsigned divisor = __VERIFIER_nondet_int();
  if (__VERIFIER_nondet_int()) result = 6 / divisor;
  else
    result = 8 % divisor;
}
";

const STEPS: &str = "\
int level;
void raise_by(int amount) {
  level += amount;
}
int main(void) {
  raise_by(2);
  raise_by(3);
  return 0;
}
";

const RACE: &str = "\
#include <pthread.h>
int shared;
void *writer(void *unused) {
  shared = 1;
  return 0;
}
int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, writer, 0);
  shared = 2;
  pthread_exit(0);
}
";
