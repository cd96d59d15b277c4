"""The proto-self: readings of the machine and of the work, each from 0 to 1."""

import math
import shutil
import subprocess
import threading
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import psutil

_SAMPLE_SECONDS = 1.0
_GPU_SECONDS = 10.0
_BUSY_NETWORK = 10e6  # bytes a second that read as one half
_FULL_DISK = 0.98


@dataclass(frozen=True, slots=True)
class Machine:
    cpu: float = 0
    memory: float = 0
    disk: float = 0
    network: float = 0
    gpu: float | None = None


@dataclass(frozen=True, slots=True)
class Body(Machine):
    success_rate: float = 0.5  # of the latest tool calls and questions
    prediction_error: float = 0
    backlog: float = 0  # 1 when it is time to sleep
    overdue: float = 0
    budget_spent: float = 0

    def on(self, machine: Machine) -> "Body":
        return replace(self, **{name: getattr(machine, name) for name in Machine.__dataclass_fields__})

    def after(self, succeeded: bool, error: float | None = None) -> "Body":
        """Both figures are moving averages, in which the last five results or so count."""
        error = self.prediction_error if error is None else error
        return replace(
            self,
            success_rate=0.8 * self.success_rate + 0.2 * succeeded,
            prediction_error=0.8 * self.prediction_error + 0.2 * error,
        )

    def strains(self, limit: float) -> dict[str, float]:
        """The readings of the machine that are too high."""
        limits = {"cpu": limit, "memory": limit, "gpu": limit, "disk": max(limit, _FULL_DISK)}
        return {name: reading for name, most in limits.items() if (reading := getattr(self, name) or 0) > most}

    def since(self, before: "Body") -> dict[str, float]:
        """What changed, apart from the machine, whose readings move whatever the agent does."""
        old, new = asdict(before), asdict(self)
        own = (name for name in new if name not in Machine.__dataclass_fields__)
        return {name: change for name in own if (change := round(new[name] - old[name], 4))}


class Sensors:
    """Reads the machine at most once a second."""

    def __init__(self, folder: Path):
        self._folder = folder
        self._read_at = self._gpu_at = -math.inf
        self._last = Machine()
        self._counters: tuple[float, float, int] | None = None
        self._gpu: float | None = None
        self._nvidia = shutil.which("nvidia-smi")
        self._cards = list(Path("/sys/class/drm").glob("card*/device/gpu_busy_percent"))

    def __call__(self) -> Machine:
        if (elapsed := time.monotonic() - self._read_at) >= _SAMPLE_SECONDS:
            self._read_at = time.monotonic()
            # A sandbox may hide any of these; the last readings then stand.
            with suppress(OSError, psutil.Error):
                self._last = self._sample(elapsed)
        return self._last

    def _sample(self, elapsed: float) -> Machine:
        times, net = psutil.cpu_times(), psutil.net_io_counters()
        total, idle = sum(times), times.idle + getattr(times, "iowait", 0)
        moved = net.bytes_sent + net.bytes_recv if net else 0
        if self._counters and total > self._counters[0]:
            cpu = 1 - (idle - self._counters[1]) / (total - self._counters[0])
            rate = max(0, moved - self._counters[2]) / elapsed
        else:
            cpu, rate = _first_cpu(), 0
        self._counters = total, idle, moved
        if (self._nvidia or self._cards) and self._read_at - self._gpu_at >= _GPU_SECONDS:
            self._gpu_at = self._read_at
            threading.Thread(target=self._read_gpu, daemon=True).start()
        folder = next(folder for folder in (self._folder, *self._folder.parents) if folder.exists())
        return Machine(
            cpu=min(1, max(0, cpu)),
            memory=psutil.virtual_memory().percent / 100,
            disk=psutil.disk_usage(str(folder)).percent / 100,
            network=rate / (rate + _BUSY_NETWORK),
            gpu=self._gpu,
        )

    def _read_gpu(self) -> None:
        with suppress(OSError, ValueError, subprocess.SubprocessError):
            percents = [card.read_text() for card in self._cards]
            if self._nvidia:
                query = [self._nvidia, "--query-gpu=utilization.gpu", "--format=csv,noheader,nounits"]
                percents += subprocess.run(query, capture_output=True, text=True, timeout=5, check=True).stdout.split()
            self._gpu = max(map(float, percents)) / 100


def _first_cpu() -> float:
    """The load average costs no wait, but lags a minute behind. So a high one is checked, for a tenth of a second."""
    load = psutil.getloadavg()[0] / (psutil.cpu_count() or 1)
    return load if load < 0.5 else psutil.cpu_percent(0.1) / 100
