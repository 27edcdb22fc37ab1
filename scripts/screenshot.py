"""Makes the README's screenshot from `serve --demo`: `.venv/bin/python scripts/screenshot.py [FILE]`."""

import io
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

README_SCREENSHOT = Path(__file__).resolve().parents[1] / "docs" / "screenshot.png"
_COLOURS = 255  # A palette makes the file a third of the size, and a page has few colours.


def main() -> None:
    target = Path(sys.argv[1]) if sys.argv[1:] else README_SCREENSHOT
    with _demo() as link:
        picture = Image.open(io.BytesIO(_table(link))).convert("RGB")
    picture.quantize(_COLOURS, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(
        target, "PNG", optimize=True
    )
    print(f"Wrote {target} ({target.stat().st_size // 1024} KB)")


@contextmanager
def _demo() -> Iterator[str]:
    """Yields the admin's sign-in link."""
    command = [sys.executable, "-m", "inbox", "serve", "--demo", "--port", "0"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("INBOX_")}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            link = next((line.strip() for line in server.stdout or () if "/link/" in line), None)
            yield link or sys.exit("The demo did not start.")
        finally:
            server.terminate()


def _table(link: str) -> bytes:
    # Without one of these, Playwright looks for the browser that `playwright install chromium` brings.
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        page = browser.new_page(viewport={"width": 1440, "height": 1500}, device_scale_factor=1.5)
        page.goto(link)
        with page.expect_navigation():
            page.locator("main button").click()
        page.reload()  # The first page after signing in offers to set a password.
        page.get_by_text("Approve the apology email").click()
        page.wait_for_selector(".carried .body")
        page.evaluate("scrollTo(0, 0)")
        page.mouse.move(0, 0)
        return page.screenshot()


if __name__ == "__main__":
    main()
