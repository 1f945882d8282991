"""Running the block, for its tests."""

import contextlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import pmt
from channel import FramedLink, Signal
from gnuradio import blocks, gr

from marginrx.block import Demapper

PACKAGE = Path(__file__).resolve().parent.parent
LINK = FramedLink(60)
SINKS = {1: blocks.vector_sink_b, 2: blocks.vector_sink_s, 4: blocks.vector_sink_f}

Tag = int | tuple[int, str, Any]  # the place of a "sync" tag; or a place, key and value


def run(demapper: Demapper, samples: Signal, tags: Iterable[Tag] = (), most: int = 10**6) -> tuple[Any, Any]:
    """Return the stream's sink and the health port's, with at most `most` items written at a time."""
    graph, health = gr.top_block(), blocks.message_debug()
    sink = SINKS[demapper.output_signature().sizeof_stream_item(0)]()
    whole = [tag if isinstance(tag, tuple) else (tag, "sync", True) for tag in tags]
    marks = [
        gr.python_to_tag((at, pmt.intern(key), pmt.to_pmt(value), pmt.PMT_F)) for at, key, value in whole
    ]
    for antenna, column in enumerate(samples.reshape(len(samples), -1).T):
        graph.connect(blocks.vector_source_c(column, tags=marks), (demapper, antenna))
    graph.connect(demapper, sink)
    graph.msg_connect(demapper, "health", health, "store")
    graph.run(most)
    return sink, health


def make(link: FramedLink = LINK, constellation: Any = "qpsk", **settings: Any) -> Demapper:
    defaults = {"pilots": link.pilots, "frame": link.FRAME, "output": "symbols"}
    return Demapper(constellation, **defaults | settings)


def tags_of(sink: Any, key: str) -> list[tuple[int, Any]]:
    """Return the place and value of each tag with this key."""
    return [(tag.offset, pmt.to_python(tag.value)) for tag in sink.tags() if str(tag.key) == key]


@contextlib.contextmanager
def logged() -> Iterator[list[str]]:
    """Collect the warnings of GNU Radio's logger, which writes to the process's own streams."""
    lines: list[str] = []
    sys.stdout.flush()
    with tempfile.TemporaryFile("w+") as file:
        saved = {stream: os.dup(stream) for stream in (1, 2)}
        try:
            for stream in saved:
                os.dup2(file.fileno(), stream)
            yield lines
        finally:
            for stream, copy in saved.items():
                os.dup2(copy, stream)
                os.close(copy)
        file.seek(0)
        lines.extend(line for line in file if "warn" in line)


@contextlib.contextmanager
def installed(example: str) -> Iterator[tuple[Path, Callable[..., None]]]:
    """Install in a scratch folder and compile an example there. Give it, and a way to run a command in it."""
    with tempfile.TemporaryDirectory() as folder:
        install = [
            "make",
            "-s",
            "-C",
            PACKAGE.parent.parent,
            "install",
            "PREFIX=/opt/radio",
            f"DESTDIR={folder}",
        ]
        subprocess.run(install, check=True)
        prefix = Path(folder, "opt/radio")
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": folder,
            "GRC_BLOCKS_PATH": f"{prefix}/share/gnuradio/grc/blocks",
            "PYTHONPATH": str(next(prefix.glob("lib/*/*-packages"))),
        }

        def call(*command: Any) -> None:
            subprocess.run(
                command, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL, timeout=300
            )

        call("grcc", "-o", ".", PACKAGE / "gnuradio" / example)
        yield Path(folder), call
