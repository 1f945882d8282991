"""marginrx.Framer, and finding frames from hints that may be false or missing."""

import copy
import unittest
from collections.abc import Sequence
from typing import Any

import numpy as np
from channel import FramedLink, Signal, bits_of, noise
from echoes import DIFFUSE, EchoingLink
from numpy.testing import assert_array_equal

import marginrx

LINK = FramedLink(20)


def make(link: FramedLink = LINK, rx: marginrx.Receiver | None = None, **settings: Any) -> marginrx.Framer:
    defaults = {"pilots": link.sent[: link.PILOTS], "length": link.FRAME, "sync": "hinted"}
    return marginrx.Framer(rx or marginrx.Receiver("qpsk"), **defaults | settings)


def cut(framer: marginrx.Framer, samples: Signal, hints: Sequence[int], chunk: int) -> tuple[list[int], Any]:
    """Return the places of the frames, and their symbols."""
    frames, outputs = set(), []
    for at in range(0, len(samples), chunk):
        for hint in hints:
            if at <= hint < at + chunk:
                framer.hint(hint)
        outputs.append(framer.decode(samples[at : at + chunk], end=at + chunk >= len(samples)))
        frames.update(framer.spans["frame"].tolist())
    return sorted(frames - {-1}), np.concatenate(outputs)


class HintsTest(unittest.TestCase):
    def check(
        self, samples: Signal, hints: Sequence[int], starts: list[int], window: Any = (0, 0), **settings: Any
    ) -> Any:
        """Expect these frames, and the same symbols however the stream is chunked. Return those."""
        results = [
            cut(make(rx=marginrx.Receiver("qpsk", window=window), **settings), samples, hints, chunk)
            for chunk in (7, 777, len(samples))
        ]
        for frames, symbols in results:
            self.assertEqual(frames, starts)
            assert_array_equal(symbols, results[0][1])
        return results[0][1]

    def test_period_alone(self) -> None:
        assert_array_equal(self.check(LINK.samples, [], LINK.starts, (2, 1), sync="fixed"), LINK.payload)
        later = [start - 50 for start in LINK.starts[1:]]
        got = self.check(LINK.samples[50:], [], later, sync="fixed", offset=LINK.FRAME - 50)
        assert_array_equal(got, LINK.payload[LINK.PAYLOAD :])
        assert_array_equal(
            self.check(LINK.samples, [], [0], sync="fixed", length=0), LINK.sent[LINK.PILOTS :]
        )

    def test_false_and_missing_hints_change_nothing(self) -> None:
        beside = [start + step for start in LINK.starts for step in (-1, 1)]
        for hints in (LINK.starts, [0], [0, *beside], range(len(LINK.samples))):
            assert_array_equal(self.check(LINK.samples, hints, LINK.starts), LINK.payload)

    def test_hints_at_an_offset(self) -> None:
        self.check(LINK.samples, [s + 40 for s in LINK.starts], LINK.starts, (3, 0), offset=-40)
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
        hints = [*LINK.starts, 100, 1000]
        assert_array_equal(self.check(LINK.samples, hints, LINK.starts, length=0), LINK.payload)

    def starts_under_echoes(self, link: EchoingLink, hints: list[int]) -> list[int]:
        return cut(make(link, marginrx.Receiver("qpsk", equalizer="dfe")), link.samples, hints, 777)[0]

    def test_pilots_are_seen_when_no_path_is_strong(self) -> None:
        link = EchoingLink(10, DIFFUSE)
        self.assertEqual(self.starts_under_echoes(link, [0, *range(100, 9000, 61)]), link.starts)

    def test_frames_keep_to_one_of_two_equal_paths(self) -> None:
        link = EchoingLink(20, (0, 1, 1j))
        hints = [0, *(start + 1 for start in link.starts[1:])]
        self.assertEqual(self.starts_under_echoes(link, hints), link.starts)

    def test_a_slip_is_followed_under_echoes(self) -> None:
        link = EchoingLink(10)
        link.samples = np.delete(link.samples, link.starts[5] - 9, axis=0)
        starts = link.starts[:5] + [start - 1 for start in link.starts[5:]]
        self.assertEqual(self.starts_under_echoes(link, starts), starts)


class FramerTest(unittest.TestCase):
    def test_one_call_finds_the_frames_and_gives_their_soft_bits(self) -> None:
        for method in (marginrx.Framer.soft, marginrx.Framer.soft_int8):
            framer = make(pilots=LINK.pilots, sync="search")
            self.assertTrue(framer.lost)
            soft = method(framer, LINK.samples[100:], end=True)
            assert_array_equal(soft > 0, bits_of(LINK.payload[LINK.PAYLOAD :]))
            self.assertEqual(framer.frames, 19)

    def test_spans_count_from_the_start_of_a_long_calls_output(self) -> None:
        link, framer = FramedLink(600), make(sync="fixed")  # more spans than one call of the library reports
        assert_array_equal(framer.decode(link.samples), link.payload)
        payload = framer.spans[framer.spans["kind"] == 2]
        assert_array_equal(payload["output"], np.arange(600) * link.PAYLOAD)
        assert_array_equal(payload["place"], np.add(link.starts, link.PILOTS))

    def test_output_in_place(self) -> None:
        assert_array_equal(make(sync="fixed", in_place=True).decode(LINK.samples, end=True), LINK.sent)

    def test_a_header_gives_its_frames_length(self) -> None:
        headers = []

        def choose(header: Any) -> tuple[int, int]:
            headers.append(header)
            return 0, LINK.FRAME

        framer = make(sync="fixed", length=100, sections=[(42, choose)])
        assert_array_equal(cut(framer, LINK.samples, [], 5)[1], LINK.payload)
        assert_array_equal(headers, LINK.payload.reshape(-1, LINK.PAYLOAD)[:, :10])

    def test_the_stream_goes_on_past_what_is_refused(self) -> None:
        framer = make(sync="fixed", sections=[(42, lambda _: 5)])
        with self.assertWarnsRegex(UserWarning, "impossible codebook"):
            assert_array_equal(framer.decode(LINK.samples), LINK.payload)
        framer = make(sync="fixed")
        framer.set_frequency(9, 1000)
        with self.assertWarnsRegex(UserWarning, "ignored a frequency"):
            assert_array_equal(framer.decode(LINK.samples), LINK.payload)

    def test_mistakes_are_named(self) -> None:
        closed = make()
        closed.receiver.close()
        for kind, words, call in [
            (marginrx.Error, "cannot hold 32 pilots", lambda: make(length=31)),
            (marginrx.Error, "takes 13 pilots", lambda: make(pilots=LINK.pilots[:12])),
            (marginrx.Error, "cannot start", lambda: make(sync="fixed", offset=-1)),
            (marginrx.Error, "codebook 1", lambda: make(sections=[(50, 1)])),
            (marginrx.Error, "destroyed", lambda: closed.decode(LINK.samples)),
            (ValueError, "negative", lambda: make(sections=[(50, -1)])),
            (ValueError, "first symbol", lambda: make(sections=[(0, len)])),
            (ValueError, "one of fixed", lambda: make(sync="auto")),
            (ValueError, "each of the 32", lambda: make(pilot_map=[1, 2])),
            (ValueError, "out of range", lambda: make(length=2**64 + 500)),
            (ValueError, "hints need", lambda: make(sync="search").hint(0)),
            (ValueError, "place -1", lambda: make().hint(-1)),
            (TypeError, "cannot be copied", lambda: copy.copy(closed)),
        ]:
            with self.subTest(words), self.assertRaisesRegex(kind, words):
                call()
