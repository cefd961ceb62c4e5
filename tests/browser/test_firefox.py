"""The main path in the system's Firefox. Playwright drives only its own build, so Puppeteer does it."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")


@pytest.mark.skipif(FIREFOX is None, reason="no firefox on PATH")
@pytest.mark.skipif(
    not (HERE.parents[1] / "node_modules/puppeteer-core").exists(), reason="needs npm install"
)
def test_a_guest_saves_a_team_fights_reloads_and_reviews(site):
    ran = subprocess.run(
        ["node", HERE / "firefox.mjs", FIREFOX, site.url], capture_output=True, text=True, timeout=600
    )
    assert ran.returncode == 0, ran.stderr
    seen = json.loads(ran.stdout)
    assert seen["errors"] == []
    assert "(yours)" in seen["team"]
    assert "moves to" in seen["resumed"]
    assert "damage" in seen["outcomes"]
    assert seen["result"] in ("Victory", "Defeat", "Draw")
    assert ("Draw" if seen["result"] == "Draw" else "wins") in seen["ending"]
