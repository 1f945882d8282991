"""The GNU Radio block in running flowgraphs, and the installed example."""

import inspect
import re
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import pmt
import yaml
from channel import FramedLink, bits_of, noise
from echoes import DIFFUSE, EchoingLink
from flowgraph import LINK, PACKAGE, installed, make, run, tags_of
from gnuradio import blocks, digital, gr
from neighbour import under_a_neighbour
from numpy.testing import assert_allclose, assert_array_equal

import marginrx
from marginrx.block import Demapper


class BlockTest(unittest.TestCase):
    def test_each_output(self) -> None:
        for output in ("symbols", "symbols16"):
            assert_array_equal(run(make(output=output), LINK.samples)[0].data(), LINK.payload)
        soft = np.array(run(make(output="soft"), LINK.samples)[0].data())
        assert_array_equal(soft > 0, bits_of(LINK.payload))
        assert_allclose(run(make(output="soft", soft_scale=-0.5), LINK.samples)[0].data(), soft / -2)
        soft8 = np.array(run(make(output="soft8", soft_scale=2), LINK.samples)[0].data(), np.uint8).view(
            np.int8
        )
        assert_allclose(soft8, np.clip(2 * soft, -127, 127), atol=1)

    def test_false_and_missing_tags_change_no_soft_bit(self) -> None:
        clean, _ = run(make(output="soft", tag="sync"), LINK.samples, LINK.starts)
        tags = {*LINK.starts[::3], *range(5, len(LINK.samples), 61)}
        noisy, _ = run(make(output="soft", tag="sync"), LINK.samples, sorted(tags), most=97)
        assert_array_equal(np.array(noisy.data()) > 0, bits_of(LINK.payload))
        assert_array_equal(noisy.data(), clean.data())
        marks = [(tag.offset, pmt.to_uint64(tag.value)) for tag in noisy.tags()]
        self.assertEqual(marks, [(i * 2 * LINK.PAYLOAD, start) for i, start in enumerate(LINK.starts)])

    def test_a_constellation_object_sets_the_labels(self) -> None:
        constellation = digital.constellation_qpsk()
        points = np.array(constellation.points())
        labels = np.abs(LINK.POINTS[:, None] * 2 - points).argmin(axis=1)
        demapper = Demapper(constellation, 2 * LINK.pilots, frame=LINK.FRAME, output="symbols")
        assert_array_equal(run(demapper, LINK.samples)[0].data(), labels[LINK.payload])

    def test_pilots_need_not_be_codewords(self) -> None:
        samples, preamble = (
            LINK.samples.copy(),
            np.exp(1j * np.pi * np.arange(LINK.PILOTS) ** 2 / LINK.PILOTS),
        )
        samples.reshape(-1, LINK.FRAME)[:, : LINK.PILOTS] += 2j * (preamble - LINK.pilots)
        demapper = Demapper("qpsk", preamble, frame=LINK.FRAME, output="symbols")
        assert_array_equal(run(demapper, samples)[0].data(), LINK.payload)

    def test_two_antennas_null_a_jammer(self) -> None:
        link = FramedLink(20, gains=(1, 1j))
        jammed = link.samples + noise(np.random.default_rng(2), (len(link.sent), 1), 3) * np.array([1, -1j])
        sink, _ = run(make(link, antennas=2, tag="sync", window=(1, 0)), jammed, link.starts)
        assert_array_equal(sink.data()[-10 * link.PAYLOAD :], link.payload[-10 * link.PAYLOAD :])

    def test_health_messages(self) -> None:
        _, health = run(make(health_period=10 * LINK.PAYLOAD), LINK.samples)
        self.assertGreaterEqual(health.num_messages(), 5)  # the sixth races with the end of the flowgraph
        report = pmt.to_python(health.get_message(4))
        self.assertEqual(set(report), {*marginrx.Health._fields, "noise", "components"})
        self.assertEqual((report["locked"], report["pilots"]), (True, 50 * LINK.PILOTS))

    def test_a_stream_of_many_batches_keeps_its_frames_and_its_health_period(self) -> None:
        link = FramedLink(1000)
        demapper = make(link, output="soft", window=(0, 1), health_period=300 * link.PAYLOAD)
        sink, health = run(demapper, link.samples)
        assert_array_equal(np.array(sink.data()) > 0, bits_of(link.payload))
        self.assertEqual(tags_of(sink, "frame"), [(400 * i, at) for i, at in enumerate(link.starts)])
        pilots = [pmt.to_python(health.get_message(i))["pilots"] for i in range(health.num_messages())]
        self.assertEqual(pilots, [frames * link.PILOTS for frames in (300, 600, 900)])

    def test_health_that_nothing_hears_is_not_made(self) -> None:
        graph, demapper, sink = gr.top_block(), make(health_period=1), blocks.vector_sink_b()
        graph.connect(blocks.vector_source_c(LINK.samples[:, 0]), demapper, sink)
        with mock.patch("marginrx.block._message", return_value=pmt.PMT_NIL) as message:
            graph.run()
        assert_array_equal(sink.data(), LINK.payload)
        message.assert_not_called()

    def test_the_frame_tag_may_be_renamed_or_left_out(self) -> None:
        for key, want in (("start", ["start"] * len(LINK.starts)), ("", [])):
            sink, _ = run(make(frame_tag=key), LINK.samples)
            assert_array_equal(sink.data(), LINK.payload)
            self.assertEqual([str(tag.key) for tag in sink.tags()], want)

    def test_a_strong_neighbour_takes_a_mixture(self) -> None:
        link, late = under_a_neighbour(100), slice(-20 * LINK.PAYLOAD, None)

        def receive(components: int) -> tuple[float, dict[str, Any]]:
            sink, health = run(make(link, components=components, health_period=9000), link.samples)
            wrong = np.array(sink.data()) != link.payload
            return wrong[late].mean(), pmt.to_python(health.get_message(1))

        error_rate, report = receive(components=0)
        self.assertLess(error_rate, 0.01)
        self.assertIn(report["noise"], ("neighbour", "clusters"))
        self.assertGreaterEqual(report["components"], 4)
        error_rate, report = receive(components=1)
        self.assertGreater(error_rate, 0.25)
        self.assertEqual((report["noise"], report["components"]), ("single", 1))

    def test_an_equalizer_decodes_a_notch_from_the_first_frame_to_the_last(self) -> None:
        link, rx = EchoingLink(8), marginrx.Receiver("qpsk", equalizer="auto", states=16)
        # What 64 pilots teach varies, so the first frame is held to a receiver that was given them all.
        padded = np.pad(link.samples, (rx.window, (0, 0)))
        rx.observe(padded[: link.PILOTS + sum(rx.window)], link.sent[: link.PILOTS])
        first = rx.decode(padded[link.PILOTS : link.FRAME + sum(rx.window)], track=True)
        paths = [start + step for start in link.starts[::2] for step in (-1, 0, 1) if start + step >= 0]
        for settings, tags in [
            ({}, []),
            ({"tag": "sync"}, paths),
            ({"tag": "sync", "frame": 0}, link.starts),
        ]:
            with self.subTest(**settings):
                demapper = make(link, equalizer="auto", states=16, health_period=2000, **settings)
                sink, health = run(demapper, link.samples, tags)
                wrong = (np.array(sink.data()) != link.payload).reshape(-1, link.PAYLOAD)
                assert_array_equal(sink.data()[: link.PAYLOAD], first)
                self.assertLess(wrong[1:].mean(), 0.002)
                self.assertEqual(demapper.receiver.health().pilots, 8 * link.PILOTS)
                report = pmt.to_python(health.get_message(0))
                self.assertIn(report["equalizer"], ("dfe", "mlse"))
                self.assertLessEqual(report["states"], 16)
        self.assertGreater(np.mean(run(make(link), link.samples)[0].data() != link.payload), 0.1)

    def test_an_equalizer_gets_its_frames_when_no_path_is_strong(self) -> None:
        link = EchoingLink(6, DIFFUSE)
        demapper = make(link, equalizer="dfe", tag="sync")
        sink, _ = run(demapper, link.samples, [0])
        self.assertEqual([pmt.to_uint64(tag.value) for tag in sink.tags()], link.starts)

    def test_an_equalizer_is_given_one_unbroken_stream(self) -> None:
        link, rx = EchoingLink(3), marginrx.Receiver("qpsk", equalizer="mlse", states=4)
        padded, want = np.pad(link.samples, (rx.window, (0, 0))), []
        for start in link.starts:
            frame = padded[start:][: link.FRAME + sum(rx.window)]
            rx.observe(frame[: -link.PAYLOAD], link.sent[: link.PILOTS])
            want.extend(rx.soft(frame[link.PILOTS :], track=True))
        demapper = make(link, equalizer="mlse", states=4, output="soft", tag="sync", frame=0)
        assert_array_equal(run(demapper, link.samples, link.starts, most=97)[0].data(), want)

    def test_starting_from_a_model(self) -> None:
        trained = marginrx.Receiver("qpsk")
        trained.train(LINK.samples, LINK.sent)
        with tempfile.NamedTemporaryFile() as file:
            Path(file.name).write_bytes(trained.save())
            demapper = make(constellation=None, model=file.name)
            with self.assertRaisesRegex(ValueError, "not 2 antennas"):
                make(model=file.name, antennas=2)
        demapper.receiver.set_frozen(True)
        assert_array_equal(run(demapper, LINK.samples)[0].data(), LINK.payload)

    def test_bad_settings(self) -> None:
        for words, settings in {
            "must be one of": {"output": "bits"},
            "one antenna": {"antennas": 0},
            "not zero": {"soft_scale": 0},
            "symbols16": {"constellation": "qam1024"},
            "power-of-two": {"constellation": [1, 1j, -1], "output": "soft"},
            "pilots are complex": {"constellation": "pam4"},
            "no payload": {"frame": LINK.PILOTS},
            "takes 13 pilots": {"pilots": LINK.pilots[:12], "tag": "sync"},
            "not all zero": {"pilots": np.zeros(20), "pilots_as": "points"},
            "cannot start": {"offset": -1},
            "no pilots": {"pilots": []},
            "no tags": {"search": True, "tag": "sync"},
            "fit in a byte": {"others": ["qam1024"]},
        }.items():
            with self.assertRaisesRegex(ValueError, words):
                make(**settings)

    def test_companion_passes_every_parameter(self) -> None:
        description = yaml.safe_load((PACKAGE / "gnuradio/marginrx_demapper.block.yml").read_text())
        passed = set(re.findall(r"(\w+)=[$'(]", description["templates"]["make"]))
        self.assertEqual(passed | {"constellation", "pilots"}, set(inspect.signature(Demapper).parameters))

    def test_the_example_compiles_and_decodes_once_installed(self) -> None:
        with installed("interferer.grc") as (folder, call):
            call(folder / "opt/radio/bin/marginrx", "--version")
            call(sys.executable, "interferer.py")
            sent, received = (
                np.fromfile(Path(folder, name), np.uint8).reshape(-1, 960)
                for name in ("sent.u8", "received.u8")
            )
        self.assertGreater(len(received), 90)
        error_rates = (
            (received[20:, None] != sent).mean(axis=2).min(axis=1)
        )  # against the likeliest sent frame
        self.assertLess(error_rates.mean(), 0.01)
