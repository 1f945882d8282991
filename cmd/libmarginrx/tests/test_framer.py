"""Finding frames from tags that may be false or missing."""

import unittest
from typing import Any

import numpy as np
from channel import FramedLink, Signal, noise
from echoes import DIFFUSE, EchoingLink
from numpy.testing import assert_array_equal

from marginrx._arrays import vectors
from marginrx._framer import Framer, Piece

LINK = FramedLink(20)


def make_framer(**settings: Any) -> Framer:
    defaults = {"frame": LINK.FRAME, "offset": 0, "tagged": True, "window": (0, 0)}
    return Framer(vectors(settings.pop("pilots", LINK.pilots), 2, "pilots"), 2, **defaults | settings)


def cut(samples: Signal, tags: list[int], chunk: int, **settings: Any) -> list[Piece]:
    framer, rows = make_framer(**settings), vectors(samples, 2, "samples")
    return [
        piece
        for at in range(0, len(rows), chunk)
        for piece in framer.push(rows[at : at + chunk], [tag for tag in tags if at <= tag < at + chunk])
    ]


class FramerTest(unittest.TestCase):
    def check(self, samples: Signal, tags: list[int], starts: list[int], **settings: Any) -> None:
        """Expect these frames, with the right samples in every piece, however the stream is chunked."""
        before, after = settings.get("window", (0, 0))
        padded = np.pad(vectors(samples, 2, "samples"), ((before, 0), (0, 0)))
        for chunk in (1, 77, len(samples)):
            pieces = cut(samples, tags, chunk, **settings)
            self.assertEqual([piece.start for piece in pieces if piece.is_pilots], starts)
            self.assertEqual([piece.start - LINK.PILOTS for piece in pieces if piece.opens_payload], starts)
            for piece in pieces:
                assert_array_equal(piece.samples, padded[piece.start :][: len(piece.samples)])
                if settings.get("frame") != 0:
                    count = LINK.PILOTS if piece.is_pilots else LINK.PAYLOAD
                    self.assertEqual(len(piece.samples), before + count + after)

    def test_period_alone(self) -> None:
        self.check(LINK.samples, [], LINK.starts[:-1], tagged=False, window=(2, 1))
        self.check(
            LINK.samples[50:], [], [s - 50 for s in LINK.starts[1:]], tagged=False, offset=LINK.FRAME - 50
        )
        self.check(LINK.samples, [], [0], tagged=False, frame=0)

    def test_false_and_missing_tags_change_nothing(self) -> None:
        beside = [start + step for start in LINK.starts for step in (-1, 1)]
        for tags in (LINK.starts, [0], [0, *beside], list(range(0, len(LINK.samples), 3))):
            self.check(LINK.samples, tags, LINK.starts)

    def test_tags_at_an_offset(self) -> None:
        self.check(LINK.samples, [s + 40 for s in LINK.starts], LINK.starts[:-1], offset=-40, window=(3, 0))
        self.check(LINK.samples, [s - 1 for s in LINK.starts[1:]], LINK.starts[1:], offset=1)

    def test_pilots_are_seen_under_an_interferer_ten_times_their_size(self) -> None:
        interferer = 20 * np.exp(0.4j) * np.random.default_rng(2).standard_normal(LINK.samples.shape)
        self.check(LINK.samples + interferer, [0], LINK.starts)

    def test_a_slipped_symbol_loses_no_frame(self) -> None:
        starts = LINK.starts[:5] + [start - 1 for start in LINK.starts[5:]]
        self.check(np.delete(LINK.samples, LINK.starts[5] - 9, axis=0), starts, starts)

    def test_gaps_give_no_frames_and_the_period_survives_them(self) -> None:
        gap = slice(LINK.starts[3], LINK.starts[9])
        for filling in (0, np.nan, noise(np.random.default_rng(2), LINK.samples[gap].shape, 1)):
            samples = LINK.samples.copy()
            samples[gap] = filling
            self.check(samples, [0, *range(gap.start + 1, gap.stop, 5)], LINK.starts[:3] + LINK.starts[9:])

    def test_without_a_length_the_payload_runs_to_the_next_pilots(self) -> None:
        tags = sorted([*LINK.starts, 100, 1000])
        self.check(LINK.samples, tags, LINK.starts, frame=0)
        payload = [piece.samples for piece in cut(LINK.samples, tags, 77, frame=0) if not piece.is_pilots]
        want = LINK.samples.reshape(-1, LINK.FRAME)[:, LINK.PILOTS :]
        assert_array_equal(np.concatenate(payload).view(np.complex64).ravel(), want.ravel())

    def starts_under_echoes(self, link: EchoingLink, tags: list[int]) -> list[int]:
        pieces = cut(link.samples, tags, 777, pilots=link.pilots, frame=link.FRAME, echoes=True)
        return [piece.start for piece in pieces if piece.is_pilots]

    def test_pilots_are_seen_when_no_path_is_strong(self) -> None:
        link = EchoingLink(10, DIFFUSE)
        self.assertEqual(self.starts_under_echoes(link, [0, *range(100, 9000, 61)]), link.starts)

    def test_frames_keep_to_one_of_two_equal_paths(self) -> None:
        link = EchoingLink(20, (0, 1, 1j))
        tags = [0, *(start + 1 for start in link.starts[1:])]
        self.assertEqual(self.starts_under_echoes(link, tags), link.starts)

    def test_a_slip_is_followed_under_echoes(self) -> None:
        link = EchoingLink(10)
        link.samples = np.delete(link.samples, link.starts[5] - 9, axis=0)
        starts = link.starts[:5] + [start - 1 for start in link.starts[5:]]
        self.assertEqual(self.starts_under_echoes(link, starts), starts)

    def test_memory_stays_bounded(self) -> None:
        for tags in (LINK.starts, []):
            framer = make_framer()
            list(framer.push(vectors(LINK.samples, 2, "samples"), tags))
            self.assertLessEqual(len(framer._buffer), LINK.FRAME)

    def test_bad_settings(self) -> None:
        for words, settings in {
            "no payload": {"frame": LINK.PILOTS},
            "takes 13 pilots": {"pilots": LINK.pilots[:12]},
            "not all zero": {"pilots": LINK.pilots[:0]},
            "cannot start": {"tagged": False, "offset": -1},
        }.items():
            with self.assertRaisesRegex(ValueError, words):
                make_framer(**settings)
