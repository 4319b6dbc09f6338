"""The tool-info module with which BenchExec runs cverify. docs/sv-comp.md says how."""

from benchexec import result
from benchexec.tools.template import BaseTool2

PREFIX = "Result: "


class Tool(BaseTool2):
    """Verifies a task, or validates a witness that the task or the option --validate names."""

    REQUIRED_PATHS = ("bin", "lib")

    def name(self) -> str:
        return "cverify"

    def executable(self, tool_locator: BaseTool2.ToolLocator) -> str:
        return str(tool_locator.find_executable("cverify"))

    def program_files(self, executable: str) -> list[str]:
        return list(self._program_files_from_executable(executable, self.REQUIRED_PATHS, parent_dir=True))

    def version(self, executable: str) -> str:
        return str(self._version_from_tool(executable, line_prefix="cverify"))

    def cmdline(
        self, executable: str, options: list[str], task: BaseTool2.Task, rlimits: BaseTool2.ResourceLimits
    ) -> list[str]:
        settings = task.options or {}
        witness = settings.get("witness_input_file")
        witnesses = [file for file in task.input_files if witness and file.endswith(witness)]
        seconds = rlimits.walltime or rlimits.cputime
        given = {
            "--property": task.property_file,
            "--data-model": settings.get("data_model"),
            "--validate": witnesses[0] if witnesses else None,
            "--timeout": seconds or "none",
            "--memory": rlimits.memory and max(1, rlimits.memory * 9 // 10 >> 20),
        }
        flags = [f"{flag}={value}" for flag, value in given.items() if value and flag not in options]
        return [executable, "task", *flags, *options, "--", *(f for f in task.input_files if f not in witnesses)]

    def determine_result(self, run: BaseTool2.Run) -> str:
        lines = [line for line in run.output if line.startswith(PREFIX)]
        if not lines:
            return str(result.RESULT_ERROR)
        # A validator that refutes a witness answers the opposite of its claim.
        match lines[-1].removeprefix(PREFIX).split():
            case ["refuted", "true"]:
                return str(result.RESULT_FALSE_PROP)
            case ["refuted", _]:
                return str(result.RESULT_TRUE_PROP)
            case words:
                return str(words[-1])
