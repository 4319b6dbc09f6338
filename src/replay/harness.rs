//! Builds the user's program with the runtime, and runs it.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use cverify_frontend::{
    Dialect, INTRINSICS, NativeProgram, Options, Program, Target, Undefined, bind_to_this_thread, quoted,
};

use super::saved::{SavedRun, Statement};
use super::{Outcome, ReplayError, assembly, failed};

/// C as the model understands it, with nothing optimised away, and with the hooks.
const PROGRAM_FLAGS: &str = "-std=gnu11 -O0 -w -fpermissive -fwrapv -fcommon -fgnu89-inline -fno-builtin -fno-pie \
    -fno-stack-protector -fcf-protection=none -mno-red-zone -fasynchronous-unwind-tables \
    -fsanitize=thread --param=tsan-instrument-func-entry-exit=0";

#[derive(Clone, Copy, Debug)]
pub enum Mode {
    /// For at most this long.
    Plain(Duration),
    /// Under gdb, which stops where the run ends.
    Debugger,
}

/// A built program. Its paths start at the current directory.
pub struct Harness {
    folder: PathBuf,
    files: Vec<String>,
    dialect: Dialect,
}

fn check_supported(options: &Options) -> Result<(), ReplayError> {
    let has_harness = options.entry.is_some() || !options.threads.is_empty() || !options.interrupts.is_empty();
    let needs = match () {
        () if !cfg!(all(target_arch = "x86_64", target_os = "linux")) => "Linux on x86-64",
        () if has_harness || options.linux || options.freertos => {
            "a whole program, without --entry, --thread, --irq or --env"
        }
        () if options.abi() != Target::default() => "the target x86_64-linux-gnu, in the data model lp64",
        () if !options.stubs.is_empty() => "a program without --stub",
        () => return Ok(()),
    };
    Err(ReplayError(format!("native replay needs {needs}")))
}

fn build_with(command: &mut Command) -> Result<(), ReplayError> {
    let tool = command.get_program().to_string_lossy().into_owned();
    let output = bind_to_this_thread(command).stdin(Stdio::null()).output().map_err(failed(format!("run {tool}")))?;
    let log = String::from_utf8_lossy(&output.stderr);
    output.status.success().then_some(()).ok_or(log.trim_end()).map_err(failed("build the program"))
}

/// Definitions for what nothing defines. The assembler's names keep them clear of the declarations in scope.
fn stand_ins(program: &NativeProgram) -> String {
    let nothing = ("__cverify_on_exit".to_string(), Undefined::Function);
    let all = program.undefined.iter().filter(|it| *it.0 != nothing.0).chain([(&nothing.0, &nothing.1)]);
    let definition = |(index, (name, kind)): (usize, (&String, &Undefined))| {
        let name = quoted(name);
        let function = format!("unsigned __int128 f{index}(void) __asm__({name});\nunsigned __int128 f{index}(void)");
        match kind {
            Undefined::Function => format!("{function} {{ return __cverify_input({name}); }}\n"),
            Undefined::FloatingFunction { ty } => format!(
                "{ty} f{index}(void) __asm__({name});\n{ty} f{index}(void) {{ union {{ unsigned __int128 bits; {ty} number; }} \
                 input = {{__cverify_input({name})}}; return input.number; }}\n"
            ),
            Undefined::FunctionThatEndsTheProgram => format!("{function} {{ __cverify_exit(); }}\n"),
            Undefined::Variable { bytes } => format!("_Alignas(16) char v{index}[{bytes}] __asm__({name});\n"),
        }
    };
    all.enumerate().map(definition).collect()
}

impl Harness {
    /// Builds in `folder`, which must exist and be absolute. With `coverage`, runs leave counts for gcov there.
    pub fn build(options: &Options, folder: &Path, coverage: bool) -> Result<Harness, ReplayError> {
        check_supported(options)?;
        let program = Program::read(options).and_then(|it| it.native()).map_err(failed("read the program"))?;
        let harness = Harness { folder: folder.into(), files: program.files.clone(), dialect: options.dialect };
        let mut objects = Vec::new();
        for (index, unit) in program.units.iter().enumerate() {
            objects.push(harness.compile_own(&format!("unit{index}"), unit, coverage)?);
        }
        objects.extend(harness.compile_environment(&program)?);
        // As in the model, the first definition of a name is the one that counts. Hiding all names then keeps the C
        // library and the runtime from calling the models.
        build_with(harness.tool("gcc").args(["-r", "-nostdlib", "-Wl,-z,muldefs", "-o", "all.o"]).args(objects))?;
        build_with(harness.tool("objcopy").args(["--keep-global-symbol=__cverify_start", "all.o"]))?;
        harness.write("runtime.c", include_str!("runtime.c"))?;
        let mut link = harness.tool("gcc");
        link.args(["-w", "-pthread", "-no-pie", "-o", "program", "runtime.c", "all.o"]);
        // Code that no run reaches may use names that nothing defines.
        link.arg("-Wl,--unresolved-symbols=ignore-all");
        link.arg("-lm").args(["-DCOVERAGE", "-lgcov"].iter().filter(|_| coverage));
        build_with(&mut link).map(|()| harness)
    }

