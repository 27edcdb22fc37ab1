"""The model-labelled sample files, through the command, as they are and as other programs save them."""

import codecs
import json

import pytest

from blocker_client.cli import main
from blocker_client.statefile.source import Source
from tests.client.statefile.reading import HEADING, SAMPLES

NAMES = sorted(path.stem for path in SAMPLES.glob("*.md"))
SAVED_AS = {
    "it is": str.encode,
    "Windows line ends": lambda text: text.replace("\n", "\r\n").encode(),
    "old Mac line ends": lambda text: text.replace("\n", "\r").encode(),
    "trailing spaces": lambda text: text.replace("\n", " \n").encode(),
    "no-break spaces": lambda text: text.replace(" ", "\xa0").encode(),
    "colour codes": lambda text: "\n".join(f"\x1b[32m{line}\x1b[0m" for line in text.split("\n")).encode(),
    "UTF-16": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "UTF-16 with no mark": lambda text: text.encode("utf-16-le"),
    "UTF-32": lambda text: text.encode("utf-32"),
}


def dry_run(capsys, path, *flags):
    status = main(["sync", str(path), "--dry-run", *flags])
    return status, *capsys.readouterr()


@pytest.mark.parametrize("name", NAMES)
def test_a_sample_reads_as_labelled_however_it_is_saved(name, tmp_path, capsys):
    right = json.loads((SAMPLES / f"{name}.json").read_bytes())
    text = (SAMPLES / f"{name}.md").read_text("utf-8-sig")
    saved = {how: save(text) for how, save in SAVED_AS.items()} | {
        "it is": (SAMPLES / f"{name}.md").read_bytes()
    }
    for how, data in saved.items():
        (path := tmp_path / "STATE.md").write_bytes(data)
        status, out, err = dry_run(capsys, path, "--json")
        if "error" in right:
            assert (status, out) == (1, ""), how
            assert right["error"] in err, how
        else:
            assert (status, json.loads(out)) == (0, right), how
        assert path.read_bytes() == data


def test_the_plain_reading_shows_each_row_with_its_line(capsys):
    _, out, _ = dry_run(capsys, SAMPLES / "02-crlf-urgent.md")
    assert " ".join(out.splitlines()[0].split()) == (
        "line 7 urgent CRITICAL 2026-04-11 Replace the failed disk in the backup box"
    )


def test_a_windows_1252_file_is_read_and_named_as_one(tmp_path, capsys):
    (path := tmp_path / "STATE.md").write_bytes(f"{HEADING}- Pay the café €40\n".encode("cp1252"))
    _, out, err = dry_run(capsys, path, "--json")
    assert json.loads(out)["rows"][0]["action"] == "Pay the café €40"
    assert "Windows-1252" in err


@pytest.mark.parametrize(
    "text", ["", "a", "é", "🔥🚀", "请批准部署", f"{HEADING}- Pay the café €40\n", "charset=cp1252 é"]
)
def test_short_utf_8_is_not_taken_for_another_encoding(text):
    source = Source(text.encode())
    assert source.text == text
    assert source.edited([((0, 0), "日本")]) == f"日本{text}".encode()


def test_utf_8_with_a_stray_windows_byte_keeps_both():
    source = Source("Größe, ".encode() + b"caf\xe9")
    assert source.text == "Größe, café"
    assert source.edited([((0, 0), "日")]) == "日".encode() + source.data


@pytest.mark.parametrize(
    ("text", "encoding", "tail"),
    [(HEADING * 60 + "请批准部署" * 2000, "utf-16-le", b""), ("café", "cp1252", b"\x81")],
)
def test_the_encoding_is_told_whatever_comes_later(text, encoding, tail):
    source = Source(text.encode(encoding) + tail)
    assert (source.encoding, source.text.startswith(text)) == (encoding, True)


def test_a_file_with_no_queue_says_so(tmp_path, capsys):
    (path := tmp_path / "STATE.md").write_text("# Notes\n\n- Tidy up\n")
    _, out, err = dry_run(capsys, path, "--json")
    assert json.loads(out) == {"rows": []}
    assert "no queue section" in err


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "does not exist"),
        (lambda path: path.mkdir(), "not a regular file"),
        (lambda path: path.write_bytes(b"x" * 5_000_001), "limit of 5 MB"),
        (lambda path: path.write_bytes(codecs.BOM_UTF16_LE + b"a\x00b"), "UTF-16"),
    ],
)
def test_a_file_that_cannot_be_read_gives_the_cause(make, cause, tmp_path, capsys):
    make(tmp_path / "STATE.md")
    status, _, err = dry_run(capsys, tmp_path / "STATE.md")
    assert status == 1
    assert cause in err
