"""Find or install the programs that the tests need. `make test` runs this.

What is missing comes from conda-forge, into the ignored .tools folder, and needs no root. Chromium
is not there: root on Debian gets Debian's, and anyone else gets Playwright's.
"""

import asyncio
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

TOOLS = Path(__file__).resolve().parents[1] / ".tools"


@dataclass(frozen=True)
class Tool:
    programs: tuple[str, ...]
    """Any one of these will do."""
    conda: str | None = None
    debian: str | None = None

    @property
    def path(self) -> Path | None:
        # Debian keeps PostgreSQL's server off PATH, and Docker its plug-ins.
        folders = [
            *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True),
            *os.get_exec_path(),
            "/usr/libexec/docker/cli-plugins",
            TOOLS / "bin",
        ]
        search = os.pathsep.join(map(str, folders))
        found = (shutil.which(program, path=search) for program in self.programs)
        return next((Path(each) for each in found if each), None)

    def require(self) -> Path:
        if self.path is None:
            advice = f"Debian calls it {self.debian}" if self.debian else "`make tools` installs it"
            raise FileNotFoundError(f"{self.programs[0]} is missing. {advice}.")
        return self.path


CADDY = Tool(("caddy",), conda="caddy")
CHROMIUM = Tool(("chromium", "chromium-browser", "google-chrome"), debian="chromium")
COMPOSE = Tool(("docker-compose",), conda="docker-compose")
# Chromium without the window around the page, which costs more than most tests.
HEADLESS = Tool(("chromium-headless-shell",), debian="chromium-headless-shell")
NODE = Tool(("npm",), conda="nodejs")
POSTGRESQL = Tool(("initdb",), conda="postgresql")
VALKEY = Tool(("valkey-server", "redis-server"), conda="valkey-server")
NEEDED = (CADDY, CHROMIUM, COMPOSE, HEADLESS, NODE, POSTGRESQL, VALKEY)

CHROMEDRIVER = Tool(("chromedriver",), debian="chromium-driver")
FIREFOX = Tool(("firefox-esr", "firefox"), debian="firefox-esr")
GECKODRIVER = Tool(("geckodriver",), conda="geckodriver")
WEBKIT = Tool(("WebKitWebDriver",), debian="webkit2gtk-driver")
XVFB = Tool(("Xvfb",), debian="xvfb")
FOR_OTHER_BROWSERS = (CHROMEDRIVER, FIREFOX, GECKODRIVER, WEBKIT, XVFB)


def main() -> None:
    needed = NEEDED + FOR_OTHER_BROWSERS if "--browsers" in sys.argv else NEEDED
    lacking = [tool for tool in needed if not tool.path]
    # Only browsers: Debian would also start the servers as services, on their usual ports.
    if (missing := [tool.debian for tool in lacking if tool.debian]) and is_root_on_debian():
        install_from_debian(missing)
    if "--debian-only" in sys.argv:
        return
    if missing := [tool.conda for tool in lacking if tool.conda]:
        install_from_conda_forge(missing)
    if not (CHROMIUM.path and HEADLESS.path):
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)


def is_root_on_debian() -> bool:
    # Ubuntu has apt too, but its Chromium is a snap, which cannot run in a container.
    release = Path("/etc/os-release")
    return os.geteuid() == 0 and release.exists() and "ID=debian" in release.read_text().split()


def install_from_debian(packages: Sequence[str]) -> None:
    print(f"Installing Debian's {', '.join(packages)}.", flush=True)
    quiet = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    for arguments in (["update"], ["install", "--no-install-recommends", *packages]):
        subprocess.run(["apt-get", "-qq", *arguments], env=quiet, check=True)


def install_from_conda_forge(packages: Sequence[str]) -> None:
    from rattler import VirtualPackage, install, solve

    print(f"Installing {', '.join(packages)} from conda-forge into {TOOLS}.", flush=True)
    # Installing removes whatever is not asked for, so ask again for what is there.
    known = NEEDED + FOR_OTHER_BROWSERS
    kept = [tool.conda for tool in known if tool.conda and TOOLS in (tool.path or TOOLS).parents]

    async def fetch() -> None:
        machine = VirtualPackage.detect()
        records = await solve(["conda-forge"], [*packages, *kept], virtual_packages=machine)
        await install(records, TOOLS, show_progress=sys.stderr.isatty())

    asyncio.run(fetch())


if __name__ == "__main__":
    main()
