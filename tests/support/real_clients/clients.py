"""The real MCP clients, each with a scratch home and none of the developer's variables."""

import json
import os
import platform
import shutil
import signal
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.support.real_clients.mock_model import MockModel
from tests.support.real_clients.namespace import ROOT, assert_loopback_only

_PACKAGES = ROOT / "tests" / "real_clients" / "node" / "node_modules"
_PYTHON = ROOT / "tests" / "real_clients" / "python" / ".venv" / "bin" / "python"
_ARCHITECTURE = {"x86_64": "x64", "aarch64": "arm64"}[platform.machine()]
# Two packages would link their native program in an install script, which we do not run.
PROGRAMS = {
    "claude": _PACKAGES / "@anthropic-ai" / f"claude-code-linux-{_ARCHITECTURE}" / "claude",
    "codex": _PACKAGES / ".bin" / "codex",
    "gemini": _PACKAGES / ".bin" / "gemini",
    "opencode": _PACKAGES / f"opencode-linux-{_ARCHITECTURE}" / "bin" / "opencode",
}
POWERSHELL = ROOT / "tests" / "real_clients" / ".powershell" / "bin" / "pwsh"
MODEL_KEY = "key-of-the-mock-model"
PROMPT = "Do the job in the browser."

Start = tuple[Sequence[str], dict[str, str]]


class Run:
    """A client at work, as a terminal's foreground job."""

    def __init__(self, process: subprocess.Popen[bytes], log: Path) -> None:
        self._process = process
        self._log = log

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def output(self) -> str:
        return self._log.read_text(errors="replace")

    def press_ctrl_c(self) -> None:
        os.killpg(self._process.pid, signal.SIGINT)

    def wait(self, seconds: float = 200) -> int:
        return self._process.wait(timeout=seconds)


class Client(ABC):
    """`environment` is all that it gets. Its PATH has this client, and none of the others."""

    # As `browserbridge config` knows it.
    name: str
    program: str
    # Relative to its home.
    setup_file: str

    def __init__(self, home: Path, variables: Mapping[str, str] | None = None) -> None:
        assert_loopback_only()
        self.home = home
        self.project = home / "project"
        self.project.mkdir(parents=True, exist_ok=True)
        programs = home / "bin"
        programs.mkdir(exist_ok=True)
        for name, target in self._programs().items():
            (programs / name).unlink(missing_ok=True)
            (programs / name).symlink_to(target)
        self.environment = {
            "HOME": str(home),
            "PATH": f"{programs}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            **self._variables(),
            **(variables or {}),
        }

    def take_setup(self, printed: str) -> None:
        """Does what the user is told to do with the output of `browserbridge config`."""
        path = self.home / self.setup_file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(printed)

    def shell(self, line: str) -> str:
        """Runs a line that must succeed, such as `claude mcp list`. Gives standard output."""
        done = subprocess.run(
            ["sh", "-ec", line],
            cwd=self.project,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=100,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    @contextmanager
    def working(self, model: MockModel) -> Iterator[Run]:
        """Starts it on one prompt, with nobody there to answer a question."""
        command, variables = self._start(model.url)
        log = self.home / f"{self.program}.log"
        with log.open("wb") as output:
            process = subprocess.Popen(
                command,
                cwd=self.project,
                env=self.environment | variables,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                process_group=0,
            )
        run = Run(process, log)
        try:
            yield run
        except Exception as error:
            error.add_note(f"{self.program} printed:\n{run.output()[-3000:]}")
            raise
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait(timeout=15)

    def work(self, model: MockModel) -> str:
        """Runs it until the model's script has ended. Gives what it printed."""
        with self.working(model) as run:
            assert run.wait() == 0
            assert model.answer is not None, f"It stopped the model after {model.calls[-1:]}."
            return run.output()

    def _programs(self) -> dict[str, Path | str]:
        return {self.program: PROGRAMS[self.program], "node": str(shutil.which("node"))}

    def _variables(self) -> dict[str, str]:
        return {}

    @abstractmethod
    def _start(self, model_url: str) -> Start:
        """The command, and the variables that lead it to the model."""


class ClaudeCode(Client):
    name, program = "claude-code", "claude"

    def take_setup(self, printed: str) -> None:
        self.shell(printed)

    def _variables(self) -> dict[str, str]:
        return {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}

    def _start(self, model_url: str) -> Start:
        command = ["claude", "--print", PROMPT, "--allowedTools", "mcp__browserbridge"]
        return command, {"ANTHROPIC_BASE_URL": model_url, "ANTHROPIC_API_KEY": MODEL_KEY}


class Codex(Client):
    name, program, setup_file = "codex", "codex", ".codex/config.toml"
    _model: Sequence[str] = ()

    def with_model(self, name: str) -> "Codex":
        self._model = ["--model", name]
        return self

    def _start(self, model_url: str) -> Start:
        provider = f'{{name="mock", base_url="{model_url}/v1", wire_api="responses"}}'
        options = ["-c", 'model_provider="mock"', "-c", f"model_providers.mock={provider}"]
        return ["codex", "exec", "--skip-git-repo-check", *self._model, *options, PROMPT], {}


class GeminiCli(Client):
    name, program, setup_file = "gemini-cli", "gemini", ".gemini/settings.json"

    def _variables(self) -> dict[str, str]:
        return {"GEMINI_CLI_TRUST_WORKSPACE": "true"}

    def _start(self, model_url: str) -> Start:
        # What its first start would ask, kept apart from the user's settings.
        choices = self.project / ".gemini" / "settings.json"
        choices.parent.mkdir(exist_ok=True)
        choices.write_text(json.dumps({"security": {"auth": {"selectedType": "gemini-api-key"}}}))
        options = ["--model", "gemini-2.5-pro", "--allowed-mcp-server-names", "browserbridge"]
        variables = {"GOOGLE_GEMINI_BASE_URL": model_url, "GEMINI_API_KEY": MODEL_KEY}
        return ["gemini", *options, "--prompt", PROMPT], variables


class OpenCode(Client):
    name, program, setup_file = "opencode", "opencode", ".config/opencode/opencode.json"

    def _variables(self) -> dict[str, str]:
        return {"OPENCODE_DISABLE_MODELS_FETCH": "1"}

    def _start(self, model_url: str) -> Start:
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{model_url}/v1", "apiKey": MODEL_KEY},
            "models": {"mock": {}},
        }
        variables = {"OPENCODE_CONFIG_CONTENT": json.dumps({"provider": {"mock": provider}})}
        return ["opencode", "run", "--model", "mock/mock", PROMPT], variables


class _PythonProgram(Client):
    """Its set-up is the whole program. Ctrl+C cancels the program's task."""

    program, setup_file = "python", "project/agent.py"

    def _programs(self) -> dict[str, Path | str]:
        return {}

    def _start(self, model_url: str) -> Start:
        variables = {"OPENAI_BASE_URL": f"{model_url}/v1", "OPENAI_API_KEY": MODEL_KEY}
        return [str(_PYTHON), "agent.py", PROMPT], variables


class AgentsSdk(_PythonProgram):
    name = "openai-agents"

    def _variables(self) -> dict[str, str]:
        return {"OPENAI_AGENTS_DISABLE_TRACING": "1"}


class PydanticAi(_PythonProgram):
    name = "pydantic-ai"
