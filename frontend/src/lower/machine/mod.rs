//! The processor below the program: inline assembly, the registers that control interrupts, and their handlers.

mod arm;
mod assembly;
mod avr;
pub mod handlers;
mod registers;
mod riscv;
mod template;
mod x86;