    fn tool(&self, name: &str) -> Command {
        let mut command = Command::new(name);
        command.current_dir(&self.folder);
        command
    }

    fn compiler(&self) -> Command {
        let mut gcc = Command::new("gcc");
        gcc.args(PROGRAM_FLAGS.split_whitespace()).args(self.dialect.flags());
        gcc
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) -> Result<PathBuf, ReplayError> {
        let path = self.folder.join(name);
        std::fs::write(&path, text).map_err(failed(format!("write {}", path.display()))).map(|()| path)
    }

    fn compile_own(&self, name: &str, text: &[u8], coverage: bool) -> Result<String, ReplayError> {
        let source = self.write(&format!("{name}.i"), text)?;
        let (listing, mut compile) = (source.with_extension("s"), self.compiler());
        compile.args(coverage.then_some("--coverage"));
        build_with(compile.args(["-g", "-S", "-o"]).args([&listing, &source]))?;
        // Counts of an earlier build would be added to.
        let _ = std::fs::remove_file(source.with_extension("gcda"));
        let text = std::fs::read(&listing).map_err(failed("read the compiler's output"))?;
        self.write(&format!("{name}.s"), assembly::instrument(&String::from_utf8_lossy(&text), &self.files))?;
        build_with(self.tool("gcc").arg("-c").arg(listing)).map(|()| format!("{name}.o"))
    }

    fn compile_environment(&self, program: &NativeProgram) -> Result<Vec<String>, ReplayError> {
        self.write("intrinsics.h", [INTRINSICS, include_str!("intrinsics.h")].concat())?;
        let stand_ins = stand_ins(program);
        let library = program.library.iter().map(Vec::as_slice);
        let texts = [&include_bytes!("start.c")[..]].into_iter().chain(library).chain([stand_ins.as_bytes()]);
        let (mut compile, mut objects) = (self.compiler(), Vec::new());
        compile.current_dir(&self.folder).args(["-c", "-include", "intrinsics.h"]);
        for (index, text) in texts.enumerate() {
            compile.arg(self.write(&format!("model{index}.c"), text)?);
            objects.push(format!("model{index}.o"));
        }
        build_with(&mut compile).map(|()| objects)
    }

    /// What `read_plan` in the runtime reads.
    fn plan(&self, run: &SavedRun, seconds: u64) -> String {
        let place = |at: &Statement| {
            let file = self.files.iter().position(|file| *file == at.file).unwrap_or(self.files.len());
            format!("{} {file} {} {}", at.thread, at.lines.0, at.lines.1)
        };
        let (may_fail, ending) = (u8::from(run.program.malloc_may_fail), run.ending as u8);
        let mut lines = vec![format!("{seconds} {may_fail} {ending} {} {}", run.schedule.len(), run.inputs.len())];
        lines.push(place(&run.last));
        for step in &run.schedule {
            lines.push(format!("{} {} {}", place(&step.at), step.operation as u8, u8::from(step.continues)));
        }
        for input in &run.inputs {
            let (high, low) = (input.value.0 >> 64, input.value.0 as u64);
            let source = input.source.split_whitespace().collect::<Vec<_>>().join(" ");
            lines.push(format!("{} {high} {low} {}", place(&input.at), if source.is_empty() { "?" } else { &source }));
        }
        lines.join("\n")
    }

    /// The program shares this process's standard streams.
    pub fn run(&self, run: &SavedRun, mode: Mode) -> Result<Outcome, ReplayError> {
        let program = self.folder.join("program");
        let (mut command, seconds) = match mode {
            Mode::Plain(limit) => (Command::new(program), limit.as_secs_f64().ceil().max(1.0) as u64),
            Mode::Debugger => {
                let mut gdb = Command::new("gdb");
                gdb.args(["-quiet", "-ex", "run", "-ex", "backtrace"]).arg(program);
                (gdb, 0)
            }
        };
        let (plan, report) = (self.write("plan", self.plan(run, seconds))?, self.write("outcome", "")?);
        command.env("CVERIFY_PLAN", plan).env("CVERIFY_OUTCOME", &report);
        let running = format!("run {}", command.get_program().display());
        let status = bind_to_this_thread(&mut command).status().map_err(failed(running))?;
        let report = std::fs::read_to_string(report).map_err(failed("read the run's outcome"))?;
        Ok(Outcome::new(run, &self.files, &report, status))
    }
}
